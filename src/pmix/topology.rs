//! A machine's hardware.

use bytes::Bytes;
use opal_dss_derive::{Pack, Unpack};

use super::topology_tail as tail;
use crate::error::Result;
use crate::traits::pack::{self, Encoder, schema};
use crate::traits::unpack::{self, Decoder};
use crate::traits::view::viewed_as;
use crate::types::Text;
use crate::wire::allocate::Allocate;
use crate::wire::coding::Pmix;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;

/// A machine's hardware, as the hwloc library describes it.
///
/// The length of `support` is not sent. It has to be that of the hwloc release that `xml` names, or
/// be set with [`with_topology_tail`](crate::Format::with_topology_tail).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 56, name = "topo", dialect = pmix)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct Topology {
    /// The topology as hwloc's XML.
    pub xml: Text,
    /// The features that hwloc supports on the machine. It is empty if `xml` is NULL.
    #[dss(when = !xml.is_null())]
    pub support: SupportFlags,
}

/// The flags for what hwloc can discover, and for how it can bind processors and memory, with one
/// byte each.
///
/// They are written with no length, so there have to be as many as the peer's hwloc has.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SupportFlags(pub Bytes);

impl pack::Pack<Pmix> for SupportFlags {
    const LAYOUT: Layout = Layout::at_least(0).lossless();
    schema!(Schema::new(
        &Layout::at_least(0).named("support_flags"),
        Shape::Delimited {
            measure: Measure(tail::measure),
            text: false,
        },
    ));

    fn pack_into<E: Encoder<Pmix>, F: Framing>(&self, out: &mut E, _: F) -> Result<()> {
        tail::put(out, &self.0)
    }
}

impl<'de> unpack::Unpack<'de, Pmix> for SupportFlags {
    const LAYOUT: Layout = <Self as pack::Pack<Pmix>>::LAYOUT;

    fn unpack_from<R: Decoder<'de, Pmix>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
        let SupportFlagsView(flags) = SupportFlagsView::unpack_from(input, framing)?;
        input.share(flags).map(Self)
    }
}

/// The view of [`SupportFlags`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SupportFlagsView<'a>(pub &'a [u8]);

viewed_as!(SupportFlagsView<'a>: SupportFlags = |view| Self(Bytes::copy_from_slice(view.0)));

impl<'de> unpack::Unpack<'de, Pmix> for SupportFlagsView<'de> {
    const LAYOUT: Layout = <SupportFlags as pack::Pack<Pmix>>::LAYOUT;

    fn unpack_from<R: Decoder<'de, Pmix>, F: Framing>(input: &mut R, _: F) -> Result<Self> {
        let len = tail::measure(input.source(), input.rest());
        input
            .take(len.map_err(|error| error.at(input.offset()))?)
            .map(Self)
    }
}
