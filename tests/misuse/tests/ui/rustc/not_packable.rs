use opal_dss::{Pack, Unpack};

struct Handle;

#[derive(Pack, Unpack)]
struct Session {
    rank: u32,
    handle: Handle,
}

fn main() {}

// says: not_packable.rs:8:13
// says: `Handle` cannot be packed
// says: `Handle` cannot be unpacked
// says: no dialect has a layout for this type
// says: derive `Pack` for it, send it as another type
// says: derive `Unpack` for it, send it as another type
