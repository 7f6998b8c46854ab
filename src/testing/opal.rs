//! Random values of the DSS's types.

use alloc::vec::Vec;

use arbitrary::Result;

use super::common::{bookmark, device_statistics, fitting};
use super::edges::{Dice, drawn, newtypes, records, union};
use crate::opal::*;

newtypes! {
    DataType, Status, StdCntr, ExitCode, JobId, Vpid, JobState, ProcState, NodeState, AppState,
    RmlTag, DaemonCmd, PlmCmd, IofTag, JobFlags, NodeFlags, ProcFlags, AppFlags, MappingPolicy,
    RankingPolicy, BindingPolicy,
}

records! {
    ProcessName { jobid, vpid }
    Signature { names }
    Value { key, data }
    Attribute { key, data, scope }
    Topology { xml, discovery, cpubind, membind }
    AppContext { idx, app, num_procs, first_rank, argv, env, cwd, attributes }
    Proc { name, parent, local_rank, node_rank, state, app_idx, app_rank, attributes, pid }
    Node { name, num_procs, flags, state, attributes, slots }
    JobMap {
        req_mapper, last_mapper, mapping, ranking, binding, ppr, cpus_per_rank, display_map, num_nodes,
    }
    ProcStats {
        node = fitting::<31>, rank, pid, cmd = fitting::<31>, state, time, priority, num_threads, pss,
        vsize, rss, peak_vsize, processor, sample_time,
    }
    NodeStats {
        la, la5, la15, total_mem, free_mem, buffers, cached, swap_cached, swap_total, swap_free,
        mapped, sample_time, diskstats, netstats,
    }
}

device_statistics!();

/// Draws an enum with the variants that values and attributes share, and its own.
macro_rules! data_union {
    ($ty:ty: $($own:ident),*) => {
        union!($ty {
            Ptr; Byte, Bool, String, Size, Pid, Int, Int8, Int16, Int32, Int64, Uint, Uint8, Uint16,
            Uint32, Uint64, Float, Timeval, ByteObject, Name, Envar, $($own),*
        });
    };
}
data_union!(AttributeData: JobId, Vpid);
data_union!(ValueData: Double, Status, Persist, Scope, DataRange, InfoDirectives, OpalProcState);

drawn! {
    Null: |_| Self;
    // This key changes the layout of a job, so it comes up more often than by chance.
    AttributeKey: |dice| if dice.up_to(15)? == 15 { Self::JOB_FULLY_DESCRIBED } else { Self(dice.draw()?) };
    Attributes: |dice| dice.list(Dice::draw::<Attribute>)?;
    Job: |dice| job(dice)?;
}

fn job(dice: &mut Dice<'_, '_>) -> Result<Job> {
    let mut job = Job::new(dice.draw()?);
    job.flags = dice.draw()?;
    job.offset = dice.draw()?;
    job.stdin_target = dice.draw()?;
    job.total_slots_alloc = dice.draw()?;
    job.bookmark = bookmark(dice)?;
    job.state = dice.draw()?;
    job.map = dice.draw()?;
    job.attributes = dice.draw()?;
    if dice.draw()? {
        job.set_procs(dice.draw::<Vec<Proc>>()?);
    } else {
        job.set_num_procs(dice.draw::<u32>()? as usize);
    }
    job.info_cache = dice.draw()?;
    job.personality = dice.draw()?;
    job.apps = dice.draw()?;
    Ok(job)
}
