//! The nodes of a launch, and where their daemons listen.

use std::borrow::Cow;

use opal_dss::pmix::{Proc, Rank};
use opal_dss::{Buffer, Pack, Pmix, Reader, Text, Unpack};

use super::compression;
use crate::error::{Error, Result};
use crate::zlib::Inflater;

/// Stands in the list of aliases for a node that has none.
const NO_ALIASES: &[u8] = b"PRTENONE";

/// The nodes that have a daemon. The first is mpirun's.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct NodeMap {
    /// Whether processes may run on mpirun's node.
    pub mpirun_is_allocated: bool,
    /// Whether a resource manager, such as Slurm, allocated the nodes.
    pub managed: bool,
    /// The nodes. There is at least one.
    pub nodes: Vec<Node>,
    /// Whether each of the three lists on the wire is compressed: the names, the aliases and the
    /// daemons' ranks.
    pub compressed: [bool; 3],
}

/// A host and its daemon.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Node {
    /// The host's name. It has no comma.
    pub name: Text,
    /// Its other names, joined by commas, or NULL. They have no semicolon.
    pub aliases: Text,
    /// Its daemon.
    pub daemon: Rank,
}

/// The nodes and the contact URIs of all daemons. mpirun broadcasts it at the start, and again when
/// daemons are added.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Wireup {
    /// The nodes.
    pub node_map: NodeMap,
    /// The contact URIs of the daemons.
    pub contacts: Vec<Contact>,
}

/// Where a daemon listens.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct Contact {
    /// The daemon.
    pub name: Proc,
    /// Its contact [URI](crate::prrte::Uri).
    pub uri: Text,
}

#[derive(Pack, Unpack)]
#[dss(dialect = pmix)]
struct Contacts<T>(#[dss(count = rest)] Vec<T>);

impl NodeMap {
    pub(super) fn read(reader: &mut Reader<'_, Pmix>, inflater: &mut Inflater) -> Result<Self> {
        let (mpirun_is_allocated, managed): (u8, u8) = reader.unpack()?;
        let start = reader.position();
        let mut column = || compression::unwrap_bytes(reader, inflater);
        let columns = [column()?, column()?, column()?];
        let size = (columns[2].len() / 4 * size_of::<Node>()) as u64;
        inflater.limits().admit("the list of nodes", size)?;
        let nodes = from_columns(&columns).ok_or_else(|| {
            let fault = "the lists of names, aliases and daemons do not describe the same nodes";
            opal_dss::Error::invalid(fault)
                .in_field("node_map")
                .at(start)
        })?;
        Ok(Self {
            mpirun_is_allocated: mpirun_is_allocated != 0,
            managed: managed != 0,
            nodes,
            compressed: columns.map(|column| matches!(column, Cow::Owned(_))),
        })
    }

    pub(super) fn write(&self, buffer: &mut Buffer<Pmix>) -> Result<()> {
        let columns = to_columns(&self.nodes);
        if from_columns(&columns).as_ref() != Some(&self.nodes) {
            let fault =
                "there is no node, or one has a separator in a name or an impossible daemon";
            return Err(Error::from(
                opal_dss::Error::invalid(fault).in_field("node_map"),
            ));
        }
        buffer.pack(&(u8::from(self.mpirun_is_allocated), u8::from(self.managed)))?;
        let mut columns = columns.iter().zip(self.compressed);
        columns.try_for_each(|(column, compressed)| {
            compression::wrap_bytes(buffer, compressed, column)
        })
    }
}

/// Two C strings of joined names, and the ranks in this machine's byte order.
fn to_columns(nodes: &[Node]) -> [Vec<u8>; 3] {
    fn join<'a>(texts: impl Iterator<Item = &'a [u8]>, separator: u8) -> Vec<u8> {
        [texts.collect::<Vec<_>>().join(&separator), vec![0]].concat()
    }
    let aliases = nodes.iter().map(|node| match node.aliases.is_null() {
        true => NO_ALIASES,
        false => node.aliases.as_bytes(),
    });
    [
        join(nodes.iter().map(|node| node.name.as_bytes()), b','),
        join(aliases, b';'),
        nodes
            .iter()
            .flat_map(|node| node.daemon.0.to_ne_bytes())
            .collect(),
    ]
}

fn from_columns([names, aliases, daemons]: &[impl AsRef<[u8]>; 3]) -> Option<Vec<Node>> {
    fn split(column: &[u8], separator: u8) -> Option<impl Iterator<Item = &[u8]>> {
        let text = column
            .strip_suffix(&[0])
            .filter(|text| !text.contains(&0))?;
        Some(text.split(move |&byte| byte == separator))
    }
    let (mut names, mut aliases) = (split(names.as_ref(), b',')?, split(aliases.as_ref(), b';')?);
    let (daemons, []) = daemons.as_ref().as_chunks() else {
        return None;
    };
    // No launch has 2^24 daemons, so such numbers come from a machine of the other byte order.
    let is_plausible = |rank: u32| rank < 1 << 24;
    let native = daemons.iter().map(|&rank| u32::from_ne_bytes(rank));
    let is_swapped =
        !native.clone().all(is_plausible) && native.clone().map(u32::swap_bytes).all(is_plausible);

    let node = |rank: u32| {
        Some(Node {
            name: names.next()?.into(),
            aliases: match aliases.next()? {
                NO_ALIASES => Text::NULL,
                list => list.into(),
            },
            daemon: Rank(if is_swapped { rank.swap_bytes() } else { rank }),
        })
    };
    let nodes = native.map(node).collect::<Option<_>>()?;
    (names.next().is_none() && aliases.next().is_none()).then_some(nodes)
}

impl Wireup {
    pub(super) fn read(reader: &mut Reader<'_, Pmix>, inflater: &mut Inflater) -> Result<Self> {
        Ok(Self {
            node_map: NodeMap::read(reader, inflater)?,
            contacts: reader.unpack::<Contacts<_>>()?.0,
        })
    }

    pub(super) fn write(&self, buffer: &mut Buffer<Pmix>) -> Result<()> {
        self.node_map.write(buffer)?;
        Ok(buffer.pack(&Contacts(self.contacts.iter().collect()))?)
    }
}
