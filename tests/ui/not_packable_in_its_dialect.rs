use opal_dss::{Pack, Unpack, pmix};

#[derive(Pack, Unpack)]
#[dss(dialect = opal)]
struct Session {
    slots: u32,
    rank: pmix::Rank,
}

fn main() {}
