//! The workloads as ordinary Rust structs, with the fields that the DSS sends.

/// Puts one attribute on every record.
macro_rules! records {
    (#!$derives:tt $($record:item)*) => {$(#$derives $record)*};
}

records! {
    #![derive(
        Clone, Debug, PartialEq,
        bincode::Encode, bincode::Decode,
        bitcode::Encode, bitcode::Decode,
        rkyv::Archive, rkyv::Serialize, rkyv::Deserialize,
        serde::Serialize, serde::Deserialize,
        speedy::Writable, speedy::Readable,
        wincode::SchemaWrite, wincode::SchemaRead,
    )]

    /// Its C layout lets the peers that can do so copy a list of names whole.
    #[derive(Copy)]
    #[repr(C)]
    pub struct Name {
        pub jobid: u32,
        pub vpid: u32,
    }

    pub enum Data {
        Bool(bool),
        Int32(i32),
        Uint32(u32),
        String(String),
    }

    pub struct Attribute {
        pub key: u16,
        pub data: Data,
    }

    pub struct Proc {
        pub name: Name,
        pub parent: u32,
        pub local_rank: u16,
        pub node_rank: u16,
        pub state: u32,
        pub app_idx: u32,
        pub app_rank: i32,
        pub attributes: Vec<Attribute>,
    }

    pub struct App {
        pub idx: u32,
        pub app: String,
        pub num_procs: i32,
        pub first_rank: u32,
        pub argv: Vec<String>,
        pub env: Vec<String>,
        pub cwd: String,
        pub attributes: Vec<Attribute>,
    }

    pub struct Map {
        pub req_mapper: Option<String>,
        pub last_mapper: Option<String>,
        pub mapping: u16,
        pub ranking: u16,
        pub binding: u16,
        pub ppr: Option<String>,
        pub cpus_per_rank: i16,
        pub display_map: bool,
        pub num_nodes: i32,
    }

    /// It has no info cache and no bookmark, which no workload uses.
    pub struct Job {
        pub jobid: u32,
        pub flags: u16,
        pub attributes: Vec<Attribute>,
        pub personality: Vec<String>,
        pub apps: Vec<App>,
        pub num_procs: u32,
        pub offset: u32,
        pub procs: Vec<Proc>,
        pub stdin_target: u32,
        pub total_slots_alloc: i32,
        pub map: Option<Map>,
        pub state: i32,
    }

    pub struct Node {
        pub name: String,
        pub num_procs: u32,
        pub flags: u8,
        pub state: i8,
        pub attributes: Vec<Attribute>,
    }

    pub struct Small {
        pub command: u8,
        pub name: Name,
        pub state: u32,
    }

    pub struct Task {
        pub id: u64,
        pub priority: i32,
        pub cpus: u16,
        pub owner: String,
        pub command: String,
        pub ranks: Vec<u32>,
    }

    pub struct Queue {
        pub name: String,
        pub epoch: u64,
        pub tasks: Vec<Task>,
    }
}

/// A PMIx proc, which only libpmix is given.
pub struct PmixProc {
    pub nspace: String,
    pub rank: u32,
}

/// A PMIx info, which only libpmix is given.
pub struct PmixInfo {
    pub key: String,
    pub flags: u32,
    pub value: Data,
}
