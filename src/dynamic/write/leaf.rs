//! Writes the values that hold no others.

use alloc::format;

use byteorder::{BigEndian, ByteOrder};

use super::given::expected;
use crate::dynamic::unknown;
use crate::dynamic::value::Value;
use crate::error::Result;
use crate::raw::decimal::{self, Float};
use crate::schema::{Schema, Shape};
use crate::traits::pack::Encoder;
use crate::wire::coding::Dialect;
use crate::wire::end::Expectation;
use crate::wire::float::{bad_float, put_float};
use crate::wire::int::{Integer, Numeral, out_of_range, with_wire_int};
use crate::wire::settings::put_untyped_size;
use crate::wire::text::{put_nullable_text, put_text};

/// Writes what comes once before a run of leaves.
pub(super) fn open<D: Dialect>(out: &mut impl Encoder<D>, schema: &Schema) {
    match schema.shape {
        Shape::Numeral(numeral) => out.put_mark(numeral),
        Shape::Pointer => out.put_int(1u8),
        _ => {}
    }
}

/// Writes one leaf of an open run.
pub(super) fn put<D: Dialect>(
    out: &mut impl Encoder<D>,
    schema: &Schema,
    given: &Value,
) -> Result<()> {
    match (schema.shape, given) {
        (Shape::FloatBits(numeral), _) => {
            out.put_numeral(numeral, float_bits(numeral.wire.bytes(), given)?.into())
        }
        (Shape::Numeral(numeral), _) => {
            out.put_numeral(numeral, number(numeral, schema.name, given)?)
        }
        (Shape::UntypedSize, _) => {
            let size = number(Numeral::size::<D>(), schema.name, given)?;
            put_untyped_size(out, size as u64)?
        }
        (Shape::Double, _) => put_float(out, double(given)?)?,
        (Shape::Float, _) => put_float(out, single(given)?)?,
        (Shape::Text(_), Value::Null) => put_nullable_text(out, None)?,
        (Shape::Text(_), Value::Text(text)) => put_nullable_text(out, text.as_text_ref().0)?,
        (Shape::Text(_), Value::Bytes(bytes)) => put_text(out, bytes)?,
        (Shape::Text(_), _) => return Err(expected("a string", given)),
        (Shape::Blob(blob), Value::Bytes(bytes)) => blob.put(out, bytes)?,
        (Shape::Delimited { text: true, .. }, Value::Text(text)) => {
            out.cursor().put(&[text.as_bytes(), b"\0"].concat())
        }
        (Shape::Delimited { text: true, .. }, Value::Bytes(bytes)) if !bytes.contains(&0) => {
            out.cursor().put(&[bytes, &b"\0"[..]].concat())
        }
        (Shape::Delimited { .. } | Shape::Serde(_), Value::Bytes(bytes)) => out.cursor().put(bytes),
        (Shape::Tail, Value::Bytes(bytes)) => {
            out.cursor().put(bytes);
            out.expect(Expectation::End)?;
        }
        (Shape::Blob(_) | Shape::Delimited { .. } | Shape::Tail | Shape::Serde(_), _) => {
            return Err(expected("bytes", given));
        }
        (Shape::Unknown, _) => {
            if !matches!(given, Value::Null) {
                let fields = unknown::fields(out, given)?;
                out.cursor().put(fields);
            }
            out.expect(Expectation::End)?;
        }
        (Shape::Null, Value::Null) => out.put_int(0u8),
        (Shape::Pointer, Value::Null) => {}
        (Shape::Null | Shape::Pointer, _) => return Err(expected("null", given)),
        _ => return Err(schema.missing()),
    }
    Ok(())
}

#[inline]
fn number(numeral: Numeral, name: &'static str, given: &Value) -> Result<i128> {
    match (numeral.value, given) {
        (None, &Value::Bool(flag)) => Ok(flag.into()),
        (None, &Value::Int(flag @ (0 | 1))) => Ok(flag),
        (None, _) => Err(expected("a bool", given)),
        (Some(width), &Value::Int(number))
            if with_wire_int!(width, I => I::wrapping_from(number).to_i128()) == number =>
        {
            Ok(number)
        }
        (Some(_), &Value::Int(number)) => Err(out_of_range(number, name)),
        (Some(_), _) => Err(expected("an integer", given)),
    }
}

#[inline]
pub(in crate::dynamic) fn double(given: &Value) -> Result<f64> {
    match given {
        Value::F32(number) => {
            Ok(f64::from(*number).copysign(sign(number.is_sign_negative()).into()))
        }
        Value::F64(number) => Ok(*number),
        Value::Int(number) => Ok(*number as f64),
        Value::Text(text) => parsed(text.as_bytes()),
        _ => Err(expected("a float", given)),
    }
}

#[inline]
pub(in crate::dynamic) fn single(given: &Value) -> Result<f32> {
    match given {
        Value::F32(number) => Ok(*number),
        // By way of a double, these would be rounded twice.
        Value::Int(number) => Ok(*number as f32),
        Value::Text(text) => parsed(text.as_bytes()),
        _ => match double(given)? {
            large if large.is_finite() && (large as f32).is_infinite() => {
                Err(bad_float(format!("{large:e}").as_bytes()))
            }
            number => Ok((number as f32).copysign(sign(number.is_sign_negative()))),
        },
    }
}

/// A cast need not keep the sign of a NaN.
fn sign(is_negative: bool) -> f32 {
    if is_negative { -1.0 } else { 1.0 }
}

fn parsed<T: Float>(text: &[u8]) -> Result<T> {
    let number = str::from_utf8(text).ok().and_then(decimal::parse);
    number.ok_or_else(|| bad_float(text))
}

/// The bits of a float of this many bytes.
#[inline]
fn float_bits(width: usize, given: &Value) -> Result<u64> {
    Ok(match given {
        Value::Bytes(bytes) if bytes.len() == width => BigEndian::read_uint(bytes, width),
        _ if width == 4 => single(given)?.to_bits().into(),
        _ => double(given)?.to_bits(),
    })
}
