//! A buffer, as far as it could be read.
//!
//! A decoded tree takes a hundred times the memory of its bytes. So the whole buffer is checked
//! first, but long lists are not kept, and nor are the calls of a large buffer that has many. They
//! are decoded again each time that they are shown.

use std::io;

use opal_dss::dynamic::{Fault, Node, Registry, Type, Value};
use opal_dss::{Buffer, Error, Limits, Mode, Reader};

use super::{Speech, inside};
use crate::tree::{Outline, Shape, Tree};

/// Decoded calls are kept unless there are more than `FEW_CALLS` and they span more bytes than
/// this.
const KEPT_LEN: usize = 1 << 14;
const FEW_CALLS: usize = 8;

/// One pack call, or one of PRRTE's objects.
pub(super) struct Call<D: Speech> {
    pub ty: Type<D>,
    pub node: Node,
}

pub struct Reading<D: Speech> {
    pub buffer: Buffer<D>,
    pub fault: Option<Error>,
    /// The type of each call, or `None` to take the types from the tags of a described buffer.
    types: Option<Vec<Type<D>>>,
    registry: Registry<D>,
    /// How many calls were read to their end. `kept` holds them, unless the buffer is too large.
    count: usize,
    kept: Option<Vec<Call<D>>>,
    /// What was read of the call that failed.
    unfinished: Option<Call<D>>,
}

impl<D: Speech> Reading<D> {
    /// Reads calls of the given types, or else of the types that a described buffer names.
    pub fn of(buffer: Buffer<D>, types: Option<&[Type<D>]>) -> Self {
        // The heap limit counts freed memory too, so a large buffer would reach it. The expansion
        // limit still bounds the work.
        let mut limits = Limits::default();
        limits.heap = usize::MAX;
        let buffer = buffer.with_limits(limits);
        let mut reading = Self {
            buffer: buffer.clone(),
            fault: None,
            types: types.map(Vec::from),
            registry: D::registry(),
            count: 0,
            kept: Some(Vec::new()),
            unfinished: None,
        };
        reading.fault = reading.check(&mut buffer.reader()).err();
        reading
    }

    fn check(&mut self, reader: &mut Reader<'_, D>) -> Result<(), Error> {
        while self
            .types
            .as_ref()
            .map_or(!reader.is_at_end(), |types| self.count < types.len())
        {
            let ty = self.type_of_call(self.count, reader)?;
            let node = ty.skim(reader).map_err(|Fault { error, partial, .. }| {
                self.unfinished = partial.map(|node| Call { ty, node: *node });
                error.at(reader.position())
            })?;
            self.count += 1;
            match &mut self.kept {
                Some(kept) if self.count <= FEW_CALLS || reader.position() <= KEPT_LEN => {
                    kept.push(Call { ty, node })
                }
                _ => self.kept = None,
            }
        }
        reader.finish()
    }

    fn type_of_call(&self, index: usize, reader: &Reader<'_, D>) -> Result<Type<D>, Error> {
        match &self.types {
            Some(types) => Ok(types[index]),
            None => self.registry.next_type(reader),
        }
    }

    /// Visits the complete calls, and then the unfinished one if there is one.
    pub(super) fn for_each_call<E>(
        &self,
        mut visit: impl FnMut(&Call<D>) -> Result<(), E>,
        out_of_memory: impl Fn(Error) -> E,
    ) -> Result<(), E> {
        if let Some(kept) = &self.kept {
            return kept.iter().chain(&self.unfinished).try_for_each(visit);
        }
        let reader = &mut self.buffer.reader();
        for index in 0..self.count {
            let ty = self.type_of_call(index, reader).map_err(&out_of_memory)?;
            let node = ty
                .skim(reader)
                .map_err(|fault| out_of_memory(fault.error))?;
            visit(&Call { ty, node })?;
        }
        self.unfinished.iter().try_for_each(visit)
    }

    /// Whether a call holds a nested buffer that is not empty.
    pub(super) fn has_nested_buffer(&self) -> bool {
        fn is_in(node: &Node) -> bool {
            match &node.value {
                Value::Bytes(bytes) => {
                    matches!(node.type_name(), "buffer" | "data_buffer") && !bytes.is_empty()
                }
                Value::List(elements) => elements.iter().any(is_in),
                Value::Deferred(list) => list.elements().flatten().any(|element| is_in(&element)),
                Value::Record(entries) => entries.iter().any(|entry| is_in(&entry.node)),
                Value::Variant(entry) => is_in(&entry.node),
                _ => false,
            }
        }
        let stop_at_one = |call: &Call<D>| if is_in(&call.node) { Err(()) } else { Ok(()) };
        self.for_each_call(stop_at_one, drop).is_err()
    }

    pub(crate) fn outline(&self, depth: usize, outline: &mut Outline<'_>) -> io::Result<()> {
        let add = |Call { ty, node }: &Call<D>| {
            let mut tree = Tree::from(node);
            if self.buffer.mode() == Mode::Described {
                inside::open::<D>(&mut tree, node, &self.buffer, &self.registry);
            }
            match &tree.shape {
                // Most calls are of one value. Beside the bytes, the count needs a line of its own.
                Shape::List(values) if values.len() == 1 && !outline.is_spread => {
                    outline.add(depth, ty.name(), &values[0])
                }
                _ => outline.add(depth, ty.name(), &tree),
            }
        };
        self.for_each_call(add, io::Error::other)
    }

    /// Whether the calls pack to exactly the bytes that they were read from.
    pub(crate) fn repacks(&self) -> bool {
        let mut copy = self.buffer.clone();
        copy.clear();
        let packed = self.for_each_call(
            |call| call.ty.pack(&mut copy, &call.node.value),
            |error| error,
        );
        packed.is_ok() && copy.as_bytes() == self.buffer.as_bytes()
    }
}
