//! Reads a dynamic value by following a schema.

mod leaf;
mod list;
mod partial;
mod rows;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::marker::PhantomData;

pub(super) use self::list::Element;
use self::partial::{Outcome, adjust, conclude, keep};
pub(super) use self::rows::{cells, row};
use super::earlier::Earlier;
use super::unknown;
use super::value::{Entry, Fault, Node, Value};
use crate::error::{Error, Result, unknown_name, unknown_variant};
use crate::schema::{Choice, Count, Field, Presence, Schema, Shape, VariantId};
use crate::traits::unpack::Decoder;
use crate::wire::allocate::Allocate;
use crate::wire::blob::Blob;
use crate::wire::coding::Dialect;
use crate::wire::framing::Frame;
use crate::wire::int::length;
use crate::wire::mode::StaticMode;
use crate::wire::sent::{Portion, Sent, Span};

/// What the caller wants from reading.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Value,
    /// A value whose long lists are deferred.
    Skim,
    /// Only whether the bytes are valid. Lists keep just their last element.
    Verdict,
}

pub(super) struct Walk<'a, D, R> {
    input: &'a mut R,
    purpose: Purpose,
    dialect: PhantomData<D>,
}

impl<'a, 'de, D: Dialect, R: Decoder<'de, D>> Walk<'a, D, R> {
    pub(super) fn new(input: &'a mut R, purpose: Purpose) -> Self {
        Self {
            input,
            purpose,
            dialect: PhantomData,
        }
    }

    /// Reads a call if the type has an id, and otherwise one value.
    pub(super) fn unit(&mut self, schema: &'static Schema) -> Outcome {
        match schema.id {
            Some(_) => self.call(schema),
            None => self.value(schema, Frame::Call),
        }
    }

    /// Reads a call of any count.
    fn call(&mut self, schema: &'static Schema) -> Outcome {
        let start = self.input.offset();
        let count = self.input.take_call(&schema.type_name())?;
        let run = self.deeper(|walk| walk.run(schema, count, Frame::Call));
        self.since(start, run)
    }

    /// Reads one value with its framing.
    fn value(&mut self, schema: &'static Schema, frame: Frame) -> Outcome {
        let start = self.input.offset();
        self.input.take_header(&schema.type_name(), 1, frame)?;
        // A short cut for numbers, the commonest values: each function that returns a node copies
        // it.
        if let Shape::Numeral(numeral) = schema.shape {
            let width = self.input.take_mark(numeral)?;
            let value = leaf::number(numeral, self.input.take_numeral(numeral, width)?);
            let range = start..self.input.offset();
            return Ok(Node {
                value,
                schema,
                range,
            });
        }
        let contents = self.contents(schema, frame);
        self.since(start, contents)
    }

    /// Reads one value whose header has been read.
    fn contents(&mut self, schema: &'static Schema, frame: Frame) -> Outcome {
        let frame = schema.inner_frame(frame);
        let read = match schema.shape {
            Shape::Boxed(inner) => return self.deeper(|walk| walk.contents(inner.get(), frame)),
            Shape::Alias(field) => self.value(field.schema.get(), field.frame.unwrap_or(frame)),
            Shape::Record(fields) | Shape::Columns(fields) => self.record(fields, frame),
            Shape::Extensible(own, fields) => {
                self.extensible(own.unwrap_or(frame), |walk| walk.record(fields, frame))
            }
            Shape::Enum(choice) => self.variant(schema, choice, frame),
            Shape::Serde(pass) => leaf::passed(self.input, pass, frame).map_err(Fault::from),
            _ => leaf::open(self.input, schema)
                .and_then(|width| leaf::take(self.input, schema, width))
                .map_err(Fault::from),
        };
        adjust(read, |node| retype(node, schema))
    }

    /// Reads a run whose header has been read.
    fn run(&mut self, schema: &'static Schema, count: usize, frame: Frame) -> Outcome {
        let frame = schema.inner_frame(frame);
        let read = match schema.shape {
            _ if schema.is_byte() => Ok(leaf::byte_run(self.input, count)?),
            Shape::Boxed(inner) => return self.deeper(|walk| walk.run(inner.get(), count, frame)),
            Shape::Alias(field) => {
                self.framed_run(field.schema.get(), count, field.frame.unwrap_or(frame))
            }
            Shape::Columns(fields) => self.columns(fields, count, frame),
            Shape::Record(_) | Shape::Extensible(..) | Shape::Enum(_) | Shape::Serde(_) => {
                self.list(Some(count), Element::Contents(schema, frame))
            }
            _ => {
                let width = leaf::open(self.input, schema)?;
                self.list(Some(count), Element::Leaf(schema, width))
            }
        };
        adjust(read, |list| {
            list.schema = schema;
            match &mut list.value {
                Value::List(elements) => elements
                    .iter_mut()
                    .for_each(|element| retype(element, schema)),
                Value::Deferred(list) if !schema.name.is_empty() => list.named = Some(schema),
                _ => {}
            }
        })
    }

    fn sent<'s>(&self, spans: &'s [Span]) -> Sent<'s>
    where
        'de: 's,
    {
        let source = self.input.source();
        Sent {
            bytes: source.whole,
            spans,
            portion: Portion::Alone,
            settings: source.settings,
            is_v3: R::Mode::IS_V3,
        }
    }

    fn span_since(&self, start: &[u8]) -> Span {
        Span::new(
            self.input.source().offset_of(start),
            self.input.offset(),
            !self.input.rest().is_empty(),
        )
    }

    fn framed_run(&mut self, schema: &'static Schema, count: usize, frame: Frame) -> Outcome {
        self.input.take_header(&schema.type_name(), count, frame)?;
        self.run(schema, count, frame)
    }

    fn record(&mut self, fields: &'static [Field], frame: Frame) -> Outcome {
        if let [
            only @ Field {
                name: "",
                defaulted: false,
                ..
            },
        ] = fields
        {
            return self.field(only, frame, Ok(0));
        }
        let (mut entries, mut spans) = (self.input.new_vec(fields.len())?, Vec::new());
        let (has_rules, purpose) = (fields.iter().any(Field::has_rule), self.purpose);
        if has_rules && purpose == Purpose::Verdict {
            // A rule may ask for the length of a list.
            self.purpose = Purpose::Skim;
        }
        let outcome = fields.iter().try_for_each(|field| {
            let (start, at) = (self.input.rest(), self.input.offset());
            let named = |error: Error| error.at(at).in_field(field.name);
            if !(field.defaulted && start.is_empty())
                && let Some(announced) = self
                    .announce(field, (&entries, fields), &spans, frame)
                    .map_err(named)?
            {
                let (name, read) = (field.name.into(), self.field(field, frame, announced));
                keep(read, |node| entries.push(Entry { name, node })).map_err(named)?;
            }
            spans.extend(has_rules.then(|| self.span_since(start)));
            Ok(())
        });
        self.purpose = purpose;
        conclude(Value::of_fields(entries), outcome)
    }

    /// See [`Earlier::announce`]. `entries` are what has been read of the record's `fields`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn announce(
        &self,
        field: &Field,
        (entries, fields): (&[Entry], &[Field]),
        spans: &[Span],
        frame: Frame,
    ) -> Result<Option<Result<i128>>> {
        if field.condition.is_none() && field.list.is_none() {
            return Ok(Some(Ok(0)));
        }
        let value = &|index: usize| {
            let entry = entries
                .iter()
                .find(|entry| entry.name == fields[index].name)?;
            Some(&entry.node.value)
        };
        let (sent, mode) = (self.sent(spans), self.input.mode());
        Earlier {
            sent,
            value,
            mode,
            frame,
        }
        .announce(field)
    }

    pub(super) fn field(
        &mut self,
        field: &Field,
        frame: Frame,
        announced: Result<i128>,
    ) -> Outcome {
        let (start, frame) = (self.input.offset(), field.frame.unwrap_or(frame));
        if !field.presence.may_be_absent() && field.envelope.is_none() && field.list.is_none() {
            return self.value(field.schema.get(), frame);
        }
        let is_present = match field.presence {
            Presence::Always | Presence::Reserved(_) | Presence::Conditional => true,
            Presence::Flag(flag) => self.number(flag.get(), frame)? != 0,
            Presence::Trailing => !self.input.remaining().is_empty(),
        };
        let mut read = match field.envelope {
            _ if !is_present => Ok(Value::Null.into()),
            None => self.held(field, frame, announced),
            Some(blob) => self.enclosed(blob, frame, |walk| {
                let node = walk.held(field, Frame::Call, announced)?;
                Ok(walk.input.finish().map(|()| node)?)
            }),
        };
        if is_present && field.presence.may_be_absent() {
            read = read.and_then(|node| self.as_present(node));
        }
        self.since(start, read)
    }

    fn as_present(&mut self, node: Node) -> Outcome {
        let looks_absent = matches!(node.value, Value::Null) || node.value.inside_some().is_some();
        if looks_absent {
            self.named("some", Ok(node))
        } else {
            Ok(node)
        }
    }

    fn held(&mut self, field: &Field, frame: Frame, announced: Result<i128>) -> Outcome {
        let schema = field.schema.get();
        let Some((count, each)) = field.list else {
            return self.value(schema, frame);
        };
        let at = self.input.offset();
        let count = match count {
            Count::Call => return self.call(schema),
            Count::Fixed(count) => return self.framed_run(schema, count, frame),
            Count::Rest => None,
            Count::Own(count) => Some(self.number(count.get(), frame)?),
            Count::Field(_) | Count::Computed(_) => Some(announced?),
        };
        let list = match count
            .map(length)
            .transpose()
            .map_err(|error| error.at(at))?
        {
            Some(0) if schema.is_byte() && !each => Ok(leaf::byte_run(self.input, 0)?),
            Some(0) => Ok(Value::List(Vec::new()).into()),
            Some(count) if !each => self.deeper(|walk| walk.framed_run(schema, count, frame)),
            count => self.deeper(|walk| walk.list(count, Element::Framed(schema, frame))),
        };
        adjust(list, |list| list.schema = schema)
    }

    /// Reads a count or a flag.
    fn number(&mut self, schema: &'static Schema, frame: Frame) -> Result<i128> {
        let number = self.value(schema, frame)?.value.number();
        number.ok_or_else(|| schema.missing())
    }

    fn variant(
        &mut self,
        schema: &'static Schema,
        choice: &'static Choice,
        frame: Frame,
    ) -> Outcome {
        let (before, at) = (self.input.rest(), self.input.offset());
        let own = choice.discriminant.frame.unwrap_or(frame);
        let discriminant = self
            .value(choice.discriminant.schema.get(), own)
            .map_err(Error::from)?
            .value;
        let id = discriminant
            .as_variant_id()
            .ok_or_else(|| schema.missing())?;
        let known = choice.selected_by(id);
        if known.is_some_and(|known| known.id == VariantId::Other) {
            self.input.seek(before);
        }
        let start = self.input.offset();
        let (name, read) = match (known, choice.unknown, id) {
            (Some(known), ..) if choice.extensible => (
                known.name,
                self.extensible(own, |walk| walk.record(known.fields, frame)),
            ),
            (Some(known), ..) => (known.name, self.record(known.fields, frame)),
            (None, Some(name), _) => (
                name,
                self.extensible(own, |walk| {
                    Ok(unknown::take(walk.input, discriminant.number())?.into())
                }),
            ),
            (None, None, VariantId::Text(text)) => {
                return Err(unknown_name(schema.name, text, at).into());
            }
            (None, None, _) => {
                let number = discriminant.number().unwrap_or_default();
                return Err(unknown_variant(schema.name, number, at).into());
            }
        };
        let read = self.since(start, read);
        self.named(name, read).map_err(|fault| Fault {
            error: fault.error.in_field(name),
            ..fault
        })
    }

    fn named(&mut self, name: &'static str, read: Outcome) -> Outcome {
        self.input.charge_heap(size_of::<Entry>())?;
        adjust(read, |node| {
            let inner = core::mem::replace(
                node,
                Node {
                    range: node.range(),
                    ..Value::Null.into()
                },
            );
            node.value = Value::Variant(Box::new(Entry {
                name: name.into(),
                node: inner,
            }));
        })
    }

    fn extensible(&mut self, frame: Frame, read: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        self.enclosed(Blob::byte_object::<D>(), frame, read)
    }

    fn enclosed(
        &mut self,
        blob: Blob,
        frame: Frame,
        read: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        let after = blob.enter(self.input, frame)?;
        let read = read(self);
        self.input.seek(after);
        read.map_err(|fault| Fault {
            error: fault.error.inside_whole_blob(),
            ..fault
        })
    }

    fn deeper(&mut self, read: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        self.input.descend()?;
        let read = read(self);
        self.input.ascend();
        read
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn since(&self, start: usize, read: Outcome) -> Outcome {
        adjust(read, |node| node.range = start..self.input.offset())
    }
}

/// Makes `schema` the node's type, if it has a name. A list keeps the type of its elements.
pub(super) fn retype(node: &mut Node, schema: &'static Schema) {
    if !schema.name.is_empty() && !matches!(node.value, Value::List(_) | Value::Deferred(_)) {
        node.schema = schema;
    }
}
