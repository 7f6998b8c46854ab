//! Prints a dynamic value as a tree. Control characters in text are escaped.

use core::fmt::{self, Display, Formatter};

use super::value::{Node, Value};
use crate::raw::decimal::with_text;

impl Display for Node {
    #[inline]
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        tree(f, self, 1)
    }
}

#[inline]
fn tree(f: &mut Formatter<'_>, node: &Node, depth: usize) -> fmt::Result {
    let indent = 2 * depth;
    match &node.value {
        Value::Null => f.write_str("null"),
        Value::Bool(value) => write!(f, "{value}"),
        Value::Int(number) => match node.label() {
            Some(label) => write!(f, "{label} ({number})"),
            None => write!(f, "{number}"),
        },
        Value::F32(number) => with_text(*number, |text| write!(f, "{}", text.escape_ascii())),
        Value::F64(number) => with_text(*number, |text| write!(f, "{}", text.escape_ascii())),
        Value::Text(text) => write!(f, "{text:?}"),
        Value::Bytes(bytes) => write!(
            f,
            "{} bytes{}{bytes:x}",
            bytes.len(),
            if bytes.is_empty() { "" } else { " " }
        ),
        Value::List(elements) => {
            write!(f, "{}[{}]", node.type_name(), elements.len())?;
            let mut numbered = elements.iter().enumerate();
            numbered.try_for_each(|(index, node)| element(f, index, node, depth))
        }
        Value::Deferred(list) => {
            write!(f, "{}[{}]", node.type_name(), list.count())?;
            let mut numbered = list.elements().enumerate();
            numbered
                .try_for_each(|(index, node)| element(f, index, &node.or(Err(fmt::Error))?, depth))
        }
        Value::Record(entries) => {
            f.write_str(if node.type_name().is_empty() {
                "record"
            } else {
                node.type_name()
            })?;
            entries.iter().try_for_each(|entry| {
                write!(f, "\n{:indent$}{}: ", "", entry.name.escape_debug())?;
                tree(f, &entry.node, depth + 1)
            })
        }
        Value::Variant(entry) => {
            write!(f, "{} ", entry.name.escape_debug())?;
            tree(f, &entry.node, depth)
        }
    }
}

#[inline]
fn element(f: &mut Formatter<'_>, index: usize, node: &Node, depth: usize) -> fmt::Result {
    write!(f, "\n{:indent$}[{index}]: ", "", indent = 2 * depth)?;
    tree(f, node, depth + 1)
}
