//! Writes a batch as Rust: each declaration, its conversions to and from `Value`, and a table.

use super::{Entry, entries, is_for_v3};
use crate::grammar::declaration::{Declaration, Dialect, Kind, Record};
use crate::grammar::field::Field;
use crate::grammar::with_commas;

/// Which dialects to run a declaration in, if it supports both. Running both doubles its cost to
/// compile.
#[derive(Clone, Copy)]
pub enum Dialects {
    /// In both.
    Both,
    /// In the DSS if the seed is odd, and otherwise in PMIx: in its v3 coding if 4 divides the seed.
    BySeed,
}

/// The source of a module `generated`, whose `batch()` is ready to run.
pub fn source(seed: u64, count: usize, dialects: Dialects) -> String {
    let preferred = match dialects {
        Dialects::Both => None,
        Dialects::BySeed if seed.is_multiple_of(2) => Some(Dialect::Pmix),
        Dialects::BySeed => Some(Dialect::Opal),
    };
    let is_v3 = preferred.is_some() && is_for_v3(seed);
    let pmix = if is_v3 { "pmix_v3" } else { "pmix" };
    let (mut items, mut subjects) = (String::new(), String::new());
    for Entry {
        declaration,
        older,
        changed,
    } in entries(seed, count)
    {
        for version in [&declaration].into_iter().chain(&older).chain(&changed) {
            items += &item(version);
            subjects += &subject(version, preferred, pmix);
        }
    }
    format!(
        "#[allow(unused, private_interfaces, clippy::all)]
mod generated {{
use declarations::support::*;

{items}
pub(crate) fn batch() -> declarations::Batch {{
let mut batch = declarations::Batch::new({seed}, {count});
{subjects}batch
}}
}}
"
    )
}

fn item(declaration: &Declaration) -> String {
    let name = &declaration.name;
    let mut derives = vec!["Pack", "Unpack"];
    derives.extend(declaration.has_view().then_some("Clone, Debug"));
    derives.extend(declaration.default_value().map(|_| "Default"));
    let mut lines = vec![
        format!("#[derive({})]", with_commas(derives)),
        declaration.to_string(),
        build(declaration),
        describe(declaration, name, false),
    ];
    if let Some(argument) = declaration.argument() {
        lines.push(format!("type {name} = Generic{name}<{argument}>;"));
    }
    if declaration.is_ordered {
        lines.push(format!("declarations::order_by_value!({name});"));
    }
    // A type that has no borrowing field is its own view.
    let borrows = |field: &Field| field.is_sent() && !field.keeps_type_in_view();
    if declaration.has_view() && declaration.fields().any(borrows) {
        lines.push(describe(declaration, &declaration.view_name(), true));
    }
    lines.join("\n") + "\n\n"
}

fn subject(declaration: &Declaration, preferred: Option<Dialect>, pmix: &str) -> String {
    let only = preferred.filter(|dialect| declaration.serves(*dialect));
    let name = &declaration.name;
    let constructor = if declaration.has_view() {
        "with_view"
    } else {
        "of"
    };
    let dialects = [(Dialect::Opal, "opal"), (Dialect::Pmix, pmix)].into_iter();
    dialects
        .filter(|(dialect, _)| declaration.serves(*dialect))
        .filter(|(dialect, _)| only.is_none_or(|only| only == *dialect))
        .map(|(_, method)| format!("batch.{method}({name:?}, Codec::{constructor}::<{name}>());\n"))
        .collect()
}

fn path(declaration: &Declaration, variant: usize) -> String {
    match declaration.kind {
        Kind::Struct => "Self".into(),
        _ => format!("Self::V{variant}"),
    }
}

fn member(record: &Record, index: usize) -> String {
    format!("{}{index}", if record.is_named { "f" } else { "" })
}

fn build(declaration: &Declaration) -> String {
    let last = declaration.records.len() - 1;
    let arms = declaration
        .records
        .iter()
        .enumerate()
        .map(|(variant, record)| {
            let fields = (0..record.fields.len()).map(|index| {
                format!(
                    "{}: Build::build(value.part({index}))",
                    member(record, index)
                )
            });
            let last_member = if record.is_named {
                "rest".into()
            } else {
                member(record, record.fields.len())
            };
            let rest = record
                .keeps_unknown
                .then(|| format!("{last_member}: UnknownFields::NONE"));
            let fields = fields.chain(rest);
            let pattern = if variant == last {
                "_".into()
            } else {
                variant.to_string()
            };
            let (path, fields) = (path(declaration, variant), with_commas(fields));
            format!("{pattern} => {path} {{ {fields} }}")
        });
    let (name, arms) = (&declaration.name, with_commas(arms));
    format!(
        "impl Build for {name} {{ fn build(value: &Value) -> Self {{ match value.variant() {{ {arms} }} }} }}"
    )
}

fn describe(declaration: &Declaration, ty: &str, is_view: bool) -> String {
    let arms = declaration
        .records
        .iter()
        .enumerate()
        .map(|(variant, record)| {
            let (mut bindings, mut parts) = (Vec::new(), Vec::new());
            for (index, field) in record.fields.iter().enumerate() {
                // A view has no skipped fields. It is described as if it had their defaults.
                if is_view && !field.is_sent() {
                    parts.push(match field.own_default() {
                        Some(constant) => format!("&({} as {})", constant.source, field.ty),
                        None => format!("&{}::default()", field.ty),
                    });
                    continue;
                }
                let position = if record.is_named {
                    index
                } else {
                    bindings.len()
                };
                bindings.push(format!("{}: part{index}", member(record, position)));
                parts.push(format!("part{index}"));
            }
            bindings.extend(record.keeps_unknown.then(|| "..".into()));
            let (bindings, parts) = (with_commas(bindings), with_commas(parts));
            let path = path(declaration, variant);
            format!("{path} {{ {bindings} }} => record({variant}, &[{parts}])")
        });
    let unknown = (declaration.kind == Kind::EnumWithUnknown)
        .then(|| "Self::Unknown(unknown) => unknown.describe()".into());
    let arms = with_commas(arms.chain(unknown));
    format!(
        "impl Describe for {ty} {{ fn describe(&self) -> Value {{ match self {{ {arms} }} }} }}"
    )
}
