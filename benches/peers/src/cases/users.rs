//! Users' own types, against the peers with the very same types.

use opal_dss::Mode::Plain;
use opal_dss::{Buffer, Opal, Pack, UnpackOwned};
use rivals::contest::Operation::Borrow;
use rivals::contest::{Entry, Operation};
use rivals::peers::Peers;
use rivals::{derived as theirs, reusing};

use super::{Case, Section};
use crate::contest::{Contest, OURS, Ours, Row};
use crate::derived::{Borrowed, extensible, log, mesh, minecraft_savedata, mk48, procs};
use crate::plain;
use crate::workloads::{self, One, Viewed};

const USERS: Section = Section {
    heading: "Users' own types, like for like: all have the same String, Vec and Option fields.",
    like_for_like: true,
};

const OURSELVES: Section = Section {
    heading: "One of our ways against another: without the rule, and `pack` with a copy.",
    like_for_like: false,
};

pub(super) const CASES: &[Case] = &[
    USERS.case("log", || {
        let rows = borrowed(log::sample(), theirs::log::sample());
        and_reused(rows, log::pair(), reusing::log())
    }),
    USERS.case("minecraft_savedata", || {
        let rows = borrowed(
            minecraft_savedata::sample(),
            theirs::minecraft_savedata::sample(),
        );
        and_reused(
            rows,
            minecraft_savedata::pair(),
            reusing::minecraft_savedata(),
        )
    }),
    USERS.case("mk48", || {
        let rows = viewed(mk48::sample(), theirs::mk48::sample());
        and_reused(rows, mk48::pair(), reusing::mk48())
    }),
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
    OURSELVES.case("extensible", || extensible(extensible::samples().0)),
    OURSELVES.case("extensible-discard", || extensible(extensible::samples().1)),
    OURSELVES.case("to-slice-log", || to_slice(log::sample())),
    OURSELVES.case("to-slice-minecraft", || {
        to_slice(minecraft_savedata::sample())
    }),
    OURSELVES.case("to-slice-mk48", || to_slice(mk48::sample())),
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

fn and_reused<T: Pack + UnpackOwned + PartialEq>(
    mut rows: Vec<Row>,
    pair: [T; 2],
    theirs: Vec<Entry<'static>>,
) -> Vec<Row> {
    let pack = |value: &T| opal_dss::to_vec(value).unwrap();
    let both = pair.each_ref().map(pack).concat();
    let ours = Entry::reusing(OURS, &pair, pack, |bytes, old| match old {
        Some(old) => opal_dss::from_slice_reusing(bytes, old).unwrap(),
        None => opal_dss::from_slice(bytes).unwrap(),
    });
    rows.extend(Contest::over(&both).against([ours]).against(theirs).run());
    rows
}

fn packing<'a>(name: &'static str, value: &'a impl Pack) -> Entry<'a> {
    Entry::writing(
        name,
        Operation::Pack,
        value,
        Buffer::plain(),
        |value, buffer| {
            buffer.clear();
            buffer.pack(value).unwrap();
        },
    )
}

fn extensible(ruled: impl Pack) -> Vec<Row> {
    let plain = extensible::samples().2;
    let bytes = opal_dss::to_vec(&ruled).unwrap();
    Contest::over(&bytes)
        .against([packing(OURS, &ruled), packing("no rule", &plain)])
        .run()
}

fn to_slice(value: impl Pack) -> Vec<Row> {
    let bytes = opal_dss::to_vec(&value).unwrap();
    let ours = Entry::writing(
        OURS,
        Operation::Pack,
        &value,
        bytes.clone(),
        |value, slice| {
            opal_dss::to_slice(value, slice).unwrap();
        },
    );
    let both = (Buffer::plain(), bytes.clone());
    let copied = Entry::writing(
        "copy",
        Operation::Pack,
        &value,
        both,
        |value, (buffer, slice)| {
            buffer.clear();
            buffer.pack(value).unwrap();
            slice.copy_from_slice(buffer.as_bytes());
        },
    );
    Contest::over(&bytes).against([ours, copied]).run()
}
