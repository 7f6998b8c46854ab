//! Copies our records into the ordinary structs that C and the peers are given.

use opal_dss::{Text, TextList, opal, pmix};
use rivals::records::{
    App, Attribute, Data, Job, Map, Name, Node, PmixInfo, PmixProc, Proc, Queue, Small, Task,
};

use crate::workloads;

pub(crate) fn job(job: &opal::Job) -> Job {
    Job {
        jobid: job.jobid.0,
        flags: job.flags.0,
        attributes: attributes(&job.attributes),
        personality: strings(&job.personality),
        apps: job.apps.iter().map(app).collect(),
        num_procs: job.num_procs() as u32,
        offset: job.offset.0,
        procs: job.procs().iter().map(proc).collect(),
        stdin_target: job.stdin_target.0,
        total_slots_alloc: job.total_slots_alloc,
        map: job.map.as_ref().map(map),
        state: job.state.0,
    }
}

fn app(app: &opal::AppContext) -> App {
    App {
        idx: app.idx,
        app: string(&app.app),
        num_procs: app.num_procs,
        first_rank: app.first_rank.0,
        argv: strings(&app.argv),
        env: strings(&app.env),
        cwd: string(&app.cwd),
        attributes: attributes(&app.attributes),
    }
}

fn proc(proc: &opal::Proc) -> Proc {
    Proc {
        name: name(&proc.name),
        parent: proc.parent.0,
        local_rank: proc.local_rank,
        node_rank: proc.node_rank,
        state: proc.state.0,
        app_idx: proc.app_idx,
        app_rank: proc.app_rank,
        attributes: attributes(&proc.attributes),
    }
}

fn map(map: &opal::JobMap) -> Map {
    Map {
        req_mapper: map.req_mapper.to_str().map(String::from),
        last_mapper: map.last_mapper.to_str().map(String::from),
        mapping: map.mapping.0,
        ranking: map.ranking.0,
        binding: map.binding.0,
        ppr: map.ppr.to_str().map(String::from),
        cpus_per_rank: map.cpus_per_rank,
        display_map: map.display_map,
        num_nodes: map.num_nodes,
    }
}

pub(crate) fn node(node: &opal::Node) -> Node {
    Node {
        name: string(&node.name),
        num_procs: node.num_procs,
        flags: node.flags.0,
        state: node.state.0,
        attributes: attributes(&node.attributes),
    }
}

pub(crate) fn name(name: &opal::ProcessName) -> Name {
    Name {
        jobid: name.jobid.0,
        vpid: name.vpid.0,
    }
}

pub(crate) fn small(small: &workloads::Small) -> Small {
    Small {
        command: small.command.0,
        name: name(&small.name),
        state: small.state.0,
    }
}

pub(crate) fn queue(queue: &workloads::Queue) -> Queue {
    let task = |task: &workloads::Task| Task {
        id: task.id,
        priority: task.priority,
        cpus: task.cpus,
        owner: task.owner.clone(),
        command: task.command.clone(),
        ranks: task.ranks.clone(),
    };
    Queue {
        name: queue.name.clone(),
        epoch: queue.epoch,
        tasks: queue.tasks.iter().map(task).collect(),
    }
}

pub(crate) fn pmix_proc(proc: &pmix::Proc) -> PmixProc {
    PmixProc {
        nspace: string(&proc.nspace.0),
        rank: proc.rank.0,
    }
}

pub(crate) fn pmix_info(info: &pmix::Info) -> PmixInfo {
    let value = match &info.value {
        pmix::Value::Bool(flag) => Data::Bool(*flag),
        pmix::Value::Int32(number) => Data::Int32(*number),
        pmix::Value::Uint32(number) => Data::Uint32(*number),
        pmix::Value::String(text) => Data::String(string(text)),
        other => panic!("the rivals have no arm for {other:?}"),
    };
    PmixInfo {
        key: string(&info.key),
        flags: info.flags.0,
        value,
    }
}

fn attributes(attributes: &opal::Attributes) -> Vec<Attribute> {
    // Spare capacity would spread the peers' data over more cache lines.
    let mut plain = Vec::with_capacity(attributes.len());
    plain.extend(attributes.iter().map(attribute));
    plain
}

fn attribute(attribute: opal::Attribute) -> Attribute {
    let data = match attribute.data {
        opal::AttributeData::Bool(flag) => Data::Bool(flag),
        opal::AttributeData::Int32(number) => Data::Int32(number),
        opal::AttributeData::Uint32(number) => Data::Uint32(number),
        opal::AttributeData::String(text) => Data::String(string(&text)),
        other => panic!("the rivals have no arm for {other:?}"),
    };
    Attribute {
        key: attribute.key.0,
        data,
    }
}

fn string(text: &Text) -> String {
    text.to_str().expect("the text is UTF-8").into()
}

fn strings(list: &TextList) -> Vec<String> {
    list.iter().map(|text| string(&text.into())).collect()
}
