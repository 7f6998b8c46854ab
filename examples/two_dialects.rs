//! Packs one derived struct for both generations of Open MPI.
//!
//! Run it with `cargo run --example two_dialects`.

use opal_dss::{Buffer, Dialect, Mode, Opal, Pack, Pmix, Result, Unpack};

#[derive(Debug, PartialEq, Pack, Unpack)]
struct Heartbeat {
    host: String,
    beat: u64,
    ranks: Vec<u32>,
}

fn main() -> Result<()> {
    let heartbeat = Heartbeat {
        host: "node001".into(),
        beat: 300,
        ranks: vec![0, 1],
    };
    for mode in [Mode::Plain, Mode::Described] {
        round_trip(Opal, mode, &heartbeat)?;
        round_trip(Pmix, mode, &heartbeat)?;
    }
    Ok(())
}

fn round_trip<D: Dialect>(dialect: D, mode: Mode, heartbeat: &Heartbeat) -> Result<()> {
    let mut buffer = Buffer::new(dialect, mode);
    buffer.pack(heartbeat)?;
    assert_eq!(&buffer.reader().unpack::<Heartbeat>()?, heartbeat);
    println!("{} {mode:9} {:x}", D::NAME, buffer.into_remaining());
    Ok(())
}
