//! The `Pack` impl.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::context::{Context, Side, framing, id_of, in_variant};
use super::{aliases, bounds, columns, layout, newtype, read_back, schema, write};
use crate::model::{Body, Container, Discriminant, Field, Variant};
use crate::plan::{self, Plan};

pub(crate) fn derive(container: &Container) -> syn::Result<TokenStream> {
    let cx = &Context::new(container, Side::Pack);
    cx.require_direction()?;
    let records = &plan::records(container);
    let (formulas, needs) = read_back::formulas(cx, records);
    let header = bounds::header(cx, &container.ident, &container.generics, records, needs);
    let (layout, schema) = (layout::constant(cx, records), schema::constant(cx, records));
    let (body, runs) = match (plan::newtype(container, records), &container.body) {
        (Some(only), _) => (
            newtype::pack_one(cx, only),
            Some(newtype::pack_runs(cx, records, only)),
        ),
        (None, Body::Struct(fields)) => {
            let plans = &records[0];
            let (pattern, contents) = (
                write::pattern(fields, plans),
                contents(cx, write::fields(cx, fields, plans)),
            );
            let columns = container
                .rules
                .columns
                .as_ref()
                .map(|_| columns::pack(cx, fields, plans));
            let bindings = match container {
                Container {
                    is_converted: true, ..
                } => {
                    let whole = plan::binding(0);
                    quote!(let #whole = self;)
                }
                Container {
                    is_packed: true, ..
                } => write::copies(plans),
                _ => quote!(let Self #pattern = self;),
            };
            (quote!({ #bindings #contents }), columns)
        }
        (None, Body::Enum(variants)) => (enumeration(cx, variants, records), None),
    };
    let body = read_back::checked(
        cx,
        records,
        cx.whole_check(quote!(self)),
        quote!(Alone),
        body,
    );
    let (generics, guards) = (cx.method_generics(), aliases::guards(records));
    let early_checks = bounds::early_checks(cx, records);
    let distinct = distinct_discriminants(container);
    Ok(cx.enclosed(quote! {
        #header {
            #layout
            #schema
            #[inline(always)]
            fn pack_into<#generics>(&self, __out: &mut __E, __framing: __F) -> __dss::Result<()> { #guards #body }
            #runs
        }
        #formulas
        #early_checks
        #distinct
    }))
}

/// Asserts at compile time that the discriminants differ. The derive itself can compare only
/// literals.
fn distinct_discriminants(container: &Container) -> Option<TokenStream> {
    let Body::Enum(variants) = &container.body else {
        return None;
    };
    let known: Vec<_> = variants
        .iter()
        .filter(|variant| variant.is_sent() && !variant.is_other())
        .collect();
    known
        .iter()
        .find(|variant| matches!(variant.discriminant, Discriminant::Constant(_)))?;
    let numbers: Vec<_> = known.iter().map(|variant| id_of(variant)).collect();
    let checks = known
        .iter()
        .enumerate()
        .map(|(index, Variant { ident, .. })| {
            let message = format!("an earlier variant has the discriminant of `{ident}` already");
            quote_spanned!(ident.span()=> ::core::assert!(__p::is_first(__IDS, #index), #message);)
        });
    Some(quote!(const __IDS: &[i128] = &[#(#numbers),*]; #(#checks)*))
}

/// Turns the statements that pack some fields into an expression. An extensible type wraps them in
/// a byte object.
fn contents(cx: &Context, statements: TokenStream) -> TokenStream {
    let (framing, block) = (framing(cx.own_frame()), quote!({ #statements __p::Ok(()) }));
    match cx.container.rules.extensible {
        Some(_) => {
            quote!(__p::pack_extensible(__out, #framing, #[cfg_attr(not(debug_assertions), inline(always))] |__out| #block))
        }
        None => block,
    }
}

fn enumeration(cx: &Context, variants: &[Variant], records: &[Vec<Plan>]) -> TokenStream {
    if variants.is_empty() {
        return quote!({ match *self {} });
    }
    let sent = variants.iter().filter(|variant| variant.is_sent());
    let listed = sent.clone().filter(|variant| !variant.is_other());
    let (idents, ids): (Vec<_>, Vec<_>) = listed
        .map(|variant| (&variant.ident, id_of(variant)))
        .unzip();
    let (skipped, skipped_names): (Vec<_>, Vec<_>) = variants
        .iter()
        .filter(|variant| variant.skip.is_some())
        .map(|variant| (&variant.ident, &variant.name))
        .unzip();
    let arms = sent
        .zip(records)
        .map(|(variant, plans)| self::variant(cx, variant, plans));
    let unknown: Vec<_> = variants
        .iter()
        .filter(|variant| variant.unknown.is_some())
        .map(|variant| &variant.ident)
        .collect();
    let unknown_fields = contents(
        cx,
        quote!(__p::pack_unknown(__out, __unknown, &[#(#ids),*])?;),
    );
    let discriminant = discriminant(
        cx,
        &ids,
        quote! {
            #(Self::#idents { .. } => #ids,)*
            #(Self::#skipped { .. } => __p::never_sent(#skipped_names)?,)*
            #(Self::#unknown(__unknown) => __dss::UnknownVariant::discriminant(__unknown),)*
        },
    );
    quote!({
        #discriminant
        match self { #(#arms)* #(Self::#unknown(__unknown) => #unknown_fields,)* #(Self::#skipped { .. } => __p::Ok(()),)* }
    })
}

/// The statements that write the discriminant, which the match `arms` give. `ids` are all the known ones.
fn discriminant(cx: &Context, ids: &[TokenStream], arms: TokenStream) -> TokenStream {
    let (dialect, ty, framing) = (&cx.dialect, cx.discriminant(), framing(cx.own_frame()));
    let (pack, held) = match cx.container.rules.selects_by_text() {
        true => (
            quote!(pack_value::<str, #dialect, _, _>),
            quote!(__held.as_str()),
        ),
        false => (
            quote!(pack_number::<#ty, #dialect, _>),
            quote!(__dss::Integer::to_i128(*__held)),
        ),
    };
    let Some((Variant { ident, name, .. }, Field { member, .. })) = cx.container.other_variant()
    else {
        return quote!(let __discriminant = match self { #arms }; __p::#pack(__out, __discriminant, #framing)?;);
    };
    // That variant writes its discriminant as a field.
    quote!('__written: {
        let __discriminant = match self {
            #arms
            Self::#ident { #member: __held, .. } => {
                __p::named(__p::is_unlisted(#held, &[#(#ids),*]), #name)?;
                break '__written;
            }
        };
        #[allow(unreachable_code)]
        __p::#pack(__out, __discriminant, #framing)?;
    })
}

fn variant(
    cx: &Context,
    Variant {
        ident,
        name,
        fields,
        ..
    }: &Variant,
    plans: &[Plan],
) -> TokenStream {
    let is_simple = cx.container.rules.extensible.is_none() && fields.list.len() == plans.len();
    let body = if is_simple && plans.iter().all(Plan::is_plain) {
        // Each field's error name includes the variant's, which saves the closure of `in_variant`.
        let statements = plans.iter().map(|plan| {
            let path = if plan.name.is_empty() {
                name.clone()
            } else {
                format!("{name}.{}", plan.name)
            };
            write::held(cx, plan, &framing(plan.frame), &path)
        });
        contents(cx, statements.collect())
    } else {
        in_variant(name, contents(cx, write::fields(cx, fields, plans)))
    };
    let pattern = write::pattern(fields, plans);
    quote!(Self::#ident #pattern => #body,)
}
