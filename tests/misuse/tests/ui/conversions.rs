use opal_dss::{Pack, Unpack};

#[derive(Pack)]
struct Bounded {
    #[dss(max_len = 3)]
    not_text: String,
    #[dss(max_len = 3, check = |_| Ok(()))]
    checked_twice: opal_dss::Text,
}

#[derive(Clone, Pack)]
#[dss(try_from = u8)]
struct OneWay(u8);

#[derive(Clone, Pack, Unpack)]
#[dss(try_from = u8, into = u16)]
struct TwoTypes(u8);

#[derive(Clone, Pack, Unpack)]
#[dss(string)]
struct RuleInside(#[dss(as = u8)] u16);

#[derive(Pack, Unpack)]
struct NoOption(#[dss(nullable)] String);

#[derive(Pack, Unpack)]
struct LaterCount {
    #[dss(count_from = rows * 2)]
    cells: Vec<u8>,
    rows: u8,
}

fn main() {}
