//! Refuses a document that makes no sense, or that would cost too much to follow. All other code
//! relies on this.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;
use core::hash::Hash;
use std::collections::HashSet;

use super::model::{
    Body, Choice, Conversion, Count, Definition, Document, Field, Id, Presence, Ty, joined,
};
use super::primitive::{DialectName, Primitive};
use super::tokens::printable;
use crate::schema::term::IntType;
use crate::wire::int::MAX_LENGTH;

const MAX_TYPES: usize = 4096;
/// Of one struct, tuple or variant, and likewise the variants of one enum.
const MAX_FIELDS: usize = 1024;
const MAX_NAME_LEN: usize = 256;
/// How deep types may hold each other with no list or box between them.
const MAX_NESTING: usize = 64;

type Verdict = Result<(), String>;

fn require(holds: bool, path: &str, otherwise: impl Display) -> Verdict {
    holds
        .then_some(())
        .ok_or_else(|| printable(&format!("{path}: {otherwise}")))
}

pub(super) fn document(document: &Document) -> Verdict {
    let types = &document.types;
    require(
        types.len() <= MAX_TYPES,
        "types",
        format_args!("there may be {MAX_TYPES} at most"),
    )?;
    differ(
        types.iter().map(|definition| &definition.name),
        "types",
        "name",
    )?;
    // The later steps follow names, so those have to lead somewhere, and to an end.
    names_are_defined(document, &document.root, "root")?;
    for definition in types {
        name(&definition.name, "types")?;
        let is_free = !definition.name.is_empty() && Primitive::named(&definition.name).is_none();
        require(
            is_free,
            "types",
            format_args!("{:?} cannot be the name of one", definition.name),
        )?;
        types_in(definition)
            .try_for_each(|ty| names_are_defined(document, ty, &definition.name))?;
    }
    for follows_boxes in [false, true] {
        let mut nesting = Nesting {
            document,
            follows_boxes,
            known: alloc::vec![None; types.len()],
        };
        (0..types.len()).try_for_each(|index| nesting.of_definition(index, 0).map(drop))?;
        nesting.of(&document.root, "root", 0)?;
    }
    inner(document, &document.root, "root")?;
    types
        .iter()
        .try_for_each(|definition| self::definition(document, definition))
}

/// The types of all its fields, and of its discriminant.
pub(super) fn types_in(definition: &Definition) -> impl Iterator<Item = &Ty> {
    let discriminant = if let Body::Enum(choice) = &definition.body {
        Some(&choice.discriminant)
    } else {
        None
    };
    let fields = definition
        .records()
        .into_iter()
        .flat_map(|(_, fields)| fields);
    fields.map(|field| &field.ty).chain(discriminant)
}

fn names_are_defined(document: &Document, ty: &Ty, path: &str) -> Verdict {
    if let Ty::Named(name) = ty {
        require(
            document.index_of(name).is_some(),
            path,
            format_args!("there is no type {name:?}"),
        )?;
    }
    ty.parts()
        .into_iter()
        .try_for_each(|part| names_are_defined(document, part, path))
}

/// Measures how deep types hold each other: by value, or else through newtypes and boxes alone.
struct Nesting<'a> {
    document: &'a Document,
    follows_boxes: bool,
    known: Vec<Option<usize>>,
}

impl Nesting<'_> {
    fn of_definition(&mut self, index: usize, above: usize) -> Result<usize, String> {
        if let Some(height) = self.known[index] {
            return Ok(height);
        }
        let (definition, mut height) = (&self.document.types[index], 0);
        if !self.follows_boxes || matches!(definition.body, Body::Newtype(_)) {
            for ty in types_in(definition) {
                height = height.max(self.of(ty, &definition.name, above)?);
            }
        }
        Ok(*self.known[index].insert(height))
    }

    fn of(&mut self, ty: &Ty, path: &str, above: usize) -> Result<usize, String> {
        let within_limit = |depth| {
            require(
                depth < MAX_NESTING,
                path,
                format_args!(
                    "it holds itself with no list or box between, or types nest more than {MAX_NESTING} deep"
                ),
            )
        };
        within_limit(above)?;
        let mut height = 0;
        match ty {
            Ty::Named(name) => {
                height =
                    self.of_definition(self.document.index_of(name).unwrap_or_default(), above + 1)?
            }
            _ if self.follows_boxes && !matches!(ty, Ty::Box(_) | Ty::Converted(_)) => {}
            _ if !self.follows_boxes && ty.is_indirect() => {}
            _ => {
                for part in ty.parts() {
                    height = height.max(self.of(part, path, above + 1)?);
                }
            }
        }
        within_limit(above + height).map(|()| height + 1)
    }
}

fn differ<T: Eq + Hash + core::fmt::Debug>(
    items: impl Iterator<Item = T>,
    path: &str,
    what: &str,
) -> Verdict {
    let mut seen = HashSet::new();
    for item in items {
        require(
            !seen.contains(&item),
            path,
            format_args!("two have the {what} {item:?}"),
        )?;
        seen.insert(item);
    }
    Ok(())
}

fn name(name: &str, path: &str) -> Verdict {
    require(
        name.len() <= MAX_NAME_LEN,
        path,
        format_args!("a name may have {MAX_NAME_LEN} bytes at most"),
    )?;
    code(name, path)
}

fn code(text: &str, path: &str) -> Verdict {
    require(
        printable(text) == text,
        path,
        "a name or a piece of code has a control character",
    )
}

fn definition(document: &Document, definition: &Definition) -> Verdict {
    let Definition {
        name: path,
        id,
        extensible,
        body,
        ..
    } = definition;
    let fits = document.dialect == DialectName::Pmix || id.is_none_or(|id| id <= 255);
    require(fits, path, "the DSS's type ids end at 255")?;
    definition
        .check
        .iter()
        .try_for_each(|check| code(check, path))?;
    let may_grow = matches!(body, Body::Struct(_) | Body::Enum(_));
    require(
        may_grow || !extensible,
        path,
        "only a struct or an enum can be extensible",
    )?;
    match body {
        Body::Enum(choice) => variants(document, definition, choice)?,
        Body::Columns(columns) => require(!columns.is_empty(), path, "it has no columns")?,
        Body::Newtype(only) => {
            require(
                only.name.is_empty(),
                path,
                "the field of a newtype has no name",
            )?;
            require(
                id.is_some() || only.framing.is_none(),
                path,
                "a newtype with no id has no framing of its own",
            )?;
        }
        _ => {}
    }
    definition
        .records()
        .into_iter()
        .try_for_each(|(variant, fields)| {
            let place = if !may_grow {
                Record::Plain
            } else if *extensible {
                Record::Extensible
            } else {
                Record::Ruled
            };
            record(document, fields, place, &joined(path, variant))
        })
}

fn variants(document: &Document, definition: &Definition, choice: &Choice) -> Verdict {
    let (
        Choice {
            discriminant,
            variants,
            unknown,
        },
        path,
    ) = (choice, &*definition.name);
    require(
        variants.len() <= MAX_FIELDS,
        path,
        format_args!("it may have {MAX_FIELDS} variants at most"),
    )?;
    let names = variants.iter().map(|variant| &variant.name).chain(unknown);
    names.clone().try_for_each(|variant| name(variant, path))?;
    differ(names, path, "name")?;
    differ(variants.iter().map(|variant| &variant.id), path, "id")?;
    inner(document, discriminant, path)?;
    let is_text = *discriminant == Ty::Primitive(Primitive::String) && !definition.extensible;
    require(
        is_text || document.int_type(discriminant).is_some(),
        path,
        "its discriminant is no integer",
    )?;
    require(
        unknown.is_none() || definition.extensible,
        path,
        "only an extensible enum has `unknown`",
    )?;
    variants.iter().try_for_each(|variant| {
        let is_discriminant = |first: &Field| {
            first.ty == *discriminant && first.framing == definition.framing && first.when.is_none()
        };
        let (holds, otherwise) = match &variant.id {
            Id::Number(_) => (!is_text, "its id has to be a string"),
            Id::Text(text) => (
                is_text && !text.contains('\0'),
                "its id is not of the discriminant's type",
            ),
            Id::Other => (
                !definition.extensible && variant.fields.first().is_some_and(is_discriminant),
                "a variant with no id has to start with the discriminant",
            ),
        };
        require(holds, &joined(path, &variant.name), otherwise)
    })
}

/// Which rules the fields of a record can have.
#[derive(Clone, Copy, PartialEq)]
enum Record {
    Plain,
    Ruled,
    Extensible,
}

fn record(document: &Document, fields: &[Field], kind: Record, path: &str) -> Verdict {
    require(
        fields.len() <= MAX_FIELDS,
        path,
        format_args!("it may have {MAX_FIELDS} fields at most"),
    )?;
    differ(fields.iter().map(|field| &field.name), path, "name")?;
    for (index, field) in fields.iter().enumerate() {
        name(&field.name, path)?;
        require(
            !field.name.is_empty() || fields.len() == 1,
            path,
            "a field has no name",
        )?;
        let (path, earlier) = (&joined(path, &field.name), &fields[..index]);
        field
            .when
            .iter()
            .chain(&field.check)
            .try_for_each(|text| code(text, path))?;
        require(
            field.when.is_none() || kind != Record::Plain && index > 0,
            path,
            "it cannot have a condition",
        )?;
        let may_be_missing = field.default.is_some() || field.is_unknown();
        require(
            !may_be_missing || kind == Record::Extensible,
            path,
            "it is not in an extensible type",
        )?;
        let follows_default = earlier.last().is_some_and(|last| last.default.is_some());
        require(
            may_be_missing || !follows_default,
            path,
            "it follows a default, and has none",
        )?;
        require(
            !field.is_unknown() || index + 1 == fields.len(),
            path,
            "unknown fields come last",
        )?;
        let counts = |list: &Field| {
            list.list().is_some_and(
                |list| matches!(&list.count, Count::Field(count) if *count == field.name),
            )
        };
        let is_count = || {
            document.int_type(&field.ty).is_some()
                && field.when.is_none()
                && !may_be_missing
                && fields.iter().any(counts)
        };
        require(
            !field.implied || is_count(),
            path,
            "it is implied, and counts no list",
        )?;
        match kind {
            _ if field.is_unknown() => {}
            Record::Plain => inner(document, &field.ty, path)?,
            _ => outer(document, field, earlier, path)?,
        }
    }
    Ok(())
}

/// Checks the outer layers of a field's type, which alone can depend on the rest of the record.
fn outer(document: &Document, field: &Field, earlier: &[Field], path: &str) -> Verdict {
    let Some(list) = field.list().filter(|list| list.count.is_announced()) else {
        return match &field.ty {
            Ty::Option(optional) if matches!(optional.by, Presence::When | Presence::None(_)) => {
                require(
                    optional.by != Presence::When || field.when.is_some(),
                    path,
                    "it has no condition",
                )?;
                inner(document, &optional.of, path)
            }
            ty => inner(document, ty, path),
        };
    };
    if let Ty::Option(optional) = &field.ty {
        match &optional.by {
            Presence::Flag(flag) => number(document, flag, path)?,
            Presence::When => require(field.when.is_some(), path, "it has no condition")?,
            by => require(
                *by == Presence::Trailing,
                path,
                "a counted list cannot have `none`",
            )?,
        }
    }
    match &list.count {
        Count::Computed(text) => {
            require(!earlier.is_empty(), path, "there is no earlier field").and(code(text, path))?
        }
        count => {
            let is_count = |field: &Field| {
                *count == Count::Field(field.name.clone()) && document.int_type(&field.ty).is_some()
            };
            require(
                earlier.iter().any(is_count),
                path,
                "its count is no earlier integer",
            )?;
        }
    }
    inner(document, &list.of, path)
}

fn number(document: &Document, ty: &Ty, path: &str) -> Verdict {
    require(
        document.int_type(ty).is_some(),
        path,
        "its count or flag is no integer",
    )?;
    inner(document, ty, path)
}

fn inner(document: &Document, ty: &Ty, path: &str) -> Verdict {
    const OUT_OF_PLACE: &str =
        "a rule that is for a field of a struct or a variant stands elsewhere";
    let held = match ty {
        Ty::Primitive(primitive) => {
            return require(*primitive != Primitive::UnknownFields, path, OUT_OF_PLACE);
        }
        Ty::Named(_) | Ty::MaxLen(_) => return Ok(()),
        Ty::Tuple(fields) => {
            require(
                fields.iter().all(|field| !field.name.is_empty()),
                path,
                "a field of a tuple has no name",
            )?;
            return record(document, fields, Record::Plain, path);
        }
        Ty::Box(held) => held,
        Ty::Nested(nested) => &nested.of,
        Ty::List(list) => {
            match &list.count {
                Count::Type(count) => number(document, count, path)?,
                Count::Fixed(len) => require(
                    *len <= MAX_LENGTH && !list.each,
                    path,
                    "the array is too long, or has `each`",
                )?,
                Count::Call => require(!list.each, path, "one call cannot have `each`")?,
                count => require(!count.is_announced(), path, OUT_OF_PLACE)?,
            }
            &list.of
        }
        Ty::Option(optional) => {
            match &optional.by {
                Presence::Flag(flag) => number(document, flag, path)?,
                by => require(*by == Presence::Trailing, path, OUT_OF_PLACE)?,
            }
            &optional.of
        }
        Ty::Converted(converted) => {
            match &converted.by {
                Conversion::As(own) | Conversion::Bits(own) => require(
                    IntType::named(own).is_some(),
                    path,
                    "it is converted from no integer of Rust",
                )?,
                Conversion::Code(text) => code(text, path)?,
                Conversion::Mask(_) => {}
            }
            &converted.of
        }
    };
    inner(document, held, path)
}
