use opal_dss::{Pack, Unpack};

#[derive(Pack, Unpack)]
struct Host(String);

#[derive(Pack, Unpack)]
#[dss(view)]
struct Roster {
    host: Host,
}

fn main() {}

// says: no_view.rs:9:11
// says: `Host` has no view
// says: a type of your own needs `#[dss(view)]`, as does every type in its fields
