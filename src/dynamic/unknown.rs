//! Unknown fields and variants as dynamic values: a record of their bytes, the coding and mode that
//! those are in and, for a variant, its number.

use alloc::format;
use alloc::string::String;

use bytes::Bytes;

use super::value::{Entry, Value};
use crate::error::{Error, ErrorKind, Result};
use crate::traits::pack::Encoder;
use crate::traits::unpack::Decoder;
use crate::wire::allocate::Allocate;
use crate::wire::coding::Dialect;
use crate::wire::coding::name_of;
use crate::wire::mode::StaticMode;

fn wire<D: Dialect, M: StaticMode>() -> String {
    format!("{} {}", name_of::<D, M>(), M::MODE)
}

/// Takes all the bytes that remain.
pub(super) fn take<'de, D: Dialect, R: Decoder<'de, D>>(
    input: &mut R,
    discriminant: Option<i128>,
) -> Result<Value> {
    let (fields, mut entries) = (input.take(input.rest().len())?, input.new_vec(3)?);
    let mut add = |name: &'static str, value: Value| {
        entries.push(Entry {
            name: name.into(),
            node: value.into(),
        });
    };
    if let Some(number) = discriminant {
        add("discriminant", Value::Int(number));
    }
    add("wire", Value::Text(wire::<D, R::Mode>().into()));
    add("fields", Value::Bytes(input.share(fields)?));
    Ok(Value::Record(entries))
}

/// Returns the bytes of what [`take`] made, if they can go into `out` as they are.
pub(super) fn fields<'v, D: Dialect, E: Encoder<D>>(
    _out: &E,
    given: &'v Value,
) -> Result<&'v Bytes> {
    let part = |name| given.field(name).map(|node| &node.value);
    let (Some(Value::Text(read_as)), Some(Value::Bytes(fields))) = (part("wire"), part("fields"))
    else {
        return Err(Error::invalid(
            "expected a record of the text `wire` and the bytes `fields`",
        ));
    };
    if read_as.as_bytes() != wire::<D, E::Mode>().as_bytes() {
        return Err(ErrorKind::ModeMismatch.into());
    }
    Ok(fields)
}
