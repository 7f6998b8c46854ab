//! How many times faster than each rival we mean to be.

use rivals::contest::Operation::{self, Pack, Unpack, View};

#[derive(Clone, Copy)]
pub(crate) enum Rival {
    C,
    FastestPeer,
    Memcpy,
}

pub(crate) fn target(workload: &str, operation: Operation, rival: Rival) -> Option<f64> {
    let (pack, unpack, view) = match (rival, workload) {
        (Rival::C, "job") => (35.0, 35.0, None),
        (Rival::C, "job-attrs") => (30.0, 30.0, None),
        (Rival::C, "job-attrs-described") => (25.0, 25.0, None),
        (Rival::C, "nodes") => (16.0, 35.0, None),
        (Rival::C, "launch") => (4.0, 1.5, None),
        (Rival::C, "small") => (15.0, 15.0, None),
        (Rival::C, "doubles") => (15.0, 12.0, None),
        (Rival::C, "pmix-procs" | "pmix-infos" | "pmix-u32") => (10.0, 10.0, None),
        (Rival::FastestPeer, "job") => (1.0, 1.7, Some(2.0)),
        (Rival::FastestPeer, "job-attrs") => (1.3, 6.0, Some(2.0)),
        (Rival::FastestPeer, "nodes") => (1.15, 4.0, None),
        (Rival::FastestPeer, "launch") => (0.75, 1.2, None),
        (Rival::Memcpy, "u32") => (0.85, 0.85, None),
        (Rival::Memcpy, "signature") => (0.75, 0.75, None),
        _ => return None,
    };
    match operation {
        Pack => Some(pack),
        Unpack => Some(unpack),
        View => view,
    }
}
