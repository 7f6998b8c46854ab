//! Writes a dynamic value by following a schema.

use alloc::borrow::Cow;
use alloc::format;
use alloc::vec::Vec;

use super::value::{Entry, Node, Value, count_in};
use crate::codec::blob::{enclose, put_blob};
use crate::codec::list::put_call;
use crate::codec::pack::{Encoder, expect_count};
use crate::codec::schema::{Choice, Count, Field, Presence, Schema, Sent, Shape};
use crate::error::{Error, ErrorKind, Result};
use crate::raw::decimal;
use crate::raw::sink::Sink;
use crate::rust::numbers::widen;
use crate::wire::blob::Blob;
use crate::wire::dialect::Dialect;
use crate::wire::framing::Frame;
use crate::wire::int::{Integer, Numeral, length, out_of_range, with_wire_int};

/// A whole pack call, of any count.
pub(super) fn call<D: Dialect>(
    out: &mut impl Encoder<D>,
    schema: &Schema,
    list: &Value,
) -> Result<()> {
    let list = elements(list)?;
    put_call(out, schema.id, list.len())?;
    out.deeper(|out| run(out, schema, &values(&list), Frame::Call))
}

/// One value with its framing.
pub(super) fn value<D: Dialect>(
    out: &mut impl Encoder<D>,
    schema: &Schema,
    value: &Value,
    frame: Frame,
) -> Result<()> {
    out.put_header(schema.id, 1, frame)?;
    contents(out, schema, value, frame)
}

fn contents<D: Dialect>(
    out: &mut impl Encoder<D>,
    schema: &Schema,
    given: &Value,
    frame: Frame,
) -> Result<()> {
    let frame = schema.inner_frame(frame);
    match schema.shape {
        Shape::Boxed(inner) => out.deeper(|out| contents(out, inner(), given, frame)),
        Shape::Alias(field) => value(out, (field.schema)(), given, field.frame.unwrap_or(frame)),
        Shape::Record(fields) | Shape::Columns(fields) => record(out, fields, given, frame),
        Shape::Extensible(own, fields) => {
            enclose(out, Blob::byte_object::<D>(), own.unwrap_or(frame), |out| {
                record(out, fields, given, frame)
            })
        }
        Shape::Enum(choice) => variant(out, schema, choice, given, frame),
        _ => {
            open(out, schema);
            leaf(out, schema, given)
        }
    }
}

/// Writes what stands once in front of a run of leaves.
fn open<D: Dialect>(out: &mut impl Encoder<D>, schema: &Schema) {
    match schema.shape {
        Shape::Numeral(numeral) => out.put_mark(numeral),
        Shape::Pointer => out.put_int(1u8),
        _ => {}
    }
}

fn leaf<D: Dialect>(out: &mut impl Encoder<D>, schema: &Schema, given: &Value) -> Result<()> {
    match (schema.shape, given) {
        (Shape::Numeral(numeral), _) => {
            out.put_numeral(numeral, number(numeral, schema.name, given)?)
        }
        (Shape::Double, _) => out.put_float(float(given)?)?,
        (Shape::Float, _) => out.put_float(single(float(given)?)?)?,
        (Shape::Text, Value::Null) => out.put_text(None)?,
        (Shape::Text, Value::Text(text)) => out.put_text(text.as_text_ref().0)?,
        (Shape::Text, Value::Bytes(bytes)) => out.put_text(Some(bytes))?,
        (Shape::Text, _) => return Err(expected("a string", given)),
        (Shape::Blob(blob), Value::Bytes(bytes)) => put_blob(out, blob, bytes)?,
        (Shape::Delimited { text: true, .. }, Value::Text(text)) => {
            out.sink().put(&[text.as_bytes(), b"\0"].concat())
        }
        (Shape::Delimited { text: true, .. }, Value::Bytes(bytes)) if !bytes.contains(&0) => {
            out.sink().put(&[bytes, &b"\0"[..]].concat())
        }
        (Shape::Delimited { .. }, Value::Bytes(bytes)) => out.sink().put(bytes),
        (Shape::Blob(_) | Shape::Delimited { .. }, _) => return Err(expected("bytes", given)),
        (Shape::Null, Value::Null) => out.put_int(0u8),
        (Shape::Pointer, Value::Null) => {}
        (Shape::Null | Shape::Pointer, _) => return Err(expected("null", given)),
        _ => return Err(schema.missing()),
    }
    Ok(())
}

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

fn float(given: &Value) -> Result<f64> {
    match given {
        Value::Float(number) => Ok(*number),
        Value::Int(number) => Ok(*number as f64),
        Value::Text(text) => decimal::parse(text.as_bytes())
            .ok_or_else(|| ErrorKind::BadFloat(decimal::excerpt(text.as_bytes())).into()),
        _ => Err(expected("a float", given)),
    }
}

/// Rounds to a `float`, which is then printed as a double.
fn single(double: f64) -> Result<f64> {
    if double.is_finite() && (double as f32).is_infinite() {
        return Err(ErrorKind::BadFloat(format!("{double:e}")).into());
    }
    Ok(widen(double as f32, double.is_sign_negative()))
}

/// A run, without its header.
fn run<D: Dialect>(
    out: &mut impl Encoder<D>,
    schema: &Schema,
    list: &[&Value],
    frame: Frame,
) -> Result<()> {
    let frame = schema.inner_frame(frame);
    match schema.shape {
        Shape::Boxed(inner) => out.deeper(|out| run(out, inner(), list, frame)),
        Shape::Alias(field) => {
            framed_run(out, (field.schema)(), list, field.frame.unwrap_or(frame))
        }
        Shape::Columns(fields) => fields.iter().try_for_each(|field| {
            let mut column = Vec::new();
            each(list, |row| {
                cell(row, field, fields).map(|cell| column.push(cell))
            })?;
            framed_run(out, (field.schema)(), &column, field.frame.unwrap_or(frame))
                .map_err(|error| error.in_field(field.name))
        }),
        Shape::Record(_) | Shape::Extensible(..) | Shape::Enum(_) => {
            each(list, |element| contents(out, schema, element, frame))
        }
        _ => {
            open(out, schema);
            each(list, |element| leaf(out, schema, element))
        }
    }
}

fn framed_run<D: Dialect>(
    out: &mut impl Encoder<D>,
    schema: &Schema,
    list: &[&Value],
    frame: Frame,
) -> Result<()> {
    out.put_header(schema.id, list.len(), frame)?;
    run(out, schema, list, frame)
}

fn each<'v>(list: &[&'v Value], mut write: impl FnMut(&'v Value) -> Result<()>) -> Result<()> {
    list.iter()
        .enumerate()
        .try_for_each(|(index, element)| write(element).map_err(|error| error.in_element(index)))
}

fn cell<'v>(row: &'v Value, field: &Field, fields: &[Field]) -> Result<&'v Value> {
    if field.name.is_empty()
        && !row
            .entries()
            .is_some_and(|entries| find(entries, field).is_some())
    {
        return Ok(row);
    }
    find(entries(row, fields)?, field).ok_or_else(|| missing(field))
}

fn record<D: Dialect>(
    out: &mut impl Encoder<D>,
    fields: &[Field],
    given: &Value,
    frame: Frame,
) -> Result<()> {
    if let [
        only @ Field {
            name: "",
            defaulted: false,
            ..
        },
    ] = fields
    {
        return field(out, only, given, frame, (&[], fields));
    }
    let entries = entries(given, fields)?;
    let (mut ranges, mut has_ended) = (Vec::new(), false);
    for this in fields {
        let (start, mode) = (out.sink().position(), out.mode());
        let applies = !has_ended
            && this.applies(
                Sent {
                    bytes: out.sink().written(),
                    fields: &ranges,
                },
                mode,
                frame,
            )?;
        match (find(entries, this), applies) {
            (Some(given), true) => field(out, this, given, frame, (entries, fields))
                .map_err(|error| error.in_field(this.name))?,
            (None, true) if this.defaulted => has_ended = true,
            (None, true) => return Err(missing(this)),
            (None | Some(Value::Null), false) => {}
            (Some(Value::List(list)), false) if list.is_empty() => {}
            (Some(_), false) => return Err(Error::from(ErrorKind::WouldDrop).in_field(this.name)),
        }
        ranges.push(start..out.sink().position());
    }
    Ok(())
}

/// A record's values, and the fields that they are for.
type Siblings<'a> = (&'a [Entry], &'a [Field]);

fn field<D: Dialect>(
    out: &mut impl Encoder<D>,
    field: &Field,
    mut given: &Value,
    frame: Frame,
    siblings: Siblings<'_>,
) -> Result<()> {
    let frame = field.frame.unwrap_or(frame);
    if !matches!(field.presence, Presence::Always) {
        let is_present = !matches!(given, Value::Null);
        if let Presence::Flag(flag) = field.presence {
            value(out, flag(), &Value::Int(is_present.into()), frame)?;
        }
        if !is_present {
            return Ok(());
        }
        given = given.inside_some().unwrap_or(given);
    }
    match field.envelope {
        Some(blob) => enclose(out, blob, frame, |out| {
            held(out, field, given, Frame::Call, siblings)
        }),
        None => held(out, field, given, frame, siblings),
    }
}

fn held<D: Dialect>(
    out: &mut impl Encoder<D>,
    field: &Field,
    given: &Value,
    frame: Frame,
    siblings: Siblings<'_>,
) -> Result<()> {
    let schema = (field.schema)();
    let Some((count, one_by_one)) = field.list else {
        return value(out, schema, given, frame);
    };
    let list = elements(given)?;
    let list = values(&list);
    match count {
        Count::Call => return call(out, schema, given),
        Count::Fixed(count) => {
            return expect_count(count, list.len())
                .and_then(|()| framed_run(out, schema, &list, frame));
        }
        Count::Own(count) => value(out, count(), &Value::Int(list.len().to_i128()), frame)?,
        Count::Field(index) => {
            expect_count(length(count_in(siblings.0, siblings.1, index))?, list.len())?
        }
        Count::Rest => {}
    }
    match (list.is_empty(), one_by_one) {
        (true, _) => Ok(()),
        (false, true) => {
            out.deeper(|out| each(&list, |element| value(out, schema, element, frame)))
        }
        (false, false) => out.deeper(|out| framed_run(out, schema, &list, frame)),
    }
}

fn variant<D: Dialect, E: Encoder<D>>(
    out: &mut E,
    schema: &Schema,
    choice: &Choice,
    given: &Value,
    frame: Frame,
) -> Result<()> {
    let Some([Entry { name, node }]) = given.entries() else {
        return Err(expected("one variant", given));
    };
    let own = choice.discriminant.frame.unwrap_or(frame);
    let put_discriminant = |out: &mut E, number| {
        value(
            out,
            (choice.discriminant.schema)(),
            &Value::Int(number),
            own,
        )
    };
    if let Some(known) = choice.variants.iter().find(|variant| variant.name == name) {
        put_discriminant(out, known.discriminant)?;
        let fields = |out: &mut E| {
            record(out, known.fields, &node.value, frame)
                .map_err(|error| error.in_field(known.name))
        };
        return if choice.extensible {
            enclose(out, Blob::byte_object::<D>(), own, fields)
        } else {
            fields(out)
        };
    }
    let part = |part| {
        node.field(part)
            .filter(|_| choice.unknown == Some(name))
            .map(|node| &node.value)
    };
    let (Some(&Value::Int(number)), Some(Value::Text(wire)), Some(Value::Bytes(fields))) =
        (part("discriminant"), part("wire"), part("fields"))
    else {
        return Err(Error::invalid(format_args!(
            "{} has no variant {name:?}",
            schema.name
        )));
    };
    if *wire != &*format!("{} {}", D::NAME, out.mode()) {
        return Err(ErrorKind::ModeMismatch.into());
    }
    put_discriminant(out, number)?;
    out.put_header(Some(Blob::byte_object::<D>().id), 1, own)?;
    put_blob(out, Blob::byte_object::<D>(), fields)
}

fn elements(list: &Value) -> Result<Cow<'_, [Node]>> {
    match list {
        Value::List(elements) => Ok(elements.into()),
        Value::Bytes(bytes) => Ok(bytes
            .iter()
            .map(|&byte| Value::Int(byte.into()).into())
            .collect()),
        other => Err(expected("a list", other)),
    }
}

fn values(list: &[Node]) -> Vec<&Value> {
    list.iter().map(|node| &node.value).collect()
}

/// The entries of a record, each of which has to be one of `fields`, once.
fn entries<'v>(record: &'v Value, fields: &[Field]) -> Result<&'v [Entry]> {
    let entries = if matches!(record, Value::Null) {
        &[]
    } else {
        record
            .entries()
            .ok_or_else(|| expected("a record", record))?
    };
    for (index, Entry { name, .. }) in entries.iter().enumerate() {
        if !fields.iter().any(|field| field.name == name) {
            return Err(Error::invalid(format_args!("there is no field {name:?}")));
        }
        if entries[..index].iter().any(|earlier| earlier.name == *name) {
            return Err(Error::invalid(format_args!(
                "the field {name:?} is given twice"
            )));
        }
    }
    Ok(entries)
}

fn find<'v>(entries: &'v [Entry], field: &Field) -> Option<&'v Value> {
    entries
        .iter()
        .find(|entry| entry.name == field.name)
        .map(|entry| &entry.node.value)
}

fn missing(field: &Field) -> Error {
    Error::invalid("the field is missing").in_field(field.name)
}

fn expected(what: &str, found: &Value) -> Error {
    Error::invalid(format_args!("expected {what}, found {}", found.kind()))
}
