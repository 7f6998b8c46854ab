//! What a new daemon tells mpirun about its host.

use opal_dss::pmix::{Info, Proc, Rank, Topology};
use opal_dss::{Buffer, Bytes, Pack, Pmix, Reader, Size, Text, Unpack};

use super::topology::{read_topology, write_topology};
use super::{compression, releases};
use crate::error::Result;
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
    /// or `be`. If mpirun has not seen this summary before, it asks for the full topology. From
    /// PRRTE 4.1.1 on, it is NULL.
    pub signature: Text,
    /// The host's hardware. Only daemon 1 sends it, unless mpirun runs with `prte_hetero_nodes`:
    /// then every daemon does. From PRRTE 4.1.1 on, every daemon does unless mpirun runs with
    /// `prte_uniform_nodes`.
    pub topology: Option<Topology>,
    /// Whether the topology travels as a zlib stream.
    pub compressed: bool,
    /// What PMIx has found of the host's networks and devices. From PRRTE 4.1.1 on, it is `None`.
    pub inventory: Option<Vec<Info>>,
}

#[derive(Pack, Unpack)]
#[dss(dialect = pmix, name = "callback")]
struct Opening {
    name: Proc,
    uri: Text,
    host: Text,
}

/// The aliases before PRRTE 4.1.
#[derive(Pack, Unpack)]
#[dss(dialect = pmix)]
struct Aliases(#[dss(count = u8, each)] Vec<Text>);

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
            let records = Self::read_with(version, senders, &mut ahead, &mut budget);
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
                .write(version, buffer)
                .map_err(|error| in_callback(error, index))
        })
    }

    fn read_with(
        version: Version,
        senders: Senders,
        reader: &mut Reader<'_, Pmix>,
        inflater: &mut Inflater,
    ) -> Result<Vec<Self>> {
        let mut records = Vec::new();
        while !reader.is_at_end() {
            let size = (records.len() + 1) * size_of::<Self>();
            inflater.limits().admit("the callbacks", size as u64)?;
            let in_place = |error| in_callback(error, records.len());
            records.push(Self::read(version, senders, reader, inflater).map_err(in_place)?);
        }
        Ok(records)
    }

    fn read(
        version: Version,
        senders: Senders,
        reader: &mut Reader<'_, Pmix>,
        inflater: &mut Inflater,
    ) -> Result<Self> {
        let is_summarized = version.is_before(releases::UNASKED_TOPOLOGIES);
        let opening: Opening = reader.unpack()?;
        let aliases = read_aliases(version, reader).map_err(|error| error.in_field("aliases"))?;
        let signature = match is_summarized {
            true => reader
                .unpack::<Text>()
                .map_err(|error| error.in_field("signature"))?,
            false => Text::NULL,
        };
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
            aliases,
            signature,
            topology,
            compressed,
            inventory: match is_summarized {
                true => reader.unpack::<Inventory>()?.0,
                false => None,
            },
        })
    }

    fn write(&self, version: Version, buffer: &mut Buffer<Pmix>) -> Result<()> {
        let is_summarized = version.is_before(releases::UNASKED_TOPOLOGIES);
        if !is_summarized && (!self.signature.is_null() || self.inventory.is_some()) {
            let fault = format!("PRRTE {version} takes no signature and no inventory");
            return Err(opal_dss::Error::invalid(fault).into());
        }
        buffer.pack(&Opening {
            name: self.name.clone(),
            uri: self.uri.clone(),
            host: self.host.clone(),
        })?;
        write_aliases(&self.aliases, version, buffer).map_err(|error| error.in_field("aliases"))?;
        if is_summarized {
            buffer.pack(&self.signature)?;
        }
        if let Some(topology) = &self.topology {
            compression::wrap(buffer, self.compressed, |inner| {
                write_topology(topology, inner)
            })?;
        }
        if is_summarized {
            buffer.pack(&Inventory(self.inventory.clone()))?;
        }
        Ok(())
    }
}

fn read_aliases(version: Version, reader: &mut Reader<'_, Pmix>) -> opal_dss::Result<Vec<Text>> {
    if version.is_before(releases::JOINED_ALIASES) {
        return Ok(reader.unpack::<Aliases>()?.0);
    }
    Ok(match reader.unpack::<Text>()? {
        joined if joined.is_null() => Vec::new(),
        joined => joined
            .as_bytes()
            .split(|&byte| byte == b',')
            .map(Text::from)
            .collect(),
    })
}

fn write_aliases(
    aliases: &[Text],
    version: Version,
    buffer: &mut Buffer<Pmix>,
) -> opal_dss::Result<()> {
    if version.is_before(releases::JOINED_ALIASES) {
        return buffer.pack(&Aliases(aliases.to_vec()));
    }
    if aliases
        .iter()
        .any(|alias| alias.is_null() || alias.as_bytes().contains(&b','))
    {
        return Err(opal_dss::Error::invalid(
            "an alias cannot be NULL or hold a comma",
        ));
    }
    match Vec::from_iter(aliases.iter().map(Text::as_bytes)) {
        none if none.is_empty() => buffer.pack(&Text::NULL),
        some => buffer.pack(&Text::from(some.join(&b','))),
    }
}
