//! Recognises the library's own types in a document, since some have rules that only Rust can run.

use alloc::vec::Vec;

use super::model::{Definition, Document, Ty};
use super::primitive::DialectName;
use super::{compare, export};
use crate::dynamic::Registry;
use crate::schema::Schema;
use crate::wire::coding::{Opal, Pmix};

/// For each of the document's types, the built-in one that has its name, bytes and meaning.
pub(super) fn schemas(document: &Document) -> Vec<Option<&'static Schema>> {
    let all: Vec<_> = match document.dialect {
        DialectName::Opal => Registry::opal().iter().map(|ty| ty.schema()).collect(),
        DialectName::Pmix => {
            let (current, retired) = (Registry::pmix(), Registry::pmix_v3());
            current
                .iter()
                .map(|ty| ty.schema())
                .chain(retired.iter().map(|ty| ty.schema()))
                .collect()
        }
    };
    let export = document.dialect.family().pick(
        export::document::<Opal> as fn(_) -> _,
        export::document::<Pmix>,
    );
    let mut found = alloc::vec![None; document.types.len()];
    for schema in all {
        // A second type of the same name has a number after it.
        let is_alike = |definition: &Definition| {
            let number = definition.name.strip_prefix(schema.name);
            matches!(number, Some("" | "_2" | "_3")) && definition.id == schema.id.map(|id| id.0)
        };
        for (index, definition) in document
            .types
            .iter()
            .enumerate()
            .filter(|(_, definition)| is_alike(definition))
        {
            let (own, ty) = (export(schema), Ty::Named(definition.name.clone()));
            if compare::is_same((&own, &own.root), (document, &ty)) {
                found[index] = Some(schema);
            }
        }
    }
    found
}
