use opal_dss::{Pack, Unpack};

#[derive(Pack, Unpack)]
struct Host(String);

#[derive(Pack, Unpack)]
#[dss(view)]
struct Roster {
    host: Host,
}

fn main() {}
