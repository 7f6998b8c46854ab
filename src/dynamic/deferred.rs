//! Long lists that stay as bytes until their elements are asked for.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::{fmt, iter};

use super::read::{Element, cells, retype, row};
use super::value::{Entry, Node, Value};
use crate::error::Result;
use crate::schema::Schema;
use crate::wire::settings::Settings;
use crate::wire::source::{Origin, Source};

/// A long list that [`Type::skim`](super::Type::skim) has validated but not decoded.
#[derive(Clone)]
pub struct DeferredList {
    parts: Storage,
    /// The type to report for the elements, if it differs from the type that they are read as.
    pub(super) named: Option<&'static Schema>,
}

#[derive(Clone)]
enum Storage {
    /// The last element is kept decoded, since an error may have left it incomplete.
    Run { most: PackedRun, last: Option<Node> },
    /// A list for each field.
    Columns(Vec<Entry>),
}

/// Elements that lie one after another.
#[derive(Clone)]
pub(super) struct PackedRun {
    pub(super) origin: Origin,
    /// Where the bytes lay in their buffer.
    pub(super) offset: usize,
    pub(super) count: usize,
    pub(super) element: Element,
    pub(super) settings: Settings,
    /// Reads one element, in the buffer's dialect and mode.
    pub(super) read: fn(&mut Source<'_>, Element) -> Result<Node>,
}

pub(super) type Nodes<'a> = Box<dyn Iterator<Item = Result<Node>> + 'a>;

impl DeferredList {
    pub(super) fn run(most: PackedRun, last: Option<Node>) -> Self {
        let (parts, named) = (Storage::Run { most, last }, None);
        Self { parts, named }
    }

    pub(super) fn columns(columns: Vec<Entry>) -> Self {
        let (parts, named) = (Storage::Columns(columns), None);
        Self { parts, named }
    }

    /// Returns the number of elements.
    pub fn count(&self) -> usize {
        match &self.parts {
            Storage::Run { most, last } => most.count + usize::from(last.is_some()),
            Storage::Columns(columns) => match columns.first().map(|first| &first.node.value) {
                Some(Value::List(cells)) => cells.len(),
                Some(Value::Bytes(cells)) => cells.len(),
                Some(Value::Deferred(cells)) => cells.count(),
                _ => 0,
            },
        }
    }

    /// Returns an iterator that decodes the elements one by one. Long lists inside them are
    /// deferred too.
    ///
    /// The bytes have been validated, so an element fails only if memory runs out.
    pub fn elements(&self) -> impl Iterator<Item = Result<Node>> {
        let elements: Nodes<'_> = match &self.parts {
            Storage::Run { most, last } => Box::new(most.elements().chain(last.clone().map(Ok))),
            Storage::Columns(columns) => Box::new(rows(columns).take(self.count())),
        };
        elements.map(|element| {
            let mut node = element?;
            self.named.inspect(|schema| retype(&mut node, schema));
            Ok(node)
        })
    }

    /// The list of this field's values, if the records were sent column by column.
    pub(super) fn column(&self, name: &str) -> Option<&Value> {
        let Storage::Columns(columns) = &self.parts else {
            return None;
        };
        let column = columns.iter().find(|column| column.name == name)?;
        Some(&column.node.value)
    }

    /// Decodes the whole list, which only comparisons need.
    pub(super) fn to_list(&self) -> Value {
        Value::List(self.elements().map_while(Result::ok).collect())
    }
}

impl fmt::Debug for DeferredList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Deferred({} elements)", self.count())
    }
}

impl PackedRun {
    fn elements(&self) -> impl Iterator<Item = Result<Node>> {
        let mut source = Source::trusted(&self.origin.bytes, self.settings);
        source.origin = Some(&self.origin);
        (0..self.count).map(move |_| {
            let mut node = (self.read)(&mut source, self.element)?;
            shift(&mut node, self.offset);
            Ok(node)
        })
    }
}

/// Joins the columns into rows. After an error the later columns can be short, so rows can lack
/// fields.
fn rows(columns: &[Entry]) -> impl Iterator<Item = Result<Node>> {
    let mut unread = Vec::from_iter(columns.iter().map(|column| cells(&column.node)));
    iter::repeat_with(move || {
        let entries = columns
            .iter()
            .zip(&mut unread)
            .filter_map(|(column, cells)| {
                let name = column.name.clone();
                Some(cells.next()?.map(|node| Entry { name, node }))
            });
        entries.collect::<Result<_>>().map(row)
    })
}

/// Turns ranges within a run into ranges within its buffer.
fn shift(node: &mut Node, by: usize) {
    node.range = node.range.start + by..node.range.end + by;
    let shift_all = |entries: &mut [Entry]| {
        for entry in entries {
            shift(&mut entry.node, by);
        }
    };
    match &mut node.value {
        Value::List(elements) => elements.iter_mut().for_each(|node| shift(node, by)),
        Value::Record(entries) => shift_all(entries),
        Value::Variant(entry) => shift(&mut entry.node, by),
        Value::Deferred(list) => match &mut list.parts {
            Storage::Run { most, last } => {
                most.offset += by;
                last.iter_mut().for_each(|node| shift(node, by));
            }
            Storage::Columns(columns) => shift_all(columns),
        },
        _ => {}
    }
}
