//! The types that are a length and some bytes.

use super::dialect::Dialect;
use super::int::{Numeral, Width};
use super::layout::Layout;
use crate::type_id::TypeId;

/// A type of byte string.
#[derive(Clone, Copy, Debug)]
pub struct Blob {
    pub(crate) id: TypeId,
    pub(crate) name: &'static str,
    pub(crate) length: Numeral,
}

impl Blob {
    pub const fn byte_object<D: Dialect>() -> Self {
        let length = D::FAMILY.pick(Numeral::plain(Width::I32), Numeral::size::<D>());
        Self {
            id: TypeId(D::FAMILY.pick(20, 27)),
            name: "byte_object",
            length,
        }
    }

    pub(crate) const fn buffer<D: Dialect>() -> Self {
        let (id, name) = D::FAMILY.pick((27, "buffer"), (65, "data_buffer"));
        Self {
            id: TypeId(id),
            name,
            length: Numeral::size::<D>(),
        }
    }

    pub(crate) const fn layout<D: Dialect>(self) -> Layout {
        Layout::at_least(1).named::<D>(Some(self.id.0), self.name)
    }
}
