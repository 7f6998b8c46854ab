//! The settings that a PMIx buffer needs and does not hold, and how to guess them.

use clap::ValueEnum;
use opal_dss::Buffer;
use opal_dss::dynamic::Type;
use serde::{Deserialize, Serialize};

use super::{Dialect, Reading, Speech};

/// How many bytes follow a topology's XML in each release of hwloc, the latest first.
const TAILS: [u8; 5] = [33, 32, 31, 29, 28];

/// The settings that depend on the sender's version, which a PMIx buffer does not record.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Unsaid {
    pub topology_tail: Option<u8>,
    pub untyped_array: Option<ArrayForm>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ArrayForm {
    /// A size follows the tag, as libpmix reads up to 6.0
    Sized,
    /// Nothing follows, as libpmix 6.1 writes a NULL array
    TagOnly,
}

impl Unsaid {
    /// Looks for other settings under which the whole buffer decodes. Wrong settings nearly always
    /// leave bytes over or run out of bytes, so a fit is good evidence.
    pub(crate) fn mend<D: Speech>(
        self,
        buffer: &Buffer<D>,
        types: Option<&[Type<D>]>,
    ) -> Option<Self> {
        let tails = [self.topology_tail].into_iter().chain(TAILS.map(Some));
        [
            self.untyped_array,
            Some(ArrayForm::TagOnly),
            Some(ArrayForm::Sized),
        ]
        .into_iter()
        .flat_map(|untyped_array| {
            tails.clone().map(move |topology_tail| Self {
                topology_tail,
                untyped_array,
            })
        })
        .filter(|other| D::DIALECT == Dialect::Pmix && *other != self)
        .find(|&other| {
            Reading::of(D::configure(buffer.clone(), other), types)
                .fault
                .is_none()
        })
    }

    /// Why a buffer that failed under these settings reads under `mended`.
    pub(crate) fn advice(self, mended: Self) -> String {
        let tail = mended.topology_tail.filter(|_| mended.topology_tail != self.topology_tail).map(|len| {
            format!("the sender's hwloc puts {len} bytes after a topology's XML: try --topology-tail {len}")
        });
        let array = mended.untyped_array.filter(|_| mended.untyped_array != self.untyped_array).map(|form| match form {
            ArrayForm::TagOnly => "the sender is libpmix 6.1, whose NULL data array has no size: try --untyped-array tag-only",
            ArrayForm::Sized => "an untyped data array has a size after all: try --untyped-array sized",
        });
        Vec::from_iter(tail.into_iter().chain(array.map(String::from))).join("; and ")
    }
}
