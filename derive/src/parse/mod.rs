//! Reads an item into the model.

mod lower;
mod rules;
mod rust;

use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Attribute, Data, DeriveInput, Expr, Ident, Member};

pub(crate) use self::lower::static_cows;
use crate::model::{Body, Container, Discriminant, Field, Fields, TypeRules, Variant, value};
use crate::report::Report;
use crate::tokens;

pub(crate) fn container(input: DeriveInput, report: &mut Report) -> Container {
    let rules = rules::of_type(&input.attrs, report);
    let (repr, allowed_lints) = (rust::Repr::of(&input.attrs), rust::allowed_lints(&input));
    let body = match input.data {
        Data::Struct(data) => Body::Struct(fields(data.fields, report)),
        Data::Enum(data) => Body::Enum(variants(data.variants, &rules, &repr.integer, report)),
        Data::Union(data) => {
            report.at(
                data.union_token.span,
                "a union has no wire layout; use an enum",
            );
            Body::Struct(Fields {
                named: true,
                list: Vec::new(),
            })
        }
    };
    let non_exhaustive = input
        .attrs
        .iter()
        .any(|attribute| attribute.path().is_ident("non_exhaustive"));
    let mut container = Container {
        ident: input.ident,
        vis: input.vis,
        generics: input.generics,
        non_exhaustive,
        is_packed: repr.is_packed && rules.convert.is_none(),
        allowed_lints,
        rules,
        body,
        is_converted: false,
    };
    lower::whole_conversion(&mut container, report);
    lower::exact(&mut container);
    lower::max_len(&mut container);
    lower::count_before(&mut container, report);
    container
}

fn variants(
    variants: impl IntoIterator<Item = syn::Variant>,
    of_enum: &TypeRules,
    repr: &Ident,
    report: &mut Report,
) -> Vec<Variant> {
    let mut next = Discriminant::Literal(0);
    let each = |variant: syn::Variant| {
        let rules = rules::of_variant(&variant.attrs, of_enum.selects_by_text(), report);
        let id = (rules.id.as_ref().map(|id| id.span)).or(rules.text_id.as_ref().map(|id| id.span));
        if let (Some(id), Some(_)) = (id, &rules.unknown) {
            report.at(
                id,
                "the `unknown` variant keeps the number that it was read with, so it has no `id`",
            );
        }
        let name = rules.name.map_or_else(
            || tokens::snake_case(&variant.ident.unraw().to_string()),
            |name| name.value,
        );
        let is_other = rules.unknown.is_some() && of_enum.extensible.is_none();
        let in_rust = variant
            .discriminant
            .as_ref()
            .map(|(_, expression)| expression);
        let discriminant = match (value(&rules.id), in_rust) {
            _ if is_other => Discriminant::Other,
            _ if of_enum.selects_by_text() => {
                Discriminant::Text(value(&rules.text_id).unwrap_or(&name).clone())
            }
            (Some(id), _) => literal(id).unwrap_or_else(|| constant(id)),
            (_, Some(own)) => literal(own).unwrap_or_else(|| {
                Discriminant::Constant(quote!(::core::convert::identity::<#repr>(#own) as i128))
            }),
            _ => next.clone(),
        };
        let is_untyped = |own: &&Expr| literal(own).is_none() && tokens::is_untyped(own);
        let is_sent = rules.id.is_none() && rules.unknown.is_none() && !of_enum.selects_by_text();
        let untyped_discriminant = in_rust.filter(|own| is_sent && is_untyped(own)).cloned();
        // The unknown variant has no number of its own, so variants can be added after it.
        if rules.unknown.is_none() {
            next = match &discriminant {
                Discriminant::Literal(number) => Discriminant::Literal(number.saturating_add(1)),
                Discriminant::Constant(number) => Discriminant::Constant(quote!(#number + 1)),
                unnumbered => unnumbered.clone(),
            };
        }
        Variant {
            name,
            ident: variant.ident,
            docs: docs(&variant.attrs),
            discriminant,
            untyped_discriminant,
            unknown: rules.unknown.filter(|_| !is_other),
            skip: rules.skip,
            fields: fields(variant.fields, report),
        }
    };
    variants.into_iter().map(each).collect()
}

fn literal(expression: &Expr) -> Option<Discriminant> {
    let number = rules::signed_number.parse2(expression.to_token_stream());
    number.ok().map(Discriminant::Literal)
}

/// The value of an `id`, which may be of any integer type or of a built-in newtype.
fn constant(id: &Expr) -> Discriminant {
    Discriminant::Constant(match tokens::is_untyped(id) {
        true => quote!(__p::Constant::<i64>(#id).number()),
        false => quote_spanned!(id.span()=> __p::Constant(#id).number()),
    })
}

fn fields(fields: syn::Fields, report: &mut Report) -> Fields {
    let named = matches!(fields, syn::Fields::Named(_));
    let each = |(index, field): (usize, syn::Field)| Field {
        member: field
            .ident
            .map_or_else(|| Member::from(index), Member::Named),
        vis: field.vis,
        docs: docs(&field.attrs),
        ty: field.ty,
        rules: rules::of_field(&field.attrs, report),
    };
    Fields {
        named,
        list: fields.into_iter().enumerate().map(each).collect(),
    }
}

fn docs(attributes: &[Attribute]) -> Vec<Attribute> {
    attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("doc"))
        .cloned()
        .collect()
}
