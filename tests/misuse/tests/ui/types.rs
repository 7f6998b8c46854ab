use opal_dss::{Pack, Unpack};

#[derive(Pack, Unpack)]
#[dss(id = 256)]
struct WideId {
    a: u8,
}

#[derive(Pack, Unpack)]
#[dss(view, check = Self::is_valid)]
struct UncheckedView {
    a: String,
}

#[derive(Pack, Unpack)]
#[dss(display)]
struct Display {
    a: u8,
}

#[derive(Pack, Unpack)]
#[dss(discriminant = u8)]
struct Discriminant {
    a: u8,
}

#[derive(Pack, Unpack)]
#[dss(columns)]
enum ColumnsOnEnum {
    A,
}

#[derive(Pack, Unpack)]
#[dss(columns, extensible, discard_unknown)]
struct ExtensibleColumns {
    a: u8,
}

#[derive(Pack, Unpack)]
#[dss(columns)]
struct NoColumns {
    #[dss(skip)]
    a: u8,
}

#[derive(Pack, Unpack)]
#[dss(columns)]
struct ColumnRule {
    #[dss(mask = 1)]
    a: u8,
}

#[derive(Pack, Unpack)]
struct DefaultAlone {
    #[dss(default)]
    a: u8,
}

#[derive(Pack, Unpack)]
#[dss(extensible, discard_unknown)]
struct AfterDefault {
    #[dss(default)]
    a: u8,
    b: u8,
}

#[derive(Pack, Unpack)]
struct RestFirst {
    #[dss(count = rest)]
    a: Vec<u8>,
    b: u8,
}

#[derive(Pack, Unpack)]
#[dss(extensible, discard_unknown)]
struct TrailingExtensible {
    #[dss(trailing)]
    a: Option<u8>,
}

fn main() {}
