use opal_dss::{Pack, Unpack};

#[derive(Pack, Unpack)]
struct Folder {
    entries: Vec<Entry>,
}

#[derive(Pack, Unpack)]
enum Entry {
    File(String),
    Folder(Folder),
}

fn main() {}

// says: error[E0275]
// says: Types that hold each other need `#[dss(bound())]` on one of them.
