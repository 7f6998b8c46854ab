//! How many times faster than each rival we mean to be.

use rivals::contest::Operation::{self, Borrow, Pack, Reuse, Unpack, View};

#[derive(Clone, Copy)]
pub(crate) enum Rival {
    C,
    FastestPeer,
    Memcpy,
}

pub(crate) fn target(workload: &str, operation: Operation, rival: Rival) -> Option<f64> {
    match (operation, rival, workload) {
        (Pack, Rival::FastestPeer, "extensible" | "extensible-discard") => Some(0.5),
        (Pack, Rival::FastestPeer, _) if workload.starts_with("to-slice") => Some(1.0),
        (Pack, ..) => pack_and_unpack(workload, rival).map(|(pack, _)| pack),
        (Unpack, ..) => pack_and_unpack(workload, rival).map(|(_, unpack)| unpack),
        (Reuse, Rival::FastestPeer, "log") => Some(1.4),
        (Reuse, Rival::FastestPeer, "minecraft_savedata") => Some(1.25),
        (Reuse, Rival::FastestPeer, "mk48") => Some(1.5),
        (Borrow, Rival::FastestPeer, "log" | "minecraft_savedata") => Some(0.55),
        (View, Rival::FastestPeer, "job" | "job-attrs") => Some(2.0),
        (View, Rival::FastestPeer, "log" | "minecraft_savedata") => Some(2.5),
        (View, Rival::FastestPeer, "mk48") => Some(1.0),
        _ => None,
    }
}

fn pack_and_unpack(workload: &str, rival: Rival) -> Option<(f64, f64)> {
    Some(match (rival, workload) {
        (Rival::C, "job") => (35.0, 35.0),
        (Rival::C, "job-attrs") => (30.0, 30.0),
        (Rival::C, "job-attrs-described") => (25.0, 25.0),
        (Rival::C, "nodes") => (16.0, 35.0),
        (Rival::C, "launch") => (4.0, 1.5),
        (Rival::C, "small") => (15.0, 15.0),
        (Rival::C, "doubles") => (8.0, 4.5),
        (Rival::C, "six-decimals") => (15.0, 12.0),
        (Rival::C, "pmix-procs") => (16.0, 16.0),
        (Rival::C, "pmix-infos") => (6.5, 5.0),
        (Rival::C, "pmix-u32") if cfg!(feature = "avx512") => (50.0, 35.0),
        (Rival::C, "pmix-u32") => (17.0, 22.0),
        (Rival::FastestPeer, "job") => (1.0, 1.7),
        (Rival::FastestPeer, "job-attrs") => (1.3, 6.0),
        (Rival::FastestPeer, "nodes") => (1.15, 4.0),
        (Rival::FastestPeer, "launch") => (0.75, 1.2),
        (Rival::FastestPeer, "log") => (1.0, 0.95),
        (Rival::FastestPeer, "minecraft_savedata") => (0.9, 0.95),
        (Rival::FastestPeer, "mk48") => (0.9, 0.95),
        (Rival::FastestPeer, "mesh") => (0.45, 0.35),
        (Rival::FastestPeer, "mesh-id") => (0.85, 0.85),
        (Rival::FastestPeer, "user-procs") => (0.6, 1.0),
        (Rival::FastestPeer, "user-procs-id") => (0.95, 1.1),
        (Rival::Memcpy, "u32") => (0.85, 0.85),
        (Rival::Memcpy, "signature") => (0.7, 0.7),
        _ => return None,
    })
}
