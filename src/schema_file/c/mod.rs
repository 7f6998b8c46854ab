//! Writes C code for a document: structs, and functions that pack, unpack and free them.

mod code;
mod names;

mod storage;

mod expression;
mod extent;
mod helpers;

mod constant;
mod differences;
mod free;
mod header;

mod transfer;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use self::storage::Storage;
use self::transfer::Transfers;
use super::model::{Body, Definition, Document, Field, Ty};

/// The text of a C header, and of the source file that goes with it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CFiles {
    /// To be saved as `NAME.h`.
    pub header: String,
    /// To be saved as `NAME.c`.
    pub source: String,
}

/// A field that the C library's interface cannot express.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Refusal {
    /// The type and the field, such as `plan.tasks`.
    pub path: String,
    /// Why C cannot have it.
    pub reason: String,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path, self.reason)
    }
}

pub(super) fn files(document: &Document, name: &str) -> Result<CFiles, Vec<Refusal>> {
    let prefix = names::prefix(name).map_err(|reason| {
        [Refusal {
            path: super::tokens::printable(name),
            reason: reason.into(),
        }]
    })?;
    let document = &with_named_root(document);
    let storage = &Storage::new(document, prefix);
    let functions = Transfers::all(storage)? + &free::all(storage);
    let notice = "/* Generated from a schema file. To change it, change the Rust types and generate it again. */";
    let helpers = helpers::used_by(&functions, storage);
    Ok(CFiles {
        header: format!("{notice}\n{}", header::text(storage)),
        source: format!(
            "{notice}\n#include \"{name}.h\"\n\n{helpers}{}\n",
            functions.trim_end()
        ),
    })
}

/// A root such as a list has no name, and C needs one.
fn with_named_root(document: &Document) -> Document {
    let mut document = document.clone();
    if !matches!(document.root, Ty::Named(_)) {
        let mut name = String::from("root");
        while document.index_of(&name).is_some() {
            name.push('_');
        }
        let root = core::mem::replace(&mut document.root, Ty::Named(name.clone()));
        let body = Body::Newtype(Field::plain(String::new(), root));
        document.types.push(Definition {
            name,
            id: None,
            check: None,
            extensible: false,
            framing: None,
            body,
        });
        document.types.sort_by(|a, b| a.name.cmp(&b.name));
    }
    document
}
