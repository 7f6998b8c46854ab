use opal_dss::{Buffer, Mode, Pack, Pmix, opal};

#[derive(Pack)]
struct Session {
    rank: opal::Vpid,
}

fn main() {
    let mut buffer = Buffer::new(Pmix, Mode::Plain);
    let _ = buffer.pack(&opal::Vpid(0));
    let _ = buffer.pack(&Session { rank: opal::Vpid(0) });
}

// says: other_dialect.rs:10:25
// says: other_dialect.rs:11:25
// says: Vpid` cannot be packed in the `Pmix` dialect
// says: the types in `opal_dss::opal` exist only in `Opal`, and those in `pmix` and `prrte` only in `Pmix`
// says: a type of your own needs `#[derive(Pack)]`
