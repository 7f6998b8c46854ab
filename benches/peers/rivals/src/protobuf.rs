//! The same records for prost, which has no narrow integers and no lists outside a message.
//!
//! Numbers that are often large are fixed-width, which prost handles faster than long varints.

use crate::records;

pub(crate) trait ToProtobuf {
    type Message: prost::Message + Default + PartialEq + 'static;

    fn to_protobuf(&self) -> Self::Message;
}

/// Declares each message, and how its fields are made from a record.
macro_rules! messages {
    ($($name:ident from $record:ident: $source:ty {
        $($field:ident($($encoding:tt)*): [$($ty:tt)*] = $value:expr,)*
    })*) => {$(
        #[derive(PartialEq, prost::Message)]
        pub(crate) struct $name {
            $(#[prost($($encoding)*)] $field: $($ty)*,)*
        }

        impl ToProtobuf for $source {
            type Message = $name;

            fn to_protobuf(&self) -> $name {
                let $record = self;
                $name { $($field: $value,)* }
            }
        }
    )*};
}

messages! {
    Name from name: records::Name {
        jobid(fixed32): [u32] = name.jobid,
        vpid(fixed32): [u32] = name.vpid,
    }

    Attribute from attribute: records::Attribute {
        key(uint32): [u32] = attribute.key.into(),
        data(oneof = "Data", tags = "2, 3, 4, 5"): [Option<Data>] = Some(data(&attribute.data)),
    }

    Proc from proc: records::Proc {
        name(message, required): [Name] = proc.name.to_protobuf(),
        parent(fixed32): [u32] = proc.parent,
        local_rank(uint32): [u32] = proc.local_rank.into(),
        node_rank(uint32): [u32] = proc.node_rank.into(),
        state(uint32): [u32] = proc.state,
        app_idx(uint32): [u32] = proc.app_idx,
        app_rank(sfixed32): [i32] = proc.app_rank,
        attributes(message, repeated): [Vec<Attribute>] = each(&proc.attributes),
    }

    App from app: records::App {
        idx(uint32): [u32] = app.idx,
        app(string): [String] = app.app.clone(),
        num_procs(sfixed32): [i32] = app.num_procs,
        first_rank(uint32): [u32] = app.first_rank,
        argv(string, repeated): [Vec<String>] = app.argv.clone(),
        env(string, repeated): [Vec<String>] = app.env.clone(),
        cwd(string): [String] = app.cwd.clone(),
        attributes(message, repeated): [Vec<Attribute>] = each(&app.attributes),
    }

    Map from map: records::Map {
        req_mapper(string, optional): [Option<String>] = map.req_mapper.clone(),
        last_mapper(string, optional): [Option<String>] = map.last_mapper.clone(),
        mapping(uint32): [u32] = map.mapping.into(),
        ranking(uint32): [u32] = map.ranking.into(),
        binding(uint32): [u32] = map.binding.into(),
        ppr(string, optional): [Option<String>] = map.ppr.clone(),
        cpus_per_rank(int32): [i32] = map.cpus_per_rank.into(),
        display_map(bool): [bool] = map.display_map,
        num_nodes(sfixed32): [i32] = map.num_nodes,
    }

    Job from job: records::Job {
        jobid(fixed32): [u32] = job.jobid,
        flags(uint32): [u32] = job.flags.into(),
        attributes(message, repeated): [Vec<Attribute>] = each(&job.attributes),
        personality(string, repeated): [Vec<String>] = job.personality.clone(),
        apps(message, repeated): [Vec<App>] = each(&job.apps),
        num_procs(fixed32): [u32] = job.num_procs,
        offset(uint32): [u32] = job.offset,
        procs(message, repeated): [Vec<Proc>] = each(&job.procs),
        stdin_target(uint32): [u32] = job.stdin_target,
        total_slots_alloc(sfixed32): [i32] = job.total_slots_alloc,
        map(message, optional): [Option<Map>] = job.map.as_ref().map(ToProtobuf::to_protobuf),
        state(sfixed32): [i32] = job.state,
    }

    Node from node: records::Node {
        name(string): [String] = node.name.clone(),
        num_procs(uint32): [u32] = node.num_procs,
        flags(uint32): [u32] = node.flags.into(),
        state(int32): [i32] = node.state.into(),
        attributes(message, repeated): [Vec<Attribute>] = each(&node.attributes),
    }

    Small from small: records::Small {
        command(uint32): [u32] = small.command.into(),
        name(message, required): [Name] = small.name.to_protobuf(),
        state(uint32): [u32] = small.state,
    }

    Task from task: records::Task {
        id(fixed64): [u64] = task.id,
        priority(sfixed32): [i32] = task.priority,
        cpus(uint32): [u32] = task.cpus.into(),
        owner(string): [String] = task.owner.clone(),
        command(string): [String] = task.command.clone(),
        ranks(fixed32, repeated): [Vec<u32>] = task.ranks.clone(),
    }

    Queue from queue: records::Queue {
        name(string): [String] = queue.name.clone(),
        epoch(fixed64): [u64] = queue.epoch,
        tasks(message, repeated): [Vec<Task>] = each(&queue.tasks),
    }

    Nodes from nodes: Vec<records::Node> {
        nodes(message, repeated): [Vec<Node>] = each(nodes),
    }

    Names from names: Vec<records::Name> {
        names(message, repeated): [Vec<Name>] = each(names),
    }

    Numbers from numbers: Vec<u32> {
        numbers(fixed32, repeated): [Vec<u32>] = numbers.clone(),
    }
}

#[derive(PartialEq, prost::Oneof)]
enum Data {
    #[prost(bool, tag = "2")]
    Bool(bool),
    #[prost(sfixed32, tag = "3")]
    Int32(i32),
    #[prost(fixed32, tag = "4")]
    Uint32(u32),
    #[prost(string, tag = "5")]
    String(String),
}

fn data(data: &records::Data) -> Data {
    match data {
        records::Data::Bool(flag) => Data::Bool(*flag),
        records::Data::Int32(number) => Data::Int32(*number),
        records::Data::Uint32(number) => Data::Uint32(*number),
        records::Data::String(text) => Data::String(text.clone()),
    }
}

fn each<T: ToProtobuf>(records: &[T]) -> Vec<T::Message> {
    records.iter().map(T::to_protobuf).collect()
}
