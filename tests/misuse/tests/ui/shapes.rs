use opal_dss::{Pack, UnknownVariant};

#[derive(Pack)]
enum TextWithNoRule {
    #[dss(id = "freq")]
    Frequency,
}

#[derive(Pack)]
#[dss(discriminant = String)]
enum NumberForText {
    #[dss(id = 3)]
    Frequency,
}

#[derive(Pack)]
#[dss(discriminant = String, extensible, discard_unknown)]
enum SameText {
    Up,
    #[dss(id = "up")]
    Down,
}

#[derive(Pack)]
#[dss(discriminant = u8)]
enum NoDiscriminant {
    #[dss(unknown)]
    Other(UnknownVariant),
    #[dss(unknown)]
    Second(u8),
}

#[derive(Pack)]
struct Counts {
    at: u8,
    #[dss(count_before = later)]
    forward: Vec<u8>,
    #[dss(count_before = at, when = *at > 0)]
    conditional: Vec<u8>,
    #[dss(count_before = at)]
    optional: Option<Vec<u8>>,
    #[dss(count_before = at, count = call)]
    uncounted: Vec<u8>,
    #[dss(count_before = at)]
    taken: Vec<u8>,
    taken_count: u8,
    later: u8,
}

fn main() {}
