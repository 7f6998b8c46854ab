use opal_dss::{Pack, Unpack};

struct Handle;

#[derive(Pack, Unpack)]
struct Session {
    rank: u32,
    handle: Handle,
}

fn main() {}
