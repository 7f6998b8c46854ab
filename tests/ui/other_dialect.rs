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
