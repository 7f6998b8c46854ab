//! A serde `Deserializer` over a `Decoder`, which applies the limits.

use core::any::type_name;
use core::marker::PhantomData;
use core::mem;

use serde::de::{self, DeserializeSeed, IntoDeserializer, Visitor};

use super::needs_description;
use crate::error::unknown_variant;
use crate::error::{Error, Result, count_mismatch};
use crate::impls::BytesRef;
use crate::traits::unpack::{Decoder, Unpack, unpack_value};
use crate::types::Exact;
use crate::wire::allocate::Allocate;
use crate::wire::coding::Dialect;
use crate::wire::framing::Framing;
use crate::wire::int::length;
use crate::wire::stack::{self, Need, is_large};

pub(super) fn read<'de, T: de::Deserialize<'de>, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
    framing: impl Framing,
) -> Result<T> {
    T::deserialize(&mut Deserializer {
        input,
        framing,
        place: size_of::<T>(),
        dialect: PhantomData,
    })
}

struct Deserializer<'a, D, R, F> {
    input: &'a mut R,
    framing: F,
    /// The size of the place that the next value goes to.
    place: usize,
    dialect: PhantomData<D>,
}

/// serde's visitors copy a value about as often as this many rules do.
const VISITOR_RULES: usize = 3;

/// How the parts of a value are named in the path of an error, and what they cost.
#[derive(Clone, Copy)]
enum Kind {
    Fields(&'static [&'static str]),
    Tuple,
    /// A sequence or a map, whose elements go to the heap. It starts with room for this many.
    Collection(usize),
}

impl Kind {
    /// serde does not say how a collection stores its elements. A B-tree starts with a whole node,
    /// and any other with at most four places.
    fn of_collection<T>() -> Self {
        let is_tree = type_name::<T>().starts_with("alloc::collections::btree");
        Self::Collection(if is_tree { 12 } else { 4 })
    }

    /// How many more places the element at `index` may take. A hash table that is growing has the
    /// most, with three and a half for each element.
    fn places_for(self, index: usize) -> usize {
        let Self::Collection(least) = self else {
            return 0;
        };
        let places = |len: usize| {
            if len == 0 {
                0
            } else {
                least.max(3 * len + len / 2)
            }
        };
        // Past the first node the steps repeat, and a small index cannot overflow.
        let index = index.min(least + index % 2);
        places(index + 1) - places(index)
    }
}

impl<'a, 'de, D: Dialect, R: Decoder<'de, D>, F: Framing> Deserializer<'a, D, R, F> {
    /// Prepares for a visitor to make a `T`. serde does not show boxes, but a value that is larger
    /// than its place has to be in one.
    fn make_room<T>(&mut self) -> Result<()> {
        if size_of::<T>() > mem::replace(&mut self.place, size_of::<T>()) {
            self.input.charge_heap(size_of::<T>())?;
        }
        Ok(())
    }

    /// Runs a visitor that makes a `T` out of other values.
    fn build<T>(&mut self, visit: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.make_room::<T>()?;
        if const { !is_large::<T>() } {
            return visit(self);
        }
        let before = stack::claim(self.input, Need::of_field::<T>(VISITOR_RULES))?;
        let built = stack::in_own_frame(self, visit);
        self.input.source_mut().stack = before;
        built
    }

    fn seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value> {
        self.place = size_of::<T::Value>();
        seed.deserialize(self)
    }

    fn item<T: Unpack<'de, D>>(&mut self) -> Result<T> {
        unpack_value(self.input, self.framing)
    }

    /// Reads a borrowed item, and counts its length against the heap limit, since the visitor is
    /// likely to copy it.
    fn copied<T: Unpack<'de, D>>(&mut self, len: impl FnOnce(&T) -> usize) -> Result<T> {
        let item = self.item()?;
        self.input.charge_heap(len(&item)).map(|()| item)
    }

    /// serde does not show boxes, so every value that holds others counts as a level.
    fn deeper<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let at = self.input.offset();
        self.input.descend()?;
        let mut built = self.build(read);
        match &mut built {
            Ok(_) => self.input.ascend(),
            Err(error) => *error = error.clone().at(at),
        }
        built
    }

    fn parts<T>(
        &mut self,
        count: usize,
        kind: Kind,
        visit: impl FnOnce(&mut PartsReader<'_, 'a, D, R, F>) -> Result<T>,
    ) -> Result<T> {
        self.deeper(|deserializer| {
            let parts = &mut PartsReader {
                deserializer,
                count,
                index: 0,
                kind,
            };
            let value = visit(parts)?;
            // A struct's list of field names includes aliases, so it may read fewer than `count`
            // fields.
            match kind {
                Kind::Tuple | Kind::Collection(_) if parts.index < count => {
                    Err(count_mismatch(parts.index, count))
                }
                _ => Ok(value),
            }
        })
    }

    fn count(&mut self) -> Result<usize> {
        let at = self.input.offset();
        let count = length(self.item::<i32>()?.into()).map_err(|error| error.at(at))?;
        self.input.admit(count, 0).map(|()| count)
    }
}

macro_rules! items {
    ($($method:ident => $visit:ident,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            self.make_room::<V::Value>()?;
            visitor.$visit(self.item()?)
        }
    )*};
}

impl<'de, D: Dialect, R: Decoder<'de, D>, F: Framing> de::Deserializer<'de>
    for &mut Deserializer<'_, D, R, F>
{
    type Error = Error;

    items! {
        deserialize_bool => visit_bool,
        deserialize_i8 => visit_i8,
        deserialize_i16 => visit_i16,
        deserialize_i32 => visit_i32,
        deserialize_i64 => visit_i64,
        deserialize_i128 => visit_i128,
        deserialize_u8 => visit_u8,
        deserialize_u16 => visit_u16,
        deserialize_u32 => visit_u32,
        deserialize_u64 => visit_u64,
        deserialize_u128 => visit_u128,
        deserialize_char => visit_char,
        deserialize_string => visit_string,
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
        Err(needs_description(
            "a type that is untagged, internally tagged or of any shape",
        ))
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
        Err(needs_description(
            "a type that reads the names of its fields, as under `flatten`,",
        ))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
        Err(needs_description("passing over a value"))
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.make_room::<V::Value>()?;
        visitor.visit_f32(self.item::<Exact<f32>>()?.0)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.make_room::<V::Value>()?;
        visitor.visit_f64(self.item::<Exact<f64>>()?.0)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.make_room::<V::Value>()?;
        visitor.visit_borrowed_str(self.copied(|text: &&str| text.len())?)
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.make_room::<V::Value>()?;
        visitor.visit_borrowed_bytes(self.copied(|bytes: &BytesRef<'de>| bytes.len())?.0)
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.make_room::<V::Value>()?;
        let BytesRef(bytes) = self.item()?;
        visitor.visit_byte_buf(self.input.copy(bytes)?)
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.make_room::<V::Value>()?;
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value> {
        self.make_room::<V::Value>()?;
        visitor.visit_unit()
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.make_room::<V::Value>()?;
        match self.item::<i8>()? {
            0 => visitor.visit_none(),
            _ => self.deeper(|deserializer| visitor.visit_some(deserializer)),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value> {
        self.deeper(|deserializer| visitor.visit_newtype_struct(deserializer))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let count = self.count()?;
        self.parts(count, Kind::of_collection::<V::Value>(), |parts| {
            visitor.visit_seq(parts)
        })
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let count = self.count()?;
        self.parts(count, Kind::of_collection::<V::Value>(), |parts| {
            visitor.visit_map(parts)
        })
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value> {
        self.parts(len, Kind::Tuple, |parts| visitor.visit_seq(parts))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_tuple(len, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        self.parts(fields.len(), Kind::Fields(fields), |parts| {
            visitor.visit_seq(parts)
        })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let at = self.input.offset();
        let number = self.item::<i32>()?;
        let unknown = move || unknown_variant(name, number.into(), at);
        self.build(|deserializer| {
            visitor.visit_enum(VariantReader {
                deserializer,
                number,
                unknown,
            })
        })
    }
}

/// The parts of a value that holds others. It gives no size hint, so that nothing is allocated for
/// elements that are not there.
struct PartsReader<'s, 'a, D, R, F> {
    deserializer: &'s mut Deserializer<'a, D, R, F>,
    count: usize,
    index: usize,
    kind: Kind,
}

impl<'de, D: Dialect, R: Decoder<'de, D>, F: Framing> PartsReader<'_, '_, D, R, F> {
    fn read<T: DeserializeSeed<'de>>(&mut self, seed: T, index: usize) -> Result<T::Value> {
        let at = self.deserializer.input.offset();
        let heap = size_of::<T::Value>().saturating_mul(self.kind.places_for(index));
        self.deserializer.input.charge_heap(heap)?;
        self.deserializer
            .seed(seed)
            .map_err(|error| match self.kind {
                Kind::Fields(names) => error.at(at).in_field(names[index]),
                _ => error.at(at).in_element(index),
            })
    }

    fn next<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        if self.index == self.count {
            return Ok(None);
        }
        self.index += 1;
        self.read(seed, self.index - 1).map(Some)
    }
}

impl<'de, D: Dialect, R: Decoder<'de, D>, F: Framing> de::SeqAccess<'de>
    for PartsReader<'_, '_, D, R, F>
{
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        self.next(seed)
    }
}

impl<'de, D: Dialect, R: Decoder<'de, D>, F: Framing> de::MapAccess<'de>
    for PartsReader<'_, '_, D, R, F>
{
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        self.next(seed)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value> {
        self.read(seed, self.index.saturating_sub(1))
    }
}

/// A variant whose number has been read.
struct VariantReader<'s, 'a, D, R, F, U> {
    deserializer: &'s mut Deserializer<'a, D, R, F>,
    number: i32,
    /// Makes the error for a number that the enum does not have.
    unknown: U,
}

impl<'s, 'a, 'de, D: Dialect, R: Decoder<'de, D>, F: Framing, U: Fn() -> Error> de::EnumAccess<'de>
    for VariantReader<'s, 'a, D, R, F, U>
{
    type Error = Error;
    type Variant = &'s mut Deserializer<'a, D, R, F>;

    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Result<(V::Value, Self::Variant)> {
        let index = u32::try_from(self.number).map_err(|_| (self.unknown)())?;
        let variant = seed
            .deserialize(index.into_deserializer())
            .map_err(|_: Error| (self.unknown)())?;
        Ok((variant, self.deserializer))
    }
}

impl<'de, D: Dialect, R: Decoder<'de, D>, F: Framing> de::VariantAccess<'de>
    for &mut Deserializer<'_, D, R, F>
{
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value> {
        self.place = size_of::<T::Value>();
        self.deeper(|deserializer| seed.deserialize(deserializer))
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value> {
        de::Deserializer::deserialize_tuple(self, len, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        de::Deserializer::deserialize_struct(self, "", fields, visitor)
    }
}
