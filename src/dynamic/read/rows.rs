//! Turns a run that was laid out column by column into a list of records.

use alloc::boxed::Box;
use alloc::vec::Vec;

use crate::dynamic::deferred::Nodes;
use crate::dynamic::value::{Entry, Node, Value};
use crate::error::Result;
use crate::traits::unpack::Decoder;
use crate::wire::allocate::Allocate;
use crate::wire::coding::Dialect;

pub(super) struct Rows {
    rows: Vec<Vec<Entry>>,
    columns: usize,
}

impl Rows {
    #[inline]
    pub(super) fn new(columns: usize) -> Self {
        Self {
            rows: Vec::new(),
            columns,
        }
    }

    /// Adds a column's cells to the rows. The first column creates the rows, and counts their full
    /// size against the heap limit.
    pub(super) fn add<'de, D: Dialect>(
        &mut self,
        input: &mut impl Decoder<'de, D>,
        name: &'static str,
        column: Node,
    ) -> Result<()> {
        match column.value {
            Value::List(cells) => self.deal(input, name, cells.into_iter()),
            Value::Bytes(ref bytes) => self.deal(input, name, byte_cells(&column, bytes)),
            _ => Ok(()),
        }
    }

    fn deal<'de, D: Dialect>(
        &mut self,
        input: &mut impl Decoder<'de, D>,
        name: &'static str,
        cells: impl ExactSizeIterator<Item = Node>,
    ) -> Result<()> {
        if self.rows.is_empty() {
            let row =
                size_of::<Vec<Entry>>() + size_of::<Node>() + self.columns * size_of::<Entry>();
            input.allocate(cells.len().saturating_mul(row), || {
                self.rows.try_reserve_exact(cells.len()).ok()
            })?;
            self.rows
                .resize_with(cells.len(), || Vec::with_capacity(self.columns));
        }
        for (row, node) in self.rows.iter_mut().zip(cells) {
            row.push(Entry {
                name: name.into(),
                node,
            });
        }
        Ok(())
    }

    #[inline]
    pub(super) fn into_list(self) -> Value {
        Value::List(self.rows.into_iter().map(row).collect())
    }
}

/// The cells of a column, one by one.
pub(in crate::dynamic) fn cells(column: &Node) -> Nodes<'_> {
    match &column.value {
        Value::Bytes(bytes) => Box::new(byte_cells(column, bytes).map(Ok)),
        Value::Deferred(list) => Box::new(list.elements()),
        _ => Box::new(column.elements().iter().cloned().map(Ok)),
    }
}

fn byte_cells(column: &Node, bytes: &[u8]) -> impl ExactSizeIterator<Item = Node> {
    bytes.iter().zip(column.range()).map(|(&byte, at)| Node {
        value: Value::Int(i128::from(byte)),
        schema: column.schema,
        range: at..at + 1,
    })
}

/// A row's range reaches from its first cell to its last, and so overlaps those of the other rows.
#[inline]
pub(in crate::dynamic) fn row(mut cells: Vec<Entry>) -> Node {
    // A newtype has the value of its field, in a run as elsewhere.
    if cells.len() == 1
        && let Some(only) = cells.pop_if(|cell| cell.name.is_empty())
    {
        return only.node;
    }
    let ends = cells.first().zip(cells.last());
    let range = ends.map_or(0..0, |(first, last)| {
        first.node.range.start..last.node.range.end
    });
    Node {
        range,
        ..Value::of_fields(cells).into()
    }
}
