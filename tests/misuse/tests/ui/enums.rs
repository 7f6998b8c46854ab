use opal_dss::{Pack, Unpack};

#[derive(Pack, Unpack)]
#[dss(discriminant = u8)]
enum TooLarge {
    #[dss(id = 255)]
    A,
    B,
}

#[derive(Pack, Unpack)]
enum SameNumber {
    A,
    #[dss(id = 0)]
    B,
}

#[derive(Pack, Unpack)]
enum SameName {
    A,
    #[dss(name = "a")]
    B,
}

#[derive(Pack, Unpack)]
enum NotExtensible {
    #[dss(unknown)]
    A(opal_dss::UnknownVariant),
}

#[derive(Pack, Unpack)]
#[dss(extensible, discard_unknown)]
enum TwoUnknown {
    #[dss(unknown)]
    A(opal_dss::UnknownVariant),
    #[dss(unknown)]
    B(opal_dss::UnknownVariant),
}

#[derive(Pack, Unpack)]
#[dss(extensible, discard_unknown)]
enum EmptyUnknown {
    #[dss(unknown)]
    Other,
}

#[derive(Pack, Unpack)]
#[dss(extensible, discard_unknown)]
enum NumberedUnknown {
    #[dss(unknown, id = 9)]
    A(opal_dss::UnknownVariant),
}

fn main() {}
