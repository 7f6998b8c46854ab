//! The header of an impl: its parameters and its `where` clause.
//!
//! An impl applies in each dialect that has all its fields' types, so it is bounded on those types.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{Generics, Ident, parse_quote};

use super::context::{Context, Side, view_lifetime};
use crate::model::{Body, Presence, Select, value};
use crate::plan::{ListCount, Optional, Plan};
use crate::reach::{Leaves, Reach};
use crate::tokens;

/// A type that is spelled with only these names exists in every dialect, and needs no bound.
const EVERYWHERE: &[&str] = &[
    "bool",
    "u8",
    "u16",
    "u32",
    "u64",
    "u128",
    "i8",
    "i16",
    "i32",
    "i64",
    "i128",
    "f32",
    "f64",
    "str",
    "String",
    "Vec",
    "Option",
    "Box",
    "Cow",
    "usize",
    "isize",
    "char",
    "Nullable",
    "__p",
    "__dss",
    "View",
    "UnknownFields",
];

/// `impl<..> Trait for Name<..> where ..`, with `extra` among the bounds.
pub(super) fn header(
    cx: &Context,
    ident: &Ident,
    generics: &Generics,
    records: &[Vec<Plan>],
    extra: Vec<TokenStream>,
) -> TokenStream {
    let inferred = [inferred(cx, records), extra].concat();
    header_of(cx, cx.the_trait(), ident, generics, inferred)
}

/// The header of an impl beside `Pack` that reads any input, however long the type itself borrows.
pub(super) fn any_input_header(
    cx: &Context,
    the_trait: TokenStream,
    records: &[Vec<Plan>],
    extra: &[TokenStream],
) -> TokenStream {
    let (ident, generics) = (&cx.container.ident, &cx.container.generics);
    let mut parameters = generics.clone();
    parameters.params.insert(0, parse_quote!('__de));
    let bounds = chosen(cx, [&inferred(cx, records), extra].concat());
    assemble(cx, the_trait, ident, generics, parameters, bounds)
}

/// Like [`header`], for any trait. `inferred` is used unless the type has a `bound` rule.
pub(super) fn header_of(
    cx: &Context,
    the_trait: TokenStream,
    ident: &Ident,
    generics: &Generics,
    inferred: Vec<TokenStream>,
) -> TokenStream {
    let mut bounds = chosen(cx, inferred);
    let mut full = generics.clone();
    if cx.side == Side::Unpack {
        let borrowed: Vec<_> = generics
            .lifetimes()
            .map(|parameter| &parameter.lifetime)
            .collect();
        // A view borrows for exactly as long as its input lives, so the two outlive each other.
        bounds.extend(borrowed.iter().map(|lifetime| quote!(#lifetime: '__de)));
        full.params.insert(0, parse_quote!('__de: #(#borrowed)+*));
    }
    assemble(cx, the_trait, ident, generics, full, bounds)
}

fn chosen(cx: &Context, inferred: Vec<TokenStream>) -> Vec<TokenStream> {
    let mut bounds = match value(&cx.container.rules.bound) {
        Some(types) => types.iter().map(|ty| bound(ty, cx.the_trait())).collect(),
        None => inferred,
    };
    let mut seen = HashSet::new();
    bounds.retain(|bound| seen.insert(bound.to_string()));
    bounds
}

/// `generics` are the type's, and `full` the impl's but for its dialect.
fn assemble(
    cx: &Context,
    the_trait: TokenStream,
    ident: &Ident,
    generics: &Generics,
    mut full: Generics,
    bounds: Vec<TokenStream>,
) -> TokenStream {
    if cx.serves_any_dialect() {
        full.params.push(parse_quote!(__D: __dss::Dialect));
    }
    let (parameters, arguments) = (full.split_for_impl().0, generics.split_for_impl().1);
    let own = generics
        .where_clause
        .iter()
        .flat_map(|clause| &clause.predicates);
    quote!(#[automatically_derived] impl #parameters #the_trait for #ident #arguments where #(#own,)* #(#bounds,)*)
}

pub(super) fn inferred(cx: &Context, records: &[Vec<Plan>]) -> Vec<TokenStream> {
    let mut bounds: Vec<_> = records
        .iter()
        .flatten()
        .flat_map(|plan| of_field(cx, plan))
        .collect();
    if matches!(cx.container.body, Body::Enum(_)) && is_needed(cx, &cx.discriminant()) {
        bounds.push(bound(&cx.discriminant(), cx.the_trait()));
    }
    bounds
}

pub(super) fn of_field(cx: &Context, plan: &Plan) -> Vec<TokenStream> {
    let (dialect, the_trait) = (&cx.dialect, cx.the_trait());
    let mut asked = Vec::new();
    match (&plan.list, cx.side) {
        _ if plan.conversion.is_some() => asked.extend(
            plan.parts
                .iter()
                .map(|part| (part.clone(), the_trait.clone())),
        ),
        (None, _) => asked.push((plan.wire.clone(), the_trait.clone())),
        (Some(_), Side::Unpack) => {
            asked.push((plan.wire.clone(), quote!(__p::UnpackList<'__de, #dialect>)))
        }
        (Some(_), Side::Pack) => {
            let list = if matches!(plan.select(), Some(Select::GlobalOnly)) {
                quote!(GlobalOnly)
            } else {
                quote!(PackList)
            };
            asked.extend([
                (plan.wire.clone(), quote!(__p::#list<#dialect>)),
                (plan.item.clone(), the_trait.clone()),
            ]);
        }
    }
    if let Some(ListCount::Own(count)) = plan.list.as_ref().map(|list| &list.count) {
        asked.push((count.clone(), the_trait.clone()));
    }
    if let Some(Optional::Marked(Presence::Flag(flag))) = &plan.option {
        asked.push((flag.to_token_stream(), the_trait.clone()));
    }
    asked.extend(
        plan.envelope()
            .map(|envelope| (envelope.to_token_stream(), quote!(__p::Envelope<#dialect>))),
    );

    let needed = asked.into_iter().filter(|(ty, _)| is_needed(cx, ty));
    // A bound on a type that contains this one would be cyclic, so its type parameters are bounded
    // instead.
    needed
        .filter(|(ty, _)| !cx.container.is_named_in(ty))
        .map(|(ty, asked)| bound(&ty, asked))
        .chain(of_recursive(cx, plan))
        .collect()
}

fn of_recursive(cx: &Context, plan: &Plan) -> Vec<TokenStream> {
    let is_view = tokens::names(&plan.wire).iter().any(|name| name == "View");
    let lifetime = view_lifetime();
    let keys = Reach::of(&plan.field.ty, Leaves::All).keys();
    let each = |parameter: Ident| {
        let the_trait = cx.the_trait();
        if !is_view {
            return bound(&parameter, the_trait);
        }
        let of_view = bound(
            &quote!(__dss::View<#lifetime, #parameter>),
            the_trait.clone(),
        );
        // The view of a map compares its keys as their owned type.
        match keys
            .iter()
            .any(|key| tokens::names(key).contains(&parameter))
        {
            true => quote!(#of_view, #parameter: #the_trait + __dss::FromView<#lifetime>),
            false => of_view,
        }
    };
    if cx.container.is_named_in(&plan.wire) {
        cx.container
            .parameters_in(&plan.wire)
            .into_iter()
            .map(each)
            .collect()
    } else {
        Vec::new()
    }
}

fn bound(ty: &impl ToTokens, asked: TokenStream) -> TokenStream {
    quote!(#ty: #asked)
}

pub(super) fn serves_every_dialect(ty: &impl ToTokens) -> bool {
    tokens::names(ty)
        .iter()
        .all(|name| EVERYWHERE.iter().any(|known| name == known))
}

fn is_needed(cx: &Context, ty: &impl ToTokens) -> bool {
    !cx.container.parameters_in(ty).is_empty()
        || cx.serves_any_dialect() && !serves_every_dialect(ty)
}

/// Generates a function that fails to compile if a field's type has a layout in no dialect.
pub(super) fn early_checks(cx: &Context, records: &[Vec<Plan>]) -> TokenStream {
    let is_concrete = |plan: &&Plan| {
        let has_constant = cx.container.generics.const_params().next().is_some();
        !has_constant
            && cx.container.parameters_in(&plan.wire).is_empty()
            && !cx.container.is_named_in(&plan.wire)
    };
    let function = if cx.side == Side::Pack {
        quote!(packs)
    } else {
        quote!(unpacks)
    };
    let checks = records
        .iter()
        .flatten()
        .filter(is_concrete)
        .flat_map(|plan| {
            let types = if plan.conversion.is_some() {
                &plan.parts[..]
            } else {
                std::slice::from_ref(&plan.wire)
            };
            types.iter().map(move |ty| (plan, ty))
        })
        .filter(|(_, ty)| is_needed(cx, ty))
        .map(|(plan, ty)| {
            let ty = tokens::with_lifetime(ty, &parse_quote!('static));
            quote_spanned!(plan.span()=> __p::Probe::<#ty>::#function();)
        })
        .collect::<TokenStream>();
    if checks.is_empty() {
        return checks;
    }
    quote!(fn __fields_have_a_layout() { #checks })
}
