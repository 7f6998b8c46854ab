//! The same small struct with the `extensible` rule and without it.

use opal_dss::{Pack, UnknownFields};

#[derive(Pack)]
#[dss(extensible)]
pub(crate) struct Ruled {
    rank: u32,
    pid: u32,
    state: u16,
    memory: u64,
    #[dss(unknown)]
    rest: UnknownFields,
}

#[derive(Pack)]
pub(crate) struct Plain {
    rank: u32,
    pid: u32,
    state: u16,
    memory: u64,
}

/// 10,000 of each.
pub(crate) fn samples() -> (Vec<Ruled>, Vec<Plain>) {
    let each = |rank| {
        let (pid, state, memory) = (4000 + rank, rank as u16 % 7, u64::from(rank) << 20);
        let rest = UnknownFields::NONE;
        (
            Ruled {
                rank,
                pid,
                state,
                memory,
                rest,
            },
            Plain {
                rank,
                pid,
                state,
                memory,
            },
        )
    };
    (0..10_000).map(each).unzip()
}
