//! Writes a dynamic value by following a schema.

mod given;
mod leaf;

use alloc::vec::Vec;

use self::given::{Items, entries, expected, find, missing};
#[cfg(feature = "schema")]
pub(super) use self::leaf::{double, single};
use super::earlier::Earlier;
use super::unknown;
use super::value::{Entry, Value};
use crate::error::{Error, ErrorKind, Result, expect_count};
use crate::private::{listed_discriminant, trailing};
use crate::schema::{Choice, Count, Field, Presence, Schema, Shape, VariantId};
use crate::traits::pack::Encoder;
use crate::traits::watch::{span_since, with_sent};
use crate::wire::blob::Blob;
use crate::wire::coding::Dialect;
use crate::wire::coding::require_variant;
use crate::wire::end::Expectation;
use crate::wire::framing::Frame;
use crate::wire::int::{Integer, length};
use crate::wire::sent::Span;

/// Writes a call if the type has an id, and otherwise one value.
pub(super) fn unit<D: Dialect>(
    out: &mut impl Encoder<D>,
    schema: &Schema,
    given: &Value,
) -> Result<()> {
    match schema.id {
        Some(_) => call(out, schema, given),
        None => value(out, schema, given, Frame::Call),
    }
}

fn deeper<D: Dialect, E: Encoder<D>>(
    out: &mut E,
    write: impl FnOnce(&mut E) -> Result<()>,
) -> Result<()> {
    out.descend()?;
    write(out).inspect(|()| out.ascend())
}

/// Writes a call of any count.
fn call<D: Dialect>(out: &mut impl Encoder<D>, schema: &Schema, list: &Value) -> Result<()> {
    let list = Items::of(list)?;
    out.put_call(schema.id, list.len())?;
    deeper(out, |out| run(out, schema, &list, Frame::Call))
}

/// Writes one value with its framing.
fn value<D: Dialect>(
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
        Shape::Boxed(inner) => deeper(out, |out| contents(out, inner.get(), given, frame)),
        Shape::Alias(field) => value(out, field.schema.get(), given, field.frame.unwrap_or(frame)),
        Shape::Record(fields) | Shape::Columns(fields) => record(out, fields, given, frame),
        Shape::Extensible(own, fields) => {
            Blob::byte_object::<D>().enclose(out, own.unwrap_or(frame), |out| {
                record(out, fields, given, frame)
            })
        }
        Shape::Enum(choice) => variant(out, schema, choice, given, frame),
        _ => {
            leaf::open(out, schema);
            leaf::put(out, schema, given)
        }
    }
}

/// Writes a run, without its header.
fn run<D: Dialect>(
    out: &mut impl Encoder<D>,
    schema: &Schema,
    list: &Items<'_>,
    frame: Frame,
) -> Result<()> {
    let frame = schema.inner_frame(frame);
    match schema.shape {
        Shape::Boxed(inner) => deeper(out, |out| run(out, inner.get(), list, frame)),
        Shape::Alias(field) => {
            framed_run(out, field.schema.get(), list, field.frame.unwrap_or(frame))
        }
        Shape::Columns(fields) => fields.iter().try_for_each(|field| {
            let column = list.column(field, fields)?;
            framed_run(
                out,
                field.schema.get(),
                &column,
                field.frame.unwrap_or(frame),
            )
            .map_err(|error| error.in_field(field.name))
        }),
        Shape::Record(_) | Shape::Extensible(..) | Shape::Enum(_) => {
            list.each(|element| contents(out, schema, element, frame))
        }
        _ => {
            leaf::open(out, schema);
            list.each(|element| leaf::put(out, schema, element))
        }
    }
}

fn framed_run<D: Dialect>(
    out: &mut impl Encoder<D>,
    schema: &Schema,
    list: &Items<'_>,
    frame: Frame,
) -> Result<()> {
    out.put_header(schema.id, list.len(), frame)?;
    run(out, schema, list, frame)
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
        return field(out, only, given, frame, Ok(0));
    }
    let entries = entries(given, fields)?;
    let (mut written, mut has_ended) = (Written::new(frame), false);
    for this in fields {
        let announced = match has_ended {
            true => None,
            false => written
                .announce(out, this)
                .map_err(|error| error.in_field(this.name))?,
        };
        let mut sent = None;
        match (find(entries, this), announced) {
            (Some(given), Some(announced)) => sent = Some((given, announced)),
            (None, Some(_)) if this.defaulted => has_ended = true,
            (None, Some(_)) => return Err(missing(this)),
            (None | Some(Value::Null), None) => {}
            (Some(Value::List(list)), None) if list.is_empty() => {}
            (Some(Value::Bytes(bytes)), None) if bytes.is_empty() => {}
            (Some(_), None) => return Err(Error::from(ErrorKind::WouldDrop).in_field(this.name)),
        }
        written.add(out, this, sent)?;
    }
    Ok(())
}

/// The fields of a record that have been written, or left out.
pub(crate) struct Written<'v> {
    frame: Frame,
    spans: Vec<Span>,
    values: Vec<Option<&'v Value>>,
}

impl<'v> Written<'v> {
    pub(crate) fn new(frame: Frame) -> Self {
        let (spans, values) = (Vec::new(), Vec::new());
        Self {
            frame,
            spans,
            values,
        }
    }

    /// See [`Earlier::announce`].
    pub(crate) fn announce<D: Dialect>(
        &self,
        out: &mut impl Encoder<D>,
        next: &Field,
    ) -> Result<Option<Result<i128>>> {
        let (mode, frame) = (out.mode(), self.frame);
        with_sent(out, &self.spans, |sent| {
            let value = &|index: usize| self.values[index];
            Earlier {
                sent,
                value,
                mode,
                frame,
            }
            .announce(next)
        })
    }

    /// Writes the next field with the count that was announced for it, or leaves it out.
    pub(crate) fn add<D: Dialect>(
        &mut self,
        out: &mut impl Encoder<D>,
        next: &Field,
        sent: Option<(&'v Value, Result<i128>)>,
    ) -> Result<()> {
        let start = out.position();
        self.values.push(sent.as_ref().map(|(given, _)| *given));
        if let Some((given, announced)) = sent {
            field(out, next, given, self.frame, announced)
                .map_err(|error| error.in_field(next.name))?;
        }
        self.spans.push(span_since(out, start));
        Ok(())
    }
}

fn field<D: Dialect>(
    out: &mut impl Encoder<D>,
    field: &Field,
    mut given: &Value,
    frame: Frame,
    announced: Result<i128>,
) -> Result<()> {
    let frame = field.frame.unwrap_or(frame);
    if field.presence.may_be_absent() {
        let is_present = !matches!(given, Value::Null);
        if let Presence::Flag(flag) = field.presence {
            value(out, flag.get(), &Value::Int(is_present.into()), frame)?;
        } else {
            trailing(out, is_present)?;
        }
        if !is_present {
            return Ok(());
        }
        given = given.inside_some().unwrap_or(given);
    }
    match field.envelope {
        Some(blob) => blob.enclose(out, frame, |out| {
            held(out, field, given, Frame::Call, announced)
        }),
        None => held(out, field, given, frame, announced),
    }
}

fn held<D: Dialect>(
    out: &mut impl Encoder<D>,
    field: &Field,
    given: &Value,
    frame: Frame,
    announced: Result<i128>,
) -> Result<()> {
    let schema = field.schema.get();
    let Some((count, one_by_one)) = field.list else {
        return value(out, schema, given, frame);
    };
    if matches!(count, Count::Call) {
        return call(out, schema, given);
    }
    let list = Items::of(given)?;
    match count {
        Count::Fixed(count) => {
            return expect_count(count, list.len())
                .and_then(|()| framed_run(out, schema, &list, frame));
        }
        Count::Own(count) => value(out, count.get(), &Value::Int(list.len().to_i128()), frame)?,
        Count::Field(_) | Count::Computed(_) => expect_count(length(announced?)?, list.len())?,
        Count::Rest => return rest(out, schema, &list, frame),
        Count::Call => {}
    }
    match (list.len(), one_by_one) {
        (0, _) => Ok(()),
        (_, true) => deeper(out, |out| {
            list.each(|element| value(out, schema, element, frame))
        }),
        (_, false) => deeper(out, |out| framed_run(out, schema, &list, frame)),
    }
}

/// Writes the elements of a `count = rest` list.
fn rest<D: Dialect, E: Encoder<D>>(
    out: &mut E,
    schema: &Schema,
    list: &Items<'_>,
    frame: Frame,
) -> Result<()> {
    list.each(|element| {
        let start = out.position();
        deeper(out, |out| value(out, schema, element, frame))?;
        if out.position() == start {
            return Err(ErrorKind::NoBytes.into());
        }
        Ok(())
    })?;
    out.expect(Expectation::End)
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
        let numbers = choice.discriminant.schema.get();
        require_variant::<E::Mode>(numbers.id, number)?;
        value(out, numbers, &Value::Int(number), own)
    };
    if let Some(known) = choice.variants.iter().find(|variant| variant.name == name) {
        match known.id {
            VariantId::Number(number) => put_discriminant(out, number)?,
            VariantId::Text(text) => value(
                out,
                choice.discriminant.schema.get(),
                &Value::Text(text.into()),
                own,
            )?,
            VariantId::Other => {
                let first = known
                    .fields
                    .first()
                    .and_then(|first| node.field(first.name));
                let held = first
                    .map_or(&node.value, |first| &first.value)
                    .as_variant_id();
                let selected = held.and_then(|id| choice.selected_by(id));
                if selected.is_some_and(|selected| selected.id != VariantId::Other) {
                    return Err(listed_discriminant().in_field(known.name));
                }
            }
        }
        let fields = |out: &mut E| {
            record(out, known.fields, &node.value, frame)
                .map_err(|error| error.in_field(known.name))
        };
        return if choice.extensible {
            Blob::byte_object::<D>().enclose(out, own, fields)
        } else {
            fields(out)
        };
    }
    let number = node.field("discriminant").map(|node| &node.value);
    let Some(&Value::Int(number)) = number.filter(|_| choice.unknown == Some(name)) else {
        return Err(Error::invalid(format_args!(
            "{} has no variant {name:?}",
            schema.name
        )));
    };
    if choice.selected_by(VariantId::Number(number)).is_some() {
        return Err(listed_discriminant());
    }
    let fields = unknown::fields(out, &node.value)?;
    put_discriminant(out, number)?;
    out.put_header(Some(Blob::byte_object::<D>().id), 1, own)?;
    Blob::byte_object::<D>().put(out, fields)
}
