use opal_dss::{Pack, Unpack, pmix};

#[derive(Pack, Unpack)]
#[dss(dialect = opal)]
struct Session {
    slots: u32,
    rank: pmix::Rank,
}

fn main() {}

// says: not_packable_in_its_dialect.rs:7:11
// says: Rank` cannot be packed in the `Opal` dialect
// says: Rank` cannot be unpacked in the `Opal` dialect
// says: the types in `opal_dss::opal` exist only in `Opal`, and those in `pmix` and `prrte` only in `Pmix`
