//! Reads those of Rust's own attributes that generated code has to respect.

use quote::format_ident;
use syn::punctuated::Punctuated;
use syn::{Attribute, Data, DeriveInput, Ident, Meta, Path, Token, parse_quote};

pub(super) struct Repr {
    /// The type of an enum's discriminants.
    pub(super) integer: Ident,
    pub(super) is_packed: bool,
}

impl Repr {
    pub(super) fn of(attributes: &[Attribute]) -> Self {
        let words: Vec<_> = arguments(attributes, &["repr"])
            .filter_map(|argument| argument.path().get_ident().cloned())
            .collect();
        let integer = words
            .iter()
            .find(|word| word.to_string().starts_with(['u', 'i']));
        Self {
            integer: integer.map_or_else(|| format_ident!("isize"), Ident::clone),
            is_packed: words.iter().any(|word| word == "packed"),
        }
    }
}

/// The lints that the type, or any of its variants and fields, allows or expects.
pub(super) fn allowed_lints(input: &DeriveInput) -> Vec<Path> {
    let mut attributes = Vec::from_iter(&input.attrs);
    match &input.data {
        Data::Struct(data) => attributes.extend(data.fields.iter().flat_map(|field| &field.attrs)),
        Data::Enum(data) => attributes.extend(data.variants.iter().flat_map(|variant| {
            let of_fields = variant.fields.iter().flat_map(|field| &field.attrs);
            variant.attrs.iter().chain(of_fields)
        })),
        Data::Union(_) => {}
    }
    let is_deprecated = attributes.iter().any(|it| it.path().is_ident("deprecated"));
    arguments(attributes, &["allow", "expect"])
        .filter_map(|argument| argument.require_path_only().ok().cloned())
        .chain(is_deprecated.then(|| parse_quote!(deprecated)))
        .collect()
}

/// What stands in the parentheses of the attributes with these names. The compiler reports any that
/// is malformed.
fn arguments<'a>(
    attributes: impl IntoIterator<Item = &'a Attribute>,
    names: &[&str],
) -> impl Iterator<Item = Meta> {
    attributes
        .into_iter()
        .filter(|attribute| names.iter().any(|name| attribute.path().is_ident(name)))
        .flat_map(|it| it.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated))
        .flatten()
}
