//! The same small struct with each form of the `extensible` rule, and without it.

use opal_dss::{Pack, UnknownFields};

#[derive(Pack)]
#[dss(extensible)]
pub(crate) struct Keeping(u32, u32, u16, u64, #[dss(unknown)] UnknownFields);

#[derive(Pack)]
#[dss(extensible, discard_unknown)]
pub(crate) struct Discarding(u32, u32, u16, u64);

#[derive(Pack)]
pub(crate) struct Plain(u32, u32, u16, u64);

/// 10,000 of each.
pub(crate) fn samples() -> (Vec<Keeping>, Vec<Discarding>, Vec<Plain>) {
    let each = |rank| {
        let (pid, state, memory) = (4000 + rank, rank as u16 % 7, u64::from(rank) << 20);
        (
            Keeping(rank, pid, state, memory, UnknownFields::NONE),
            Discarding(rank, pid, state, memory),
            Plain(rank, pid, state, memory),
        )
    };
    (0..10_000).map(each).collect()
}
