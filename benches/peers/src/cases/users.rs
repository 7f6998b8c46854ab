//! Users' own types, against the peers with the very same types.

use opal_dss::Mode::Plain;
use opal_dss::Opal;
use rivals::contest::Operation::Borrow;
use rivals::derived as theirs;
use rivals::peers::Peers;

use super::{Case, Section};
use crate::contest::{Ours, Row};
use crate::derived::{Borrowed, log, mesh, minecraft_savedata, mk48, procs};
use crate::plain;
use crate::workloads::{self, One, Viewed};

const USERS: Section = Section {
    heading: "Users' own types, like for like: all have the same String, Vec and Option fields.",
    like_for_like: true,
};

pub(super) const CASES: &[Case] = &[
    USERS.case("log", || borrowed(log::sample(), theirs::log::sample())),
    USERS.case("minecraft_savedata", || {
        borrowed(
            minecraft_savedata::sample(),
            theirs::minecraft_savedata::sample(),
        )
    }),
    USERS.case("mk48", || viewed(mk48::sample(), theirs::mk48::sample())),
    USERS.case("mesh", || viewed(mesh::sample(), theirs::mesh::sample())),
    USERS.case("mesh-id", || {
        viewed(mesh::with_id::sample(), theirs::mesh::sample())
    }),
    USERS.case("user-procs", || {
        viewed(procs::sample(), theirs::procs::sample())
    }),
    USERS.case("user-procs-id", || {
        viewed(procs::with_id::sample(), theirs::procs::sample())
    }),
    USERS.case("user", user),
];

fn viewed<T>(ours: T, theirs: impl Peers) -> Vec<Row>
where
    One<T>: Viewed<Opal>,
{
    let ours = Ours::new(Opal, Plain, One(ours));
    ours.viewed().against(theirs.peers()).run()
}

fn borrowed<T>(ours: T, theirs: impl Peers) -> Vec<Row>
where
    One<T>: Borrowed<Opal>,
{
    let ours = Ours::new(Opal, Plain, One(ours));
    ours.workload.check_borrow(&ours.packed);
    let borrow = ours.reading(Borrow, One::<T>::borrow);
    ours.viewed()
        .against([borrow])
        .against(theirs.peers())
        .run()
}

fn user() -> Vec<Row> {
    let ours = Ours::new(Opal, Plain, workloads::user());
    let queue = plain::queue(&ours.workload.0);
    ours.viewed().against(queue.peers()).run()
}
