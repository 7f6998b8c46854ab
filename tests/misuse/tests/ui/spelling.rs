use opal_dss::{Pack, Unpack};

#[derive(Pack, Unpack)]
union Union {
    a: u8,
}

#[derive(Pack, Unpack)]
#[dss(extendable)]
struct UnknownOnType {
    a: u8,
}

#[derive(Pack, Unpack)]
struct UnknownOnField {
    #[dss(skp, default)]
    a: u8,
}

#[derive(Pack, Unpack)]
enum UnknownOnVariant {
    #[dss(other)]
    A,
}

#[derive(Pack, Unpack)]
#[dss(skip)]
struct WrongPlace {
    #[dss(extensible, discard_unknown)]
    a: u8,
}

#[derive(Pack, Unpack)]
#[dss(id = 150, id = 151)]
struct Twice {
    a: u8,
}

#[derive(Pack, Unpack)]
struct NoValue {
    #[dss(flag)]
    a: Option<u8>,
}

#[derive(Pack, Unpack)]
struct NeedlessValue {
    #[dss(skip = true)]
    a: u8,
}

#[derive(Pack, Unpack)]
struct Quoted {
    #[dss(as = "u32")]
    a: usize,
}

#[derive(Pack, Unpack)]
#[dss(name = record)]
struct UnquotedName {
    a: u8,
}

#[derive(Pack, Unpack)]
#[dss(name = "")]
struct EmptyName {
    a: u8,
}

#[derive(Pack, Unpack)]
#[dss(framing = none)]
struct BadFraming {
    a: u8,
}

#[derive(Pack, Unpack)]
#[dss(dialect = orte)]
struct BadDialect {
    a: u8,
}

#[derive(Pack, Unpack)]
#[dss(bound = "T")]
struct BadBound {
    a: u8,
}

#[derive(Pack, Unpack)]
#[dss(view(owned))]
struct BadView {
    a: u8,
}

#[derive(Pack, Unpack)]
#[dss(id = 0)]
struct ZeroId {
    a: u8,
}

#[derive(Pack, Unpack)]
#[dss(id = CHECKPOINT)]
struct ConstantId {
    a: u8,
}

#[derive(Pack, Unpack)]
#[dss(id(opal = 150))]
struct HalfId {
    a: u8,
}

#[derive(Pack, Unpack)]
#[dss(id(orte = 150))]
struct ForeignId {
    a: u8,
}

fn main() {}
