//! The model of the DSS's types.

use opal_dss::opal::*;
use opal_dss::{AttributeScope, Mode};
use serde_json::Value as Json;

use super::cases::field;
use super::model::{
    FromJson, Transmit, build, device_statistics, lossless, newtypes, records, union,
};

newtypes! {
    DataType, Status, StdCntr, ExitCode, JobId, Vpid, JobState, ProcState, NodeState, RmlTag,
    DaemonCmd, IofTag, JobFlags, NodeFlags, MappingPolicy, RankingPolicy, BindingPolicy, AttributeKey,
}

lossless! {
    Null: |_| Self;
    Signature: |json| Self { names: build(field(json, "signature")) };
}

records! {
    ProcessName { jobid, vpid }
    Topology { xml, discovery, cpubind, membind }
    AppContext { idx, app, num_procs, first_rank, argv, env, cwd, attributes }
    Proc { name, parent, local_rank, node_rank, state, app_idx, app_rank, attributes; pid }
    Node { name, num_procs, flags, state, attributes; slots }
    => |node| node.flags = node.flags & NodeFlags::OVERSUBSCRIBED;
    JobMap {
        req_mapper, last_mapper, mapping, ranking, binding, ppr, cpus_per_rank, display_map, num_nodes
    }
    ProcStats {
        node, rank, pid, cmd, state, time, priority, num_threads, pss, vsize, rss, peak_vsize,
        processor, sample_time
    }
    NodeStats {
        la, la5, la15, total_mem, free_mem, buffers, cached, swap_cached, swap_total, swap_free,
        mapped, sample_time, diskstats, netstats
    }
}

device_statistics!();

/// Adds the arms that values and attributes share.
macro_rules! data_union {
    ($ty:ty: $($own:tt)*) => {
        union! {
            $ty, "data", "ptr" => |_| Self::Ptr;
            "byte" Byte, "bool" Bool, "string" String, "size" Size, "pid" Pid, "int" Int, "int8" Int8,
            "int16" Int16, "int32" Int32, "int64" Int64, "uint" Uint, "uint8" Uint8, "uint16" Uint16,
            "uint32" Uint32, "uint64" Uint64, "float" Float, "timeval" Timeval,
            "byte_object" ByteObject, "name" Name, "envar" Envar, $($own)*
        }
    };
}
data_union!(AttributeData: "jobid" JobId, "vpid" Vpid,);
data_union! {
    ValueData: "double" Double, "status" Status, "persist" Persist, "scope" Scope,
    "data_range" DataRange, "info_directives" InfoDirectives, "opal_proc_state" OpalProcState,
}

impl FromJson for Value {
    fn from_json(json: &Json) -> Self {
        Self {
            key: build(field(json, "key")),
            data: build(json),
        }
    }
}

impl Transmit for Value {
    fn transmit(&mut self, mode: Mode) {
        self.data.transmit(mode);
    }
}

impl FromJson for Attribute {
    fn from_json(json: &Json) -> Self {
        let data: AttributeData = build(json);
        Self::new(build(field(json, "key")), data, AttributeScope::Global)
    }
}

impl Transmit for Attribute {
    fn transmit(&mut self, mode: Mode) {
        self.data.transmit(mode);
        self.scope = AttributeScope::Global;
    }
}

impl FromJson for Attributes {
    fn from_json(json: &Json) -> Self {
        build::<Vec<Attribute>>(json).into_iter().collect()
    }
}

/// As a field of a built-in record, which sends only the global ones.
impl Transmit for Attributes {
    fn transmit(&mut self, mode: Mode) {
        *self = self
            .iter()
            .filter(|attribute| attribute.scope == AttributeScope::Global)
            .map(|attribute| attribute.as_transmitted(mode))
            .collect();
    }
}

impl FromJson for Job {
    fn from_json(json: &Json) -> Self {
        let mut job = Self::default();
        macro_rules! set {
            ($($field:ident),*) => { $(job.$field = build(field(json, stringify!($field)));)* };
        }
        set!(jobid, flags, attributes, info_cache, personality, apps);
        set!(offset, stdin_target, total_slots_alloc);
        set!(map, bookmark, state);
        let procs: Vec<Proc> = build(field(json, "procs"));
        let num_procs = build::<u32>(field(json, "num_procs")) as usize;
        if job.lists_procs() {
            job.set_procs(procs.clone());
        } else {
            job.set_num_procs(num_procs);
        }
        assert_eq!(
            (job.num_procs(), job.procs().len()),
            (num_procs, procs.len())
        );
        job
    }
}

impl Transmit for Job {
    fn transmit(&mut self, mode: Mode) {
        self.attributes.transmit(mode);
        self.info_cache.transmit(mode);
        self.apps.transmit(mode);
        for proc in self.procs_mut() {
            proc.transmit(mode);
        }
    }
}
