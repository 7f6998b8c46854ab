//! Open MPI's DSS, through `c/dss.c`.

use std::ffi::{c_char, c_int, c_void};
use std::sync::Once;

use super::message::{Datum, Head, Message, c_string, count, or_null, with_datum};
use crate::records::{App, Attribute, Job, Map, Name, Node, Proc, Small};

#[derive(Clone, Copy)]
#[repr(u8)]
enum Type {
    Uint32 = 14,
    Double = 17,
    Name = 29,
    ProcState = 103,
    App = 107,
    Job = 110,
    Node = 111,
    Proc = 112,
    DaemonCmd = 115,
    Signature = 118,
}

type Record = *mut c_void;
type Text = *const c_char;

// Each copies the text and the values that it is given.
unsafe extern "C" {
    fn dss_start() -> c_int;
    fn dss_message(described: bool) -> *mut Head;
    fn dss_add_call(message: *mut Head, ty: Type, values: *const c_void, count: i32, size: usize);
    fn dss_job(
        jobid: u32,
        flags: u16,
        personality: Text,
        num_procs: u32,
        offset: u32,
        stdin_target: u32,
        total_slots_alloc: i32,
        state: i32,
    ) -> Record;
    fn dss_set_map(
        job: Record,
        req_mapper: Text,
        last_mapper: Text,
        mapping: u16,
        ranking: u16,
        binding: u16,
        ppr: Text,
        cpus_per_rank: i16,
        display_map: bool,
        num_nodes: i32,
    );
    fn dss_add_app(
        job: Record,
        idx: u32,
        path: Text,
        num_procs: i32,
        first_rank: u32,
        argv: Text,
        env: Text,
        cwd: Text,
    ) -> Record;
    fn dss_add_proc(
        job: Record,
        name: Name,
        parent: u32,
        local_rank: u16,
        node_rank: u16,
        state: u32,
        app_idx: u32,
        app_rank: i32,
    ) -> Record;
    fn dss_node(name: Text, num_procs: u32, flags: u8, state: i8) -> Record;
    fn dss_signature(names: *const Name, count: usize) -> Record;
    fn dss_set_attribute(record: Record, ty: Type, key: u16, datum: Datum) -> c_int;
}

/// One job in a plain buffer.
pub fn job(job: &Job) -> Message {
    add_job(empty(false), job)
}

/// One job in a fully described buffer.
pub fn described_job(job: &Job) -> Message {
    add_job(empty(true), job)
}

/// One call of nodes.
pub fn nodes(nodes: &[Node]) -> Message {
    let message = empty(false);
    // SAFETY: the DSS has started, and each record is a new node.
    unsafe {
        let record = |node: &Node| {
            let record = dss_node(
                c_string(&node.name).as_ptr(),
                node.num_procs,
                node.flags,
                node.state,
            );
            set_attributes(record, Type::Node, &node.attributes);
            record
        };
        add_call(
            message,
            Type::Node,
            &nodes.iter().map(record).collect::<Vec<_>>(),
        )
    }
}

/// One call of `uint32`.
pub fn u32s(numbers: &[u32]) -> Message {
    // SAFETY: the values have that type.
    unsafe { add_call(empty(false), Type::Uint32, numbers) }
}

/// One call of doubles.
pub fn doubles(numbers: &[f64]) -> Message {
    // SAFETY: the values have that type.
    unsafe { add_call(empty(false), Type::Double, numbers) }
}

/// One signature.
pub fn signature(names: &[Name]) -> Message {
    let message = empty(false);
    // SAFETY: the DSS has started, and the record is a new signature.
    unsafe {
        add_call(
            message,
            Type::Signature,
            &[dss_signature(names.as_ptr(), names.len())],
        )
    }
}

/// Three calls.
pub fn small(small: &Small) -> Message {
    // SAFETY: the values have those types.
    unsafe {
        let message = add_call(empty(false), Type::DaemonCmd, &[small.command]);
        let message = add_call(message, Type::Name, &[small.name]);
        add_call(message, Type::ProcState, &[small.state])
    }
}

/// A message with no calls. The first one starts the DSS.
fn empty(described: bool) -> Message {
    static START: Once = Once::new();
    // SAFETY: the DSS is started once, before any other use.
    unsafe {
        START.call_once(|| assert_eq!(dss_start(), 0, "the DSS failed to start"));
        Message(dss_message(described))
    }
}

/// # Safety
///
/// `T` is how C holds a value of the type `ty`. Any records pass to the message.
unsafe fn add_call<T>(message: Message, ty: Type, values: &[T]) -> Message {
    // SAFETY: the count and the size are those of the slice.
    unsafe {
        dss_add_call(
            message.0,
            ty,
            values.as_ptr().cast(),
            count(values),
            size_of_val(values),
        )
    };
    message
}

fn add_job(message: Message, job: &Job) -> Message {
    // SAFETY: a message shows that the DSS has started, and the record is a new job.
    unsafe {
        let record = dss_job(
            job.jobid,
            job.flags,
            c_string(&job.personality.join(",")).as_ptr(),
            job.num_procs,
            job.offset,
            job.stdin_target,
            job.total_slots_alloc,
            job.state,
        );
        set_attributes(record, Type::Job, &job.attributes);
        job.apps.iter().for_each(|app| add_app(record, app));
        job.procs.iter().for_each(|proc| add_proc(record, proc));
        job.map.iter().for_each(|map| set_map(record, map));
        add_call(message, Type::Job, &[record])
    }
}

/// # Safety
///
/// `job` is a live job.
unsafe fn add_app(job: Record, app: &App) {
    let [path, argv, env, cwd] = [
        &app.app,
        &app.argv.join("\n"),
        &app.env.join("\n"),
        &app.cwd,
    ]
    .map(|text| c_string(text));
    // SAFETY: the text outlives the call, which returns a live app.
    unsafe {
        let record = dss_add_app(
            job,
            app.idx,
            path.as_ptr(),
            app.num_procs,
            app.first_rank,
            argv.as_ptr(),
            env.as_ptr(),
            cwd.as_ptr(),
        );
        set_attributes(record, Type::App, &app.attributes);
    }
}

/// # Safety
///
/// `job` is a live job.
unsafe fn add_proc(job: Record, proc: &Proc) {
    // SAFETY: the call returns a live proc.
    unsafe {
        let record = dss_add_proc(
            job,
            proc.name,
            proc.parent,
            proc.local_rank,
            proc.node_rank,
            proc.state,
            proc.app_idx,
            proc.app_rank,
        );
        set_attributes(record, Type::Proc, &proc.attributes);
    }
}

/// # Safety
///
/// `job` is a live job.
unsafe fn set_map(job: Record, map: &Map) {
    let [req_mapper, last_mapper, ppr] =
        [&map.req_mapper, &map.last_mapper, &map.ppr].map(|text| text.as_deref().map(c_string));
    // SAFETY: the text outlives the call.
    unsafe {
        dss_set_map(
            job,
            or_null(&req_mapper),
            or_null(&last_mapper),
            map.mapping,
            map.ranking,
            map.binding,
            or_null(&ppr),
            map.cpus_per_rank,
            map.display_map,
            map.num_nodes,
        );
    }
}

/// # Safety
///
/// `record` is a live record of the type `ty`.
unsafe fn set_attributes(record: Record, ty: Type, attributes: &[Attribute]) {
    for Attribute { key, data } in attributes {
        // SAFETY: the datum outlives the call.
        let status = with_datum(data, |datum| unsafe {
            dss_set_attribute(record, ty, *key, datum)
        });
        assert_eq!(status, 0, "C refused attribute {key}");
    }
}
