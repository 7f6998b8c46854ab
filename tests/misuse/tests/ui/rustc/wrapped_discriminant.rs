use opal_dss::Pack;

#[derive(Pack)]
#[repr(u8)]
enum Level {
    Low = 0,
    All = !0,
}

fn main() {}

// says: wrapped_discriminant.rs:7:5
// says: to keep the bytes that are stored, add `#[dss(id = !0)]`
