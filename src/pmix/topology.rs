//! A machine's hardware.

use bytes::Bytes;
use opal_dss_derive::{Pack, Unpack};

use crate::codec::pack::{self, Encoder};
use crate::codec::schema::{Schema, Shape};
use crate::codec::unpack::{self, Decoder};
use crate::common::Text;
use crate::error::Result;
use crate::raw::sink::Sink;
use crate::wire::dialect::Pmix;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;

/// An hwloc topology.
///
/// It does not say where it ends. See [`with_topology_tail`](crate::Reader::with_topology_tail).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 56, name = "topo", dialect = pmix)]
pub struct Topology {
    /// The topology as hwloc exports it.
    pub xml: Text,
    /// What hwloc can do there. A NULL topology has none.
    #[dss(when = !xml.is_null())]
    pub support: SupportFlags,
}

/// hwloc's discovery, processor-binding and memory-binding flags, end to end and one byte each.
///
/// They are written as they are, so their length has to be that of the peer's hwloc.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SupportFlags(pub Bytes);

impl pack::Pack<Pmix> for SupportFlags {
    const SCHEMA: &'static Schema = &Schema::new(
        &Layout::at_least(0).named::<Pmix>(None, "support_flags"),
        Shape::Delimited {
            measure: |source| Ok(source.settings.topology_tail.into()),
            text: false,
        },
    );

    fn pack_into<E: Encoder<Pmix>, F: Framing>(&self, out: &mut E, _: F) -> Result<()> {
        out.sink().put(&self.0);
        Ok(())
    }
}

impl<'de> unpack::Unpack<'de, Pmix> for SupportFlags {
    fn unpack_from<R: Decoder<'de, Pmix>, F: Framing>(input: &mut R, _: F) -> Result<Self> {
        let source = input.source();
        let flags = source.take(source.settings.topology_tail.into())?;
        source.share(flags).map(Self)
    }
}
