//! Reads an item into the model.

mod rules;

use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Data, DeriveInput, Member};

use crate::model::{Body, Container, Field, Fields, Variant};
use crate::report::Report;
use crate::tokens;

pub(crate) fn container(input: DeriveInput, report: &mut Report) -> Container {
    let rules = rules::of_type(&input.attrs, report);
    let body = match input.data {
        Data::Struct(data) => Body::Struct(fields(data.fields, report)),
        Data::Enum(data) => Body::Enum(variants(data.variants, report)),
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
    Container {
        ident: input.ident,
        vis: input.vis,
        generics: input.generics,
        non_exhaustive,
        rules,
        body,
    }
}

fn variants(variants: impl IntoIterator<Item = syn::Variant>, report: &mut Report) -> Vec<Variant> {
    let mut next = 0;
    let each = |variant: syn::Variant| {
        let rules = rules::of_variant(&variant.attrs, report);
        if let (Some(id), Some(_)) = (&rules.id, &rules.unknown) {
            report.at(
                id.span,
                "the `unknown` variant keeps the number that it was read with, so it has no `id`",
            );
        }
        let in_rust = || {
            let (_, expression) = variant.discriminant.as_ref()?;
            let literal =
                syn::parse::Parser::parse2(rules::signed_number, quote::quote!(#expression));
            literal
                .map_err(|_| {
                    report.at(
                        expression.span(),
                        "the derive can read only a literal here; add `#[dss(id = ..)]`",
                    )
                })
                .ok()
        };
        let discriminant = rules.id.map(|id| id.value).or_else(in_rust).unwrap_or(next);
        // The unknown variant has no number of its own, so variants can be added after it.
        if rules.unknown.is_none() {
            next = discriminant.saturating_add(1);
        }
        Variant {
            name: rules.name.map_or_else(
                || tokens::snake_case(&variant.ident.unraw().to_string()),
                |name| name.value,
            ),
            ident: variant.ident,
            docs: docs(&variant.attrs),
            discriminant,
            unknown: rules.unknown,
            fields: fields(variant.fields, report),
        }
    };
    variants.into_iter().map(each).collect()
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
