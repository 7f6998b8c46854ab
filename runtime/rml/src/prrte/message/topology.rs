//! A host's hardware, as a daemon sends it.

use opal_dss::pmix::Topology;
use opal_dss::{Buffer, Pmix, Reader, Text, UnpackOwned};

use super::compression;
use crate::error::{Error, Result};
use crate::zlib::Inflater;

/// A host's hardware, which mpirun asked for. From PRRTE 4.1.1 on, it never does.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct TopologyReport {
    /// Whether it travels as a zlib stream.
    pub compressed: bool,
    /// The summary of the hardware, as in the daemon's [`Callback`](super::Callback).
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
pub(super) fn read_topology<T: UnpackOwned<Pmix>>(
    reader: &mut Reader<'_, Pmix>,
) -> Result<(Topology, T)> {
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

pub(super) fn write_topology(topology: &Topology, buffer: &mut Buffer<Pmix>) -> Result<()> {
    let size = topology.support.0.len();
    let len = u8::try_from(size).map_err(|_| Error::TooLarge {
        what: "the topology's support flags",
        size: size as u64,
        limit: u8::MAX.into(),
    })?;
    *buffer = std::mem::take(buffer).with_topology_tail(len);
    Ok(buffer.pack(topology)?)
}
