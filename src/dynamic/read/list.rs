//! Reads lists: whole, or leaving the long ones for later.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::partial::{Outcome, conclude, keep};
use super::rows::Rows;
use super::{Purpose, Walk, leaf};
use crate::dynamic::deferred::{DeferredList, PackedRun};
use crate::dynamic::value::{Entry, Node, Value};
use crate::error::Result;
use crate::schema::{Field, Schema};
use crate::traits::list::endless;
use crate::traits::unpack::Decoder;
use crate::wire::allocate::Allocate;
use crate::wire::coding::Dialect;
use crate::wire::decoder::Input;
use crate::wire::framing::Frame;
use crate::wire::int::Width;
use crate::wire::mode::StaticMode;
use crate::wire::source::Source;

/// How each element of a list is read.
#[derive(Clone, Copy)]
pub(in crate::dynamic) enum Element {
    /// Each element has its own framing.
    Framed(&'static Schema, Frame),
    /// The elements form a run, whose header has been read.
    Contents(&'static Schema, Frame),
    /// The elements are leaves of this width, in a run whose start has been read.
    Leaf(&'static Schema, Width),
}

impl<'de, D: Dialect, R: Decoder<'de, D>> Walk<'_, D, R> {
    fn element(&mut self, element: Element) -> Outcome {
        match element {
            Element::Framed(schema, frame) => self.value(schema, frame),
            Element::Contents(schema, frame) => {
                let start = self.input.offset();
                let contents = self.contents(schema, frame);
                self.since(start, contents)
            }
            Element::Leaf(schema, width) => Ok(leaf::take(self.input, schema, width)?),
        }
    }

    /// Whether to defer a list that has this many elements and began at `start`.
    fn defers(&self, count: usize, start: usize) -> bool {
        self.purpose == Purpose::Skim && (count > 1 << 10 || self.input.offset() - start > 1 << 14)
    }

    /// Reads `count` elements or, with `None`, elements up to the end of the input.
    pub(super) fn list(&mut self, count: Option<usize>, element: Element) -> Outcome {
        let (first, offset) = (self.input.rest(), self.input.offset());
        let (mut elements, mut index, mut dropped) = (Vec::new(), 0, None);
        let before = self.input.source().spent;
        let mut more = || -> Result<()> {
            // The vector grows as elements are read, instead of checking `count` first, so that a
            // truncated list still yields its first elements.
            while count.map_or(!self.input.remaining().is_empty(), |count| index < count) {
                let at = self.input.offset();
                self.input.admit(1, 0)?;
                if self.purpose == Purpose::Verdict {
                    elements.clear();
                } else if self.defers(index, offset) {
                    elements.clear();
                    dropped = Some((index, self.input.since(first)));
                    self.input.source_mut().spent.free_since(before);
                }
                if elements.len() == elements.capacity() {
                    let room = count
                        .map_or(usize::MAX, |count| count - index)
                        .min(index.max(1).max(self.input.remaining().len().min(16)));
                    let bytes = room.saturating_mul(size_of::<Node>());
                    self.input
                        .allocate(bytes, || elements.try_reserve_exact(room).ok())?;
                }
                keep(self.element(element), |node| elements.push(node))
                    .map_err(|error| error.in_element(index))?;
                if count.is_none() && self.input.offset() == at {
                    return Err(endless(at));
                }
                index += 1;
            }
            Ok(())
        };
        let outcome = more();
        let Some((count, bytes)) = dropped else {
            return conclude(Value::List(elements), outcome);
        };
        let most = PackedRun {
            origin: self.input.share(bytes)?.into(),
            offset,
            count,
            element,
            settings: self.input.source().settings,
            read: read_again::<D, R::Mode>,
        };
        let list = DeferredList::run(most, elements.pop());
        conclude(Value::Deferred(Box::new(list)), outcome)
    }

    /// Reads a run of records that was written column by column.
    pub(super) fn columns(
        &mut self,
        fields: &'static [Field],
        count: usize,
        frame: Frame,
    ) -> Outcome {
        let (start, mut columns) = (self.input.offset(), Vec::new());
        let outcome = fields.iter().try_for_each(|field| {
            let column = self.framed_run(field.schema.get(), count, field.frame.unwrap_or(frame));
            let name = field.name.into();
            keep(column, |node| columns.push(Entry { name, node }))
                .map_err(|error| error.in_field(field.name))
        });
        if self.defers(count, start) {
            let list = DeferredList::columns(columns);
            return conclude(Value::Deferred(Box::new(list)), outcome);
        }
        let mut rows = Rows::new(fields.len());
        let dealt = fields.iter().zip(columns).try_for_each(|(field, column)| {
            rows.add(self.input, field.name, column.node)
                .map_err(|error| error.in_field(field.name))
        });
        conclude(rows.into_list(), outcome.and(dealt))
    }
}

fn read_again<D: Dialect, M: StaticMode>(
    source: &mut Source<'_>,
    element: Element,
) -> Result<Node> {
    let mut input = Input::<D, M>::new(source.rest, source);
    let node = Walk::new(&mut input, Purpose::Skim).element(element)?;
    input.commit();
    Ok(node)
}
