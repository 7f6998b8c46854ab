use opal_dss::{Pack, Unpack};

type Maybe = Option<u8>;

#[derive(Pack, Unpack)]
struct Exit {
    status: u8,
    #[dss(when = *status != 0)]
    signal: Maybe,
}

fn main() {}

// says: aliased_option.rs:9:13
// says: a type alias hides `Option<u8>` from this field's rule
// says: to keep the bytes that are stored with the alias, add `flag = i8`
