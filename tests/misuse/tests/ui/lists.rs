use opal_dss::{Pack, Unpack};

#[derive(Pack, Unpack)]
struct NotAList {
    #[dss(count = u8)]
    a: String,
}

#[derive(Pack, Unpack)]
struct NotAttributes {
    #[dss(global_only)]
    a: Vec<u8>,
}

#[derive(Pack, Unpack)]
struct EachInCall {
    #[dss(count = call, each)]
    a: Vec<u8>,
}

#[derive(Pack, Unpack)]
struct FilteredConversion {
    #[dss(filter = keep, as = u8)]
    a: Vec<u32>,
}

#[derive(Pack, Unpack)]
struct FilteredCount {
    n: u8,
    #[dss(count_from = n, filter = keep)]
    a: Vec<u8>,
}

#[derive(Pack, Unpack)]
struct LaterCount {
    #[dss(count_from = n)]
    a: Vec<u8>,
    n: u8,
}

#[derive(Pack, Unpack)]
struct MaskedCount {
    #[dss(mask = 7)]
    n: u8,
    #[dss(count_from = n)]
    a: Vec<u8>,
}

#[derive(Pack, Unpack)]
#[dss(extensible, discard_unknown)]
struct DefaultList {
    n: u8,
    #[dss(count_from = n, default = vec![1])]
    a: Vec<u8>,
}

#[derive(Pack, Unpack)]
struct CutCount {
    n: u16,
    #[dss(count_from = n as u8)]
    a: Vec<u8>,
}

fn main() {}
