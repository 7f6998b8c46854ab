use opal_dss::{Pack, UnknownFields, Unpack};

#[derive(Pack, Unpack)]
#[dss(extensible)]
struct Undecided {
    rank: u8,
}

#[derive(Pack, Unpack)]
#[dss(extensible)]
enum PartlyUndecided {
    Kept(#[dss(unknown)] UnknownFields),
    Lost,
}

#[derive(Pack, Unpack)]
#[dss(extensible, discard_unknown)]
struct Both {
    #[dss(unknown)]
    rest: UnknownFields,
}

#[derive(Pack, Unpack)]
#[dss(discard_unknown)]
struct Fixed {
    #[dss(unknown)]
    rest: UnknownFields,
}

#[derive(Pack, Unpack)]
#[dss(extensible)]
struct NotLast {
    #[dss(unknown)]
    rest: UnknownFields,
    #[dss(default)]
    rank: u8,
}

#[derive(Pack, Unpack)]
#[dss(extensible)]
struct WithRule {
    #[dss(unknown, default)]
    rest: UnknownFields,
}

fn main() {}
