//! A serde `Serializer` over an `Encoder`.

use core::hash::{Hash, Hasher};
use core::marker::PhantomData;
use core::mem;

use serde::ser::{self, Serialize};

use super::digest::Digest;
use super::needs_description;
use crate::error::{Error, Result};
use crate::impls::BytesRef;
use crate::traits::pack::{Encoder, Pack, pack_value};
use crate::wire::coding::Dialect;
use crate::wire::framing::Framing;
use crate::wire::int::{fit, length};

/// Writes a value, and returns its digest.
pub(super) fn write<D: Dialect>(
    out: &mut impl Encoder<D>,
    value: &impl Serialize,
    framing: impl Framing,
) -> Result<Digest> {
    let mut digest = Digest::default();
    out.apart(|out| {
        let serializer = &mut Serializer {
            out,
            framing,
            digest,
            dialect: PhantomData,
        };
        value
            .serialize(&mut *serializer)
            .inspect(|()| digest = serializer.digest)
    })?;
    Ok(digest)
}

struct Serializer<'a, D, E, F> {
    out: &'a mut E,
    framing: F,
    digest: Digest,
    dialect: PhantomData<D>,
}

impl<'a, D: Dialect, E: Encoder<D>, F: Framing> Serializer<'a, D, E, F> {
    fn item(&mut self, value: &(impl Pack<D> + Hash + ?Sized)) -> Result<()> {
        value.hash(&mut self.digest);
        pack_value(self.out, value, self.framing)
    }

    fn variant(&mut self, index: u32) -> Result<()> {
        self.item(&fit::<i32>(index.into())?)
    }

    /// serde does not show boxes, so every value that holds others counts as a level.
    fn open(&mut self, name: &'static str) -> Result<PartsWriter<'_, 'a, D, E, F>> {
        self.out.descend()?;
        Ok(PartsWriter {
            start: self.out.position(),
            before: mem::take(&mut self.digest),
            elements: Digest::default(),
            serializer: self,
            name,
            count: 0,
        })
    }

    fn holding(&mut self, name: &'static str, value: &(impl Serialize + ?Sized)) -> Result<()> {
        let mut parts = self.open(name)?;
        parts.field("", value)?;
        parts.close()
    }
}

/// A value that holds others, while they are being written.
struct PartsWriter<'s, 'a, D, E, F> {
    serializer: &'s mut Serializer<'a, D, E, F>,
    /// The variant's name, or empty if the value is not a variant.
    name: &'static str,
    start: usize,
    count: usize,
    /// The digest of what came before this value.
    before: Digest,
    /// The digest of a collection's elements so far.
    elements: Digest,
}

impl<D: Dialect, E: Encoder<D>, F: Framing> PartsWriter<'_, '_, D, E, F> {
    fn field(&mut self, name: &'static str, value: &(impl Serialize + ?Sized)) -> Result<()> {
        value
            .serialize(&mut *self.serializer)
            .map_err(|error| error.in_field(name).in_field(self.name))
    }

    fn element(&mut self, value: &(impl Serialize + ?Sized)) -> Result<()> {
        value
            .serialize(&mut *self.serializer)
            .map_err(|error| error.in_element(self.count).in_field(self.name))
    }

    fn last_of_element(&mut self, value: &(impl Serialize + ?Sized)) -> Result<()> {
        self.element(value).inspect(|()| self.count += 1)
    }

    fn last_of_member(&mut self, value: &(impl Serialize + ?Sized)) -> Result<()> {
        self.last_of_element(value)?;
        self.elements.gather(mem::take(&mut self.serializer.digest));
        Ok(())
    }

    fn close(self) -> Result<()> {
        let inner = mem::replace(&mut self.serializer.digest, self.before);
        (inner.finish(), self.elements.finish(), self.count).hash(&mut self.serializer.digest);
        self.serializer.out.ascend();
        Ok(())
    }

    /// serde need not know the count in advance, so it is written last and moved to the front.
    fn close_with_count(self) -> Result<()> {
        let end = self.serializer.out.position();
        self.serializer
            .item(&(length(self.count as i128)? as i32))?;
        self.serializer.out.move_to_front(self.start, end);
        self.close()
    }
}

macro_rules! items {
    ($($method:ident($value:ident: $ty:ty) => $item:expr;)*) => {$(
        fn $method(self, $value: $ty) -> Result<()> {
            self.item($item)
        }
    )*};
}

impl<'s, 'a, D: Dialect, E: Encoder<D>, F: Framing> ser::Serializer
    for &'s mut Serializer<'a, D, E, F>
{
    type Ok = ();
    type Error = Error;
    type SerializeSeq = PartsWriter<'s, 'a, D, E, F>;
    type SerializeTuple = Self::SerializeSeq;
    type SerializeTupleStruct = Self::SerializeSeq;
    type SerializeTupleVariant = Self::SerializeSeq;
    type SerializeMap = Self::SerializeSeq;
    type SerializeStruct = Self::SerializeSeq;
    type SerializeStructVariant = Self::SerializeSeq;

    items! {
        serialize_bool(value: bool) => &value;
        serialize_i8(value: i8) => &value;
        serialize_i16(value: i16) => &value;
        serialize_i32(value: i32) => &value;
        serialize_i64(value: i64) => &value;
        serialize_i128(value: i128) => &value;
        serialize_u8(value: u8) => &value;
        serialize_u16(value: u16) => &value;
        serialize_u32(value: u32) => &value;
        serialize_u64(value: u64) => &value;
        serialize_u128(value: u128) => &value;
        serialize_f32(value: f32) => &value.to_bits();
        serialize_f64(value: f64) => &value.to_bits();
        serialize_char(value: char) => &value;
        serialize_str(value: &str) => value;
        serialize_bytes(value: &[u8]) => &BytesRef(value);
        serialize_unit_struct(_name: &'static str) => &();
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    fn serialize_unit(self) -> Result<()> {
        Ok(())
    }

    fn serialize_none(self) -> Result<()> {
        self.item(&0i8)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<()> {
        self.item(&1i8)?;
        self.holding("", value)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        value: &T,
    ) -> Result<()> {
        self.holding("", value)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self::SerializeSeq> {
        self.open("")
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self::SerializeSeq> {
        self.open("")
    }

    fn serialize_tuple(self, _: usize) -> Result<Self::SerializeSeq> {
        self.open("")
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Self::SerializeSeq> {
        self.open("")
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Self::SerializeSeq> {
        self.open("")
    }

    fn serialize_unit_variant(self, _: &'static str, index: u32, _: &'static str) -> Result<()> {
        self.variant(index)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        index: u32,
        name: &'static str,
        value: &T,
    ) -> Result<()> {
        self.variant(index)?;
        self.holding(name, value)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        index: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Self::SerializeSeq> {
        self.variant(index)?;
        self.open(name)
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        index: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Self::SerializeSeq> {
        self.variant(index)?;
        self.open(name)
    }
}

/// Implements one of serde's traits for [`PartsWriter`], with `$close` as its end.
macro_rules! parts {
    ($($trait:ident, $close:ident, { $($methods:tt)* })*) => {$(
        impl<D: Dialect, E: Encoder<D>, F: Framing> ser::$trait for PartsWriter<'_, '_, D, E, F> {
            type Ok = ();
            type Error = Error;

            parts!(@ $($methods)*);

            fn end(self) -> Result<()> {
                self.$close()
            }
        }
    )*};
    (@ named) => {
        fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<()> {
            self.field(name, value)
        }

        fn skip_field(&mut self, name: &'static str) -> Result<()> {
            Err(needs_description("`skip_serializing_if`").in_field(name).in_field(self.name))
        }
    };
    (@ $($method:ident => $own:ident),*) => {$(
        fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
            self.$own(value)
        }
    )*};
}

parts! {
    SerializeSeq, close_with_count, { serialize_element => last_of_member }
    SerializeMap, close_with_count, { serialize_key => element, serialize_value => last_of_member }
    SerializeTuple, close, { serialize_element => last_of_element }
    SerializeTupleStruct, close, { serialize_field => last_of_element }
    SerializeTupleVariant, close, { serialize_field => last_of_element }
    SerializeStruct, close, { named }
    SerializeStructVariant, close, { named }
}
