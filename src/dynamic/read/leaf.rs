//! Reads the values that hold no others.

use crate::dynamic::unknown;
use crate::dynamic::value::{Node, Value};
use crate::error::{ErrorKind, Result};
use crate::schema::{Measure, Pass, Schema, Shape};
use crate::traits::unpack::Decoder;
use crate::types::{Text, TextRef};
use crate::wire::allocate::Allocate;
use crate::wire::coding::Dialect;
use crate::wire::float::take_float;
use crate::wire::framing::Frame;
use crate::wire::int::{Numeral, Width};
use crate::wire::mode::StaticMode;
use crate::wire::settings::take_untyped_size;
use crate::wire::text::take_nullable_text;

/// Reads what comes once before a run of leaves, and returns their width if they are numbers.
pub(super) fn open<'de, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
    schema: &Schema,
) -> Result<Width> {
    match schema.shape {
        Shape::Numeral(numeral) => input.take_mark(numeral),
        Shape::Pointer => input.take_int::<u8>().map(|_| Width::U8),
        _ => Ok(Width::U8),
    }
}

/// Reads one leaf of an open run.
pub(super) fn take<'de, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
    schema: &'static Schema,
    width: Width,
) -> Result<Node> {
    let start = input.offset();
    let value = match schema.shape {
        Shape::Numeral(numeral) => number(numeral, input.take_numeral(numeral, width)?),
        Shape::Float => Value::F32(take_float(input)?),
        Shape::Double => Value::F64(take_float(input)?),
        Shape::FloatBits(Numeral {
            wire: Width::U32, ..
        }) => Value::F32(f32::from_bits(input.take_int()?)),
        Shape::FloatBits(_) => Value::F64(f64::from_bits(input.take_int()?)),
        Shape::Text(characters) => match take_nullable_text(input)? {
            None if characters.may_be_null => Value::Null,
            line => {
                let fits = TextRef(line).fits(characters.max_len);
                fits.map_err(|error| error.at(start))?;
                let line = line.unwrap_or_default();
                if characters.is_utf8 && str::from_utf8(line).is_err() {
                    return Err(ErrorKind::NotUtf8.at(start));
                }
                text(input, line)?
            }
        },
        Shape::Blob(blob) => blob.take(input).and_then(|taken| bytes(input, taken))?,
        Shape::Null => input.take_int::<u8>().map(|_| Value::Null)?,
        Shape::Pointer => Value::Null,
        Shape::UntypedSize => Value::Int(take_untyped_size(input)?.into()),
        Shape::Unknown if input.rest().is_empty() => Value::Null,
        Shape::Unknown => unknown::take(input, None)?,
        Shape::Tail => input
            .take(input.rest().len())
            .and_then(|taken| bytes(input, taken))?,
        Shape::Delimited {
            measure: Measure(measure),
            text: is_text,
        } => match measure(input.source(), input.rest())
            .map_err(|error| error.at(start))
            .and_then(|len| input.take(len))?
        {
            [line @ .., 0] if is_text && !line.contains(&0) => text(input, line)?,
            taken => bytes(input, taken)?,
        },
        _ => return Err(schema.missing().at(start)),
    };
    Ok(Node {
        value,
        schema,
        range: start..input.offset(),
    })
}

#[inline(always)]
pub(super) fn number(numeral: Numeral, number: i128) -> Value {
    match numeral.value {
        Some(_) => Value::Int(number),
        None => Value::Bool(number != 0),
    }
}

/// Skips a `serde` field, which has no schema, and returns its bytes.
pub(super) fn passed<'de, D: Dialect, R: Decoder<'de, D>>(
    input: &mut R,
    Pass(pass): Pass,
    frame: Frame,
) -> Result<Node> {
    let (start, mode) = (input.rest(), input.mode());
    input.source_mut().rest = start;
    pass(input.source_mut(), R::Mode::IS_V3, mode, frame)?;
    input.seek(input.source().rest);
    bytes(input, input.since(start)).map(Node::from)
}

/// Reads a run of `byte` as one value.
pub(super) fn byte_run<'de, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
    count: usize,
) -> Result<Node> {
    let start = input.offset();
    input.admit(count, 1)?;
    let taken = input.take(count)?;
    Ok(Node {
        range: start..input.offset(),
        ..bytes(input, taken)?.into()
    })
}

pub(super) fn text<'de, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
    line: &[u8],
) -> Result<Value> {
    input
        .allocate(line.len(), || Text::try_from_bytes(line))
        .map(Value::Text)
}

pub(super) fn bytes<'de, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
    taken: &'de [u8],
) -> Result<Value> {
    input.share(taken).map(Value::Bytes)
}
