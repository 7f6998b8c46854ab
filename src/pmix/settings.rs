//! What a PMIx buffer depends on, and does not record.

use super::UntypedArray;
use crate::buffer::Buffer;
use crate::format::Format;
use crate::reader::Reader;
use crate::wire::coding::Pmix;

/// Gives each type the two setters. After the colon is the field that holds its `Settings`.
macro_rules! setters {
    ($($ty:ty: $($field:ident).+;)*) => {$(
        impl $ty {
            /// Sets how many bytes follow the XML of a [`Topology`](super::Topology). That length
            /// is not sent, and depends on the peer's hwloc library. Without this setting it is
            /// [worked out](crate::manual::pmix#topologies), and any doubt is an error.
            #[must_use]
            pub const fn with_topology_tail(mut self, len: u8) -> Self {
                self.$($field).+.topology_tail = Some(len);
                self
            }

            /// Sets the layout of a data array that has no type, which changed in libpmix 6.1.
            #[must_use]
            pub const fn with_untyped_array(mut self, form: UntypedArray) -> Self {
                self.$($field).+.untyped_array = Some(form);
                self
            }
        }
    )*};
}

setters! {
    Format<Pmix>: settings;
    Buffer<Pmix>: settings;
    Reader<'_, Pmix>: source.settings;
}
