//! Shows the calls inside the nested buffers and byte objects of a described buffer.
//!
//! Nothing marks a byte object as the body of an extensible type. But other bytes hardly ever read
//! as described calls from the first to the last, so those that do are shown as calls.

use opal_dss::Buffer;
use opal_dss::dynamic::{Node, Registry, Value};

use super::Speech;
use crate::tree::{Shape, Tree};

const MAX_DEPTH: usize = 16;
/// A tree takes a hundred times the memory of its bytes, so larger ones stay bytes.
const MAX_LEN: usize = 1 << 16;

/// Replaces those bytes in the `tree` of `node` that hold calls. `outer` has the settings to read them with.
pub(super) fn open<D: Speech>(
    tree: &mut Tree,
    node: &Node,
    outer: &Buffer<D>,
    registry: &Registry<D>,
) {
    Inside { outer, registry }.open(tree, node, 0, 0);
}

struct Inside<'a, D: Speech> {
    outer: &'a Buffer<D>,
    registry: &'a Registry<D>,
}

impl<D: Speech> Inside<'_, D> {
    /// `start` is where the buffer that `node` was read from lies in the outermost one.
    fn open(&self, tree: &mut Tree, node: &Node, start: usize, depth: usize) {
        tree.range = start + node.range().start..start + node.range().end;
        match (&mut tree.shape, &node.value) {
            (Shape::List(trees), Value::List(nodes)) => {
                trees
                    .iter_mut()
                    .zip(nodes)
                    .for_each(|(tree, node)| self.open(tree, node, start, depth));
            }
            (Shape::Record(trees), Value::Record(entries)) => {
                trees
                    .iter_mut()
                    .zip(entries)
                    .for_each(|((_, tree), entry)| self.open(tree, &entry.node, start, depth));
            }
            (Shape::Variant(_, tree), Value::Variant(entry)) => {
                self.open(tree, &entry.node, start, depth)
            }
            (_, Value::Bytes(bytes))
                if matches!(node.type_name(), "buffer" | "data_buffer" | "byte_object") =>
            {
                let is_small = (1..=MAX_LEN).contains(&bytes.len()) && depth < MAX_DEPTH;
                if let Some(calls) = is_small
                    .then(|| self.calls(bytes, tree.range.end - bytes.len(), depth + 1))
                    .flatten()
                {
                    tree.shape = calls;
                }
            }
            _ => {}
        }
    }

    fn calls(&self, bytes: &opal_dss::Bytes, start: usize, depth: usize) -> Option<Shape> {
        let (mut inner, mut calls) = (self.outer.clone(), Vec::new());
        inner.load(bytes.clone());
        let reader = &mut inner.reader();
        while !reader.is_at_end() {
            let ty = self.registry.next_type(reader).ok()?;
            let node = ty.unpack(reader).ok()?;
            let mut tree = Tree::from(&node);
            self.open(&mut tree, &node, start, depth);
            // Most calls are of one value.
            if let Shape::List(values) = &mut tree.shape
                && values.len() == 1
            {
                tree = Tree {
                    range: tree.range,
                    ..values.remove(0)
                };
            }
            calls.push((ty.name().into(), tree));
        }
        Some(Shape::Record(calls))
    }
}
