//! What a new daemon tells mpirun about its host.

use opal_dss::opal::{Topology, Vpid};
use opal_dss::{Buffer, Pack, Reader, Text, Unpack};

use super::compression;
use super::contact::Contact;
use crate::error::Result;
use crate::payload::in_callback;
use crate::zlib::Inflater;

/// A new daemon's report to mpirun that it has started.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Callback {
    /// The daemon, and where it listens.
    pub contact: Contact,
    /// Its host's name.
    pub host: Text,
    /// The host's other names, if and only if mpirun runs with `orte_retain_aliases`.
    pub aliases: Option<Vec<Text>>,
    /// A summary of the host's hardware, such as `1N:1S:0L3:0L2:0L1:4C:4H:x86_64:le`. It is never
    /// NULL. If mpirun has not seen this summary before, it asks for the full topology.
    pub signature: Text,
    /// The host's hardware, if and only if the daemon's vpid is 1.
    pub topology: Option<Topology>,
    /// Whether the topology travels as a zlib stream.
    pub compressed: bool,
}

#[derive(Pack, Unpack)]
#[dss(dialect = opal)]
struct Aliases<T>(#[dss(count = u8, each)] Vec<T>);

impl Callback {
    /// The only daemon that sends its topology without being asked.
    pub const TOPOLOGY_SENDER: Vpid = Vpid(1);

    pub(super) fn read_all(reader: &mut Reader<'_>, inflater: &mut Inflater) -> Result<Vec<Self>> {
        let mut records = Vec::new();
        while !reader.is_at_end() {
            let size = (records.len() + 1) * size_of::<Self>();
            inflater.limits().admit("the callbacks", size as u64)?;
            let in_place = |error| in_callback(error, records.len());
            records.push(Self::read(reader, inflater).map_err(in_place)?);
        }
        Ok(records)
    }

    pub(super) fn write_all(records: &[Self], buffer: &mut Buffer) -> Result<()> {
        let mut numbered = records.iter().enumerate();
        numbered.try_for_each(|(index, record)| {
            record
                .write(buffer)
                .map_err(|error| in_callback(error, index))
        })
    }

    fn read(reader: &mut Reader<'_>, inflater: &mut Inflater) -> Result<Self> {
        let contact: Contact = reader.unpack()?;
        let host = reader.unpack()?;
        // No flag says whether aliases follow. Their count, if read as a string, is NULL or far too
        // long.
        let aliases = match reader.clone().unpack::<Text>() {
            Ok(signature) if !signature.is_null() => None,
            _ => Some(reader.unpack::<Aliases<_>>()?.0),
        };
        let start = reader.position();
        let signature = reader.unpack()?;
        check_signature(&signature).map_err(|error| error.at(start))?;
        let (topology, compressed) = match contact.name.vpid {
            Self::TOPOLOGY_SENDER => {
                compression::unwrap(reader, inflater, |inner, _, compressed| {
                    Ok((Some(inner.unpack()?), compressed))
                })?
            }
            _ => (None, false),
        };
        Ok(Self {
            contact,
            host,
            aliases,
            signature,
            topology,
            compressed,
        })
    }

    fn write(&self, buffer: &mut Buffer) -> Result<()> {
        check_signature(&self.signature)?;
        if self.topology.is_some() != (self.contact.name.vpid == Self::TOPOLOGY_SENDER) {
            return Err(opal_dss::Error::invalid("daemon 1 sends a topology, and no other").into());
        }
        buffer.pack(&self.contact)?;
        buffer.pack(&self.host)?;
        if let Some(aliases) = &self.aliases {
            buffer.pack(&Aliases(aliases.iter().collect()))?;
        }
        buffer.pack(&self.signature)?;
        match &self.topology {
            Some(topology) => {
                compression::wrap(buffer, self.compressed, |inner| Ok(inner.pack(topology)?))
            }
            None => Ok(()),
        }
    }
}

fn check_signature(signature: &Text) -> opal_dss::Result<()> {
    if signature.is_null() {
        return Err(opal_dss::Error::from(opal_dss::ErrorKind::NullString).in_field("signature"));
    }
    Ok(())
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
    pub(super) fn read(reader: &mut Reader<'_>, inflater: &mut Inflater) -> Result<Self> {
        compression::unwrap(reader, inflater, |inner, _, compressed| {
            let (signature, topology, coprocessors, coprocessor_host) = inner.unpack()?;
            Ok(Self {
                compressed,
                signature,
                topology,
                coprocessors,
                coprocessor_host,
            })
        })
    }

    pub(super) fn write(&self, buffer: &mut Buffer) -> Result<()> {
        let fields = (
            &self.signature,
            &self.topology,
            &self.coprocessors,
            &self.coprocessor_host,
        );
        compression::wrap(buffer, self.compressed, |inner| Ok(inner.pack(&fields)?))
    }
}
