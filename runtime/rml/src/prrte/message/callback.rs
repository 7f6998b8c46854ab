//! What a new daemon tells mpirun about its host.

use opal_dss::pmix::{Info, Proc, Rank, Topology};
use opal_dss::{Buffer, Bytes, Pack, Pmix, Reader, Size, Text, Unpack, UnpackOwned};

use super::{compression, releases};
use crate::error::{Error, Result};
use crate::payload::in_callback;
use crate::version::Version;
use crate::zlib::Inflater;

/// A new daemon's report to mpirun that it has started.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Callback {
    /// The daemon.
    pub name: Proc,
    /// Its contact [URI](crate::prrte::Uri).
    pub uri: Text,
    /// Its host's name.
    pub host: Text,
    /// The host's other names.
    pub aliases: Vec<Text>,
    /// A summary of the host's hardware. It has to end with a colon and mpirun's byte order, `le`
    /// or `be`. If mpirun has not seen this summary before, it asks for the full topology.
    pub signature: Text,
    /// The host's hardware. Only daemon 1 sends it, unless mpirun runs with `prte_hetero_nodes`:
    /// then every daemon does.
    pub topology: Option<Topology>,
    /// Whether the topology travels as a zlib stream.
    pub compressed: bool,
    /// What PMIx has found of the host's networks and devices.
    pub inventory: Option<Vec<Info>>,
}

#[derive(Pack, Unpack)]
#[dss(dialect = pmix, name = "callback")]
struct Opening {
    name: Proc,
    uri: Text,
    host: Text,
    #[dss(count = u8, each)]
    aliases: Vec<Text>,
    signature: Text,
}

#[derive(Pack, Unpack)]
#[dss(dialect = pmix)]
struct Inventory(#[dss(flag = i8, nested = Bytes, count = Size)] Option<Vec<Info>>);

/// Which daemons put a topology in their callback. The message does not say.
#[derive(Clone, Copy)]
enum Senders {
    First,
    All,
}

impl Senders {
    fn of(version: Version) -> &'static [Self] {
        if version.is_before(releases::HETEROGENEOUS) {
            &[Self::First]
        } else {
            &[Self::First, Self::All]
        }
    }

    fn include(self, daemon: Rank) -> bool {
        matches!(self, Self::All) || daemon == Callback::TOPOLOGY_SENDER
    }
}

impl Callback {
    /// The only daemon that always sends its topology without being asked.
    pub const TOPOLOGY_SENDER: Rank = Rank(1);

    pub(super) fn read_all(
        version: Version,
        reader: &mut Reader<'_, Pmix>,
        inflater: &mut Inflater,
    ) -> Result<Vec<Self>> {
        let mut furthest = (0, Ok(Vec::new()));
        for &senders in Senders::of(version) {
            let (mut ahead, mut budget) = (reader.clone(), inflater.clone());
            let records = Self::read_with(senders, &mut ahead, &mut budget);
            if records.is_ok() {
                (*reader, *inflater) = (ahead, budget);
                return records;
            }
            // If both layouts fail, report the error of the one that got further.
            if furthest.1.is_ok() || ahead.position() > furthest.0 {
                furthest = (ahead.position(), records);
            }
        }
        furthest.1
    }

    pub(super) fn write_all(
        records: &[Self],
        version: Version,
        buffer: &mut Buffer<Pmix>,
    ) -> Result<()> {
        let fits = |senders: &Senders| {
            let agrees =
                |record: &Self| record.topology.is_some() == senders.include(record.name.rank);
            records.iter().all(agrees)
        };
        if !Senders::of(version).iter().any(fits) {
            let rule = "daemon 1 sends a topology and no other does, or from PRRTE 3.0.11 all do";
            return Err(opal_dss::Error::invalid(rule).into());
        }
        let mut numbered = records.iter().enumerate();
        numbered.try_for_each(|(index, record)| {
            record
                .write(buffer)
                .map_err(|error| in_callback(error, index))
        })
    }

    fn read_with(
        senders: Senders,
        reader: &mut Reader<'_, Pmix>,
        inflater: &mut Inflater,
    ) -> Result<Vec<Self>> {
        let mut records = Vec::new();
        while !reader.is_empty() {
            let in_place = |error| in_callback(error, records.len());
            records.push(Self::read(senders, reader, inflater).map_err(in_place)?);
        }
        Ok(records)
    }

    fn read(
        senders: Senders,
        reader: &mut Reader<'_, Pmix>,
        inflater: &mut Inflater,
    ) -> Result<Self> {
        let opening: Opening = reader.unpack()?;
        let (topology, compressed) = match senders.include(opening.name.rank) {
            true => compression::unwrap(reader, inflater, |inner, _, compressed| {
                let (topology, ()) = read_topology(inner)?;
                Ok((Some(topology), compressed))
            })?,
            false => (None, false),
        };
        Ok(Self {
            name: opening.name,
            uri: opening.uri,
            host: opening.host,
            aliases: opening.aliases,
            signature: opening.signature,
            topology,
            compressed,
            inventory: reader.unpack::<Inventory>()?.0,
        })
    }

    fn write(&self, buffer: &mut Buffer<Pmix>) -> Result<()> {
        buffer.pack(&Opening {
            name: self.name.clone(),
            uri: self.uri.clone(),
            host: self.host.clone(),
            aliases: self.aliases.clone(),
            signature: self.signature.clone(),
        })?;
        if let Some(topology) = &self.topology {
            compression::wrap(buffer, self.compressed, |inner| {
                write_topology(topology, inner)
            })?;
        }
        Ok(buffer.pack(&Inventory(self.inventory.clone()))?)
    }
}

/// A host's hardware, which mpirun asked for.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct TopologyReport {
    /// Whether it travels as a zlib stream.
    pub compressed: bool,
    /// The summary of the hardware, as in the daemon's [`Callback`].
    pub signature: Text,
    /// The hardware.
    pub topology: Topology,
    /// The serial numbers of the host's coprocessors, or NULL.
    pub coprocessors: Text,
    /// The daemon's own serial number if it runs on a coprocessor, or NULL.
    pub coprocessor_host: Text,
}

impl TopologyReport {
    pub(super) fn read(reader: &mut Reader<'_, Pmix>, inflater: &mut Inflater) -> Result<Self> {
        compression::unwrap(reader, inflater, |inner, _, compressed| {
            let signature = inner.unpack()?;
            let (topology, (coprocessors, coprocessor_host)) = read_topology(inner)?;
            Ok(Self {
                compressed,
                signature,
                topology,
                coprocessors,
                coprocessor_host,
            })
        })
    }

    pub(super) fn write(&self, buffer: &mut Buffer<Pmix>) -> Result<()> {
        compression::wrap(buffer, self.compressed, |inner| {
            inner.pack(&self.signature)?;
            write_topology(&self.topology, inner)?;
            Ok(inner.pack(&(&self.coprocessors, &self.coprocessor_host))?)
        })
    }
}

/// Reads a topology and the `T` that ends the buffer. The length of the topology's tail depends on
/// the sender's hwloc, so this takes the shortest tail that leaves exactly one `T`.
fn read_topology<T: UnpackOwned<Pmix>>(reader: &mut Reader<'_, Pmix>) -> Result<(Topology, T)> {
    let mut ahead = reader.clone().with_topology_tail(0);
    ahead.unpack::<Topology>()?;
    let leaves_the_rest = |&len: &u8| {
        let rest = ahead.remaining().get(len.into()..);
        rest.is_some_and(|rest| {
            Reader::new(Pmix, reader.mode(), rest)
                .unpack_last::<T>()
                .is_ok()
        })
    };
    if let Some(len) = (0..=u8::MAX).find(leaves_the_rest) {
        *reader = reader.clone().with_topology_tail(len);
    }
    Ok(reader.unpack_last()?)
}

fn write_topology(topology: &Topology, buffer: &mut Buffer<Pmix>) -> Result<()> {
    match topology.support.0.len() {
        0..=255 => Ok(buffer.pack(topology)?),
        size => Err(Error::TooLarge {
            what: "the topology's support flags",
            size: size as u64,
            limit: 255,
        }),
    }
}
