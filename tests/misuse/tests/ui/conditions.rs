use opal_dss::{Pack, Unpack};

#[derive(Pack, Unpack)]
struct WithSelf {
    a: bool,
    #[dss(when = self.a)]
    b: u8,
}

#[derive(Pack, Unpack)]
struct Later {
    #[dss(when = *b)]
    a: u8,
    b: bool,
}

#[derive(Pack, Unpack)]
struct Skipped {
    #[dss(skip)]
    a: bool,
    #[dss(when = *a)]
    b: u8,
}

#[derive(Pack, Unpack)]
struct Constant {
    #[dss(when = true)]
    a: u8,
}

#[derive(Pack, Unpack)]
struct Tuple(bool, #[dss(when = true)] u8);

fn main() {}
