use opal_dss::{Pack, Unpack};

#[derive(Pack, Unpack)]
struct Skipped {
    #[dss(skip, exact)]
    a: f32,
}

#[derive(Pack, Unpack)]
struct NotAnOption {
    #[dss(none = -1)]
    a: i32,
}

#[derive(Pack, Unpack)]
struct TwoMarks {
    #[dss(flag = u8, none = 0)]
    a: Option<u8>,
}

#[derive(Pack, Unpack)]
struct FloatFlag {
    #[dss(flag = f32)]
    a: Option<u8>,
}

#[derive(Pack, Unpack)]
struct ReservedList {
    #[dss(none = Vec::new(), each)]
    a: Option<Vec<u8>>,
}

#[derive(Pack, Unpack)]
struct OtherWidth {
    #[dss(bits = u16)]
    a: i32,
}

#[derive(Pack, Unpack)]
struct WithAlone {
    #[dss(with = module)]
    a: u8,
}

#[derive(Pack, Unpack)]
struct AsAlone {
    #[dss(as = String)]
    a: std::net::IpAddr,
}

#[derive(Pack, Unpack)]
struct MaskedFloat {
    #[dss(mask = 1)]
    a: f32,
}

#[derive(Pack, Unpack)]
struct ExactInteger {
    #[dss(exact)]
    a: u32,
}

#[derive(Pack, Unpack)]
struct UncountedDepth {
    #[dss(as = Option<UncountedDepth>, with = module)]
    next: Option<std::rc::Rc<UncountedDepth>>,
}

fn main() {}
