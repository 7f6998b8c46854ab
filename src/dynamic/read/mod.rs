//! Reads a dynamic value by following a schema.

mod leaf;
mod partial;
mod rows;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ops::Range;

use self::partial::{Read, adjust, conclude, keep};
use self::rows::Rows;
use super::value::{Entry, Fault, Node, Value, count_in};
use crate::codec::blob::take_blob_length;
use crate::codec::list::take_call;
use crate::codec::schema::{Choice, Count, Field, Presence, Schema, Sent, Shape};
use crate::codec::unpack::{Decoder, reserve};
use crate::error::{Error, Result};
use crate::rules::fields::unknown_variant;
use crate::wire::blob::Blob;
use crate::wire::dialect::Dialect;
use crate::wire::framing::Frame;
use crate::wire::int::length;

pub(super) struct Walk<'a, D, R>(&'a mut R, PhantomData<D>);

impl<'a, 'de, D: Dialect, R: Decoder<'de, D>> Walk<'a, D, R> {
    pub(super) fn new(input: &'a mut R) -> Self {
        Self(input, PhantomData)
    }

    /// A whole pack call, of any count.
    pub(super) fn call(&mut self, schema: &'static Schema) -> Read {
        let start = self.0.offset();
        let count = take_call(self.0, schema.id, schema.name)?;
        let run = self.deeper(|walk| walk.run(schema, count, Frame::Call));
        self.since(start, run)
    }

    /// One value with its framing.
    pub(super) fn value(&mut self, schema: &'static Schema, frame: Frame) -> Read {
        let start = self.0.offset();
        self.0.take_header(schema.id, schema.name, 1, frame)?;
        let contents = self.contents(schema, frame);
        self.since(start, contents)
    }

    /// One value whose header has been read.
    fn contents(&mut self, schema: &'static Schema, frame: Frame) -> Read {
        let frame = schema.inner_frame(frame);
        let read = match schema.shape {
            Shape::Boxed(inner) => return self.deeper(|walk| walk.contents(inner(), frame)),
            Shape::Alias(field) => self.value((field.schema)(), field.frame.unwrap_or(frame)),
            Shape::Record(fields) | Shape::Columns(fields) => self.record(fields, frame),
            Shape::Extensible(own, fields) => {
                self.extensible(own.unwrap_or(frame), |walk| walk.record(fields, frame))
            }
            Shape::Enum(choice) => self.variant(schema, choice, frame),
            _ => leaf::open(self.0, schema)
                .and_then(|width| leaf::take(self.0, schema, width))
                .map_err(Fault::from),
        };
        adjust(read, |node| retype(node, schema))
    }

    /// A run whose header has been read.
    fn run(&mut self, schema: &'static Schema, count: usize, frame: Frame) -> Read {
        let frame = schema.inner_frame(frame);
        let read = match schema.shape {
            Shape::Numeral(_) if schema.is_byte() => Ok(leaf::byte_run(self.0, count)?),
            Shape::Boxed(inner) => return self.deeper(|walk| walk.run(inner(), count, frame)),
            Shape::Alias(field) => {
                self.framed_run((field.schema)(), count, field.frame.unwrap_or(frame))
            }
            Shape::Columns(fields) => self.columns(fields, count, frame),
            Shape::Record(_) | Shape::Extensible(..) | Shape::Enum(_) => {
                self.list(Some(count), |walk| {
                    let start = walk.0.offset();
                    let contents = walk.contents(schema, frame);
                    walk.since(start, contents)
                })
            }
            _ => {
                let width = leaf::open(self.0, schema)?;
                self.list(Some(count), |walk| Ok(leaf::take(walk.0, schema, width)?))
            }
        };
        adjust(read, |list| {
            list.schema = schema;
            if let Value::List(elements) = &mut list.value {
                elements
                    .iter_mut()
                    .for_each(|element| retype(element, schema));
            }
        })
    }

    fn framed_run(&mut self, schema: &'static Schema, count: usize, frame: Frame) -> Read {
        self.0.take_header(schema.id, schema.name, count, frame)?;
        self.run(schema, count, frame)
    }

    /// `count` elements, or with `None` all up to the end.
    fn list(&mut self, count: Option<usize>, mut read: impl FnMut(&mut Self) -> Read) -> Read {
        let mut elements = Vec::new();
        let mut more = || -> Result<()> {
            // Room is earned by elements that are really there, so that a cut list shows its start.
            while count.map_or(!self.0.remaining().is_empty(), |count| {
                elements.len() < count
            }) {
                let (index, at) = (elements.len(), self.0.offset());
                self.0.source().admit(1, 0)?;
                if index == elements.capacity() {
                    let room = count
                        .map_or(usize::MAX, |count| count - index)
                        .min(index.max(1).max(self.0.remaining().len().min(16)));
                    self.0.source().charge_heap(room * size_of::<Node>())?;
                    elements.reserve_exact(room);
                }
                keep(read(self), |node| elements.push(node))
                    .map_err(|error| error.in_element(index))?;
                if count.is_none() && self.0.offset() == at {
                    return Err(Error::invalid(
                        "an element with no bytes cannot repeat to the end",
                    )
                    .at(at));
                }
            }
            Ok(())
        };
        let outcome = more();
        conclude(Value::List(elements), outcome)
    }

    fn columns(&mut self, fields: &'static [Field], count: usize, frame: Frame) -> Read {
        let mut rows = Rows::new(fields.len());
        let outcome = fields.iter().try_for_each(|field| {
            let column = self.framed_run((field.schema)(), count, field.frame.unwrap_or(frame));
            let mut added = Ok(());
            keep(column, |column| {
                added = rows.add(self.0.source(), field.name, column)
            })
            .and(added)
            .map_err(|error| error.in_field(field.name))
        });
        conclude(rows.into_list(), outcome)
    }

    fn record(&mut self, fields: &'static [Field], frame: Frame) -> Read {
        if let [
            only @ Field {
                name: "",
                defaulted: false,
                ..
            },
        ] = fields
        {
            return self.field(only, frame, &[], fields);
        }
        let (whole, base) = (self.0.remaining(), self.0.offset());
        let (mut entries, mut ranges) = (Vec::new(), Vec::<Range<usize>>::new());
        reserve(self.0, fields.len(), &mut entries)?;
        let has_conditions = fields.iter().any(|field| field.condition.is_some());
        let outcome = fields.iter().try_for_each(|field| {
            let start = self.0.offset();
            let sent = Sent {
                bytes: whole,
                fields: &ranges,
            };
            if !(field.defaulted && self.0.remaining().is_empty())
                && field.applies(sent, self.0.mode(), frame)?
            {
                let read = self.field(field, frame, &entries, fields);
                keep(read, |node| {
                    entries.push(Entry {
                        name: field.name.into(),
                        node,
                    })
                })
                .map_err(|error| error.at(start).in_field(field.name))?;
            }
            ranges.extend(has_conditions.then(|| start - base..self.0.offset() - base));
            Ok(())
        });
        conclude(Value::of_fields(entries), outcome)
    }

    fn field(
        &mut self,
        field: &'static Field,
        frame: Frame,
        earlier: &[Entry],
        all: &[Field],
    ) -> Read {
        let (start, frame) = (self.0.offset(), field.frame.unwrap_or(frame));
        let is_present = match field.presence {
            Presence::Always => true,
            Presence::Flag(flag) => self.number(flag(), frame)? != 0,
            Presence::Trailing => !self.0.remaining().is_empty(),
        };
        let mut read = match field.envelope {
            _ if !is_present => Ok(Value::Null.into()),
            None => self.held(field, frame, earlier, all),
            Some(blob) => self.enclosed(blob, frame, |walk| {
                let node = walk.held(field, Frame::Call, earlier, all)?;
                Ok(walk.0.state().finish().map(|()| node)?)
            }),
        };
        if is_present && !matches!(field.presence, Presence::Always) {
            read = read.and_then(|node| self.as_present(node));
        }
        self.since(start, read)
    }

    fn as_present(&mut self, node: Node) -> Read {
        let looks_absent = matches!(node.value, Value::Null) || node.value.inside_some().is_some();
        if looks_absent {
            self.named("some", Ok(node))
        } else {
            Ok(node)
        }
    }

    fn held(
        &mut self,
        field: &'static Field,
        frame: Frame,
        earlier: &[Entry],
        all: &[Field],
    ) -> Read {
        let schema = (field.schema)();
        let Some((count, each)) = field.list else {
            return self.value(schema, frame);
        };
        let at = self.0.offset();
        let count = match count {
            Count::Call => return self.call(schema),
            Count::Fixed(count) => return self.framed_run(schema, count, frame),
            Count::Rest => None,
            Count::Own(count) => Some(self.number(count(), frame)?),
            Count::Field(index) => Some(count_in(earlier, all, index)),
        };
        let list = match count
            .map(length)
            .transpose()
            .map_err(|error| error.at(at))?
        {
            Some(0) if schema.is_byte() && !each => Ok(leaf::byte_run(self.0, 0)?),
            Some(0) => Ok(Value::List(Vec::new()).into()),
            Some(count) if !each => self.deeper(|walk| walk.framed_run(schema, count, frame)),
            count => self.deeper(|walk| walk.list(count, |walk| walk.value(schema, frame))),
        };
        adjust(list, |list| list.schema = schema)
    }

    /// A count, a flag or a discriminant.
    fn number(&mut self, schema: &'static Schema, frame: Frame) -> Result<i128> {
        match self.value(schema, frame)?.value {
            Value::Int(number) => Ok(number),
            Value::Bool(flag) => Ok(flag.into()),
            _ => Err(schema.missing()),
        }
    }

    fn variant(&mut self, schema: &'static Schema, choice: &'static Choice, frame: Frame) -> Read {
        let (at, own) = (self.0.offset(), choice.discriminant.frame.unwrap_or(frame));
        let discriminant = self.number((choice.discriminant.schema)(), own)?;
        let start = self.0.offset();
        let (name, read) = match (
            choice
                .variants
                .iter()
                .find(|variant| variant.discriminant == discriminant),
            choice.unknown,
        ) {
            (Some(known), _) if choice.extensible => (
                known.name,
                self.extensible(own, |walk| walk.record(known.fields, frame)),
            ),
            (Some(known), _) => (known.name, self.record(known.fields, frame)),
            (None, Some(name)) => (
                name,
                self.extensible(own, |walk| Ok(walk.unknown(discriminant)?)),
            ),
            (None, None) => return Err(unknown_variant(schema.name, discriminant, at).into()),
        };
        let read = self.since(start, read);
        self.named(name, read).map_err(|fault| Fault {
            error: fault.error.in_field(name),
            ..fault
        })
    }

    fn unknown(&mut self, discriminant: i128) -> Result<Node> {
        let fields = self.0.remaining();
        let mode = leaf::text(
            self.0,
            alloc::format!("{} {}", D::NAME, self.0.mode()).as_bytes(),
        )?;
        let entries = [
            ("discriminant", Value::Int(discriminant)),
            ("wire", mode),
            ("fields", leaf::bytes(self.0, fields)?),
        ];
        self.0
            .source()
            .charge_heap(entries.len() * size_of::<Entry>())?;
        Ok(Node::from(Value::Record(
            entries
                .map(|(name, value)| Entry {
                    name: name.into(),
                    node: value.into(),
                })
                .into(),
        )))
    }

    fn named(&mut self, name: &'static str, read: Read) -> Read {
        self.0.source().charge_heap(size_of::<Entry>())?;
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

    fn extensible(&mut self, frame: Frame, read: impl FnOnce(&mut Walk<'_, D, R>) -> Read) -> Read {
        self.enclosed(Blob::byte_object::<D>(), frame, read)
    }

    fn enclosed(
        &mut self,
        blob: Blob,
        frame: Frame,
        read: impl FnOnce(&mut Walk<'_, D, R>) -> Read,
    ) -> Read {
        self.0.take_header(Some(blob.id), blob.name, 1, frame)?;
        let len = take_blob_length(self.0, blob)?;
        self.0
            .within(len, |input| Ok(read(&mut Walk::new(input))))?
    }

    fn deeper(&mut self, read: impl FnOnce(&mut Self) -> Read) -> Read {
        self.0.source().descend()?;
        let read = read(self);
        self.0.source().ascend();
        read
    }

    fn since(&self, start: usize, read: Read) -> Read {
        adjust(read, |node| node.range = start..self.0.offset())
    }
}

/// Gives a node its outermost named type. A list keeps that of its elements.
fn retype(node: &mut Node, schema: &'static Schema) {
    if !schema.name.is_empty() && !matches!(node.value, Value::List(_)) {
        node.schema = schema;
    }
}
