//! The `Unpack` impls of a type and of its view.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::Expr;

use super::context::{Context, Side, framing, id_of, in_variant, view_lifetime};
use super::{
    aliases, bounds, columns, from_view, layout, newtype, read, read_back, refill, view,
    view_traits,
};
use crate::model::{Body, Container, Fields, Variant, ViewRules, value};
use crate::plan::{self, Plan};

/// Whether the impl is for the type itself or for its view, and that one's check.
#[derive(Clone, Copy)]
struct Target<'a> {
    /// A view has only the fields that are sent.
    is_view: bool,
    check: Option<&'a Expr>,
}

pub(crate) fn derive(container: &Container) -> syn::Result<TokenStream> {
    let cx = &Context::new(container, Side::Unpack);
    cx.require_direction()?;
    let records = &plan::records(container);
    let header = bounds::header(
        cx,
        &container.ident,
        &container.generics,
        records,
        Vec::new(),
    );
    let items = items(
        cx,
        records,
        Target {
            is_view: false,
            check: value(&container.rules.check),
        },
    );
    let refill = refill::method(cx, records);
    let early_checks = bounds::early_checks(cx, records);
    let (view_type, view_impls) = value(&container.rules.view)
        .map(|rules| with_view(cx, records, rules))
        .unwrap_or_default();
    let rechecks = read_back::rechecks(cx, records);
    let impls = cx.enclosed(quote!(#header { #items #refill } #early_checks #rechecks #view_impls));
    Ok(quote!(#view_type #impls))
}

/// The view's declaration, and its impls.
fn with_view(cx: &Context, records: &[Vec<Plan>], rules: &ViewRules) -> (TokenStream, TokenStream) {
    let check = value(&rules.check);
    let Some(view) = view::View::new(cx, records, value(&rules.name)) else {
        return (TokenStream::new(), view::own(cx));
    };
    let viewed = |plans: &Vec<_>| {
        plans
            .iter()
            .map(|plan| view::plan(cx, plan, &view_lifetime()))
            .collect()
    };
    let viewed: Vec<Vec<_>> = records.iter().map(viewed).collect();
    let header = bounds::header(cx, &view.ident, &view.generics, &viewed, Vec::new());
    let (items, viewable) = (
        items(
            cx,
            &viewed,
            Target {
                is_view: true,
                check,
            },
        ),
        view.viewable(cx),
    );
    let standard = view_traits::impls(cx, &view, records);
    let ways_back = from_view::impls(cx, &view, records, rules.pack.is_some());
    (
        view.declaration(cx, records),
        quote!(#viewable #standard #header { #items } #ways_back),
    )
}

fn items(cx: &Context, records: &[Vec<Plan>], target: Target) -> TokenStream {
    let (container, layout) = (cx.container, layout::constant(cx, records));
    let check = target
        .check
        .map(|check| quote!(__p::located(__p::check::<Self>(&__value, #check), "", __at)?;));
    if let Some(only) = plan::newtype(container, records) {
        let methods = newtype::unpack(cx, only, &check);
        return quote!(#layout #methods);
    }
    let mut columns = None;
    let value = match &container.body {
        Body::Struct(fields) => {
            let construct = construct(cx, quote!(Self), fields, &records[0], target.is_view);
            columns = container
                .rules
                .columns
                .as_ref()
                .map(|_| columns::unpack(cx, &records[0], &construct));
            contents(cx, read::fields(cx, &records[0]), construct)
        }
        Body::Enum(variants) => enumeration(cx, variants, records, target),
    };
    let body = match check {
        Some(check) => {
            quote!(let __at = __input.offset(); let __value: __dss::Result<Self> = #value; let __value = __value?; #check __p::Ok(__value))
        }
        None => value,
    };
    let guards = (!target.is_view).then(|| aliases::guards(records));
    let generics = cx.method_generics();
    quote! {
        #layout
        #[inline(always)]
        fn unpack_from<#generics>(__input: &mut __R, __framing: __F) -> __dss::Result<Self> { #guards #body }
        #columns
    }
}

pub(super) fn construct(
    cx: &Context,
    path: TokenStream,
    fields: &Fields,
    plans: &[Plan],
    is_view: bool,
) -> TokenStream {
    if cx.container.is_converted {
        return plan::binding(0).into_token_stream();
    }
    let sent = plan::members(plans).map(|plan| {
        let member = if is_view {
            plan.member_in_view()
        } else {
            plan.field.member.clone()
        };
        let binding = plan.binding();
        quote!(#member: #binding)
    });
    let skipped = fields.skipped().filter(|_| !is_view).map(|field| {
        let (member, default) = (&field.member, read::skipped_value(field));
        quote!(#member: #default)
    });
    quote!(#path { #(#sent,)* #(#skipped,)* })
}

/// Turns the statements that read some fields into an expression. An extensible type reads them
/// from a byte object.
pub(super) fn contents(
    cx: &Context,
    statements: TokenStream,
    construct: TokenStream,
) -> TokenStream {
    let framing = framing(cx.own_frame());
    let block = quote!({ #statements __p::Ok(#construct) });
    match cx.container.rules.extensible {
        Some(_) => {
            quote!(__p::unpack_extensible(__input, #framing, |__input| #block))
        }
        None => block,
    }
}

fn enumeration(
    cx: &Context,
    variants: &[Variant],
    records: &[Vec<Plan>],
    target: Target,
) -> TokenStream {
    let (own_name, discriminant) = (cx.container.name(), discriminant(cx));
    let sent = variants.iter().filter(|variant| variant.is_sent());
    let (mut arms, mut other) = (Vec::new(), None);
    for (variant, plans) in sent.zip(records) {
        let (id, value) = (id_of(variant), self::variant(cx, variant, plans, target));
        match variant.is_other() {
            true => other = Some(quote!({ __p::unread(__input, __start); #value })),
            false => arms.push(quote!(#id => #value,)),
        }
    }
    let start = other
        .as_ref()
        .map(|_| quote!(let __start = __input.remaining();));
    let refuse = match cx.container.rules.selects_by_text() {
        true => quote!(unknown_name),
        false => quote!(unknown_variant),
    };
    let otherwise = match variants.iter().find(|variant| variant.unknown.is_some()) {
        Some(Variant { ident, .. }) => contents(
            cx,
            TokenStream::new(),
            quote!(Self::#ident(__p::unpack_unknown(__input, __other)?)),
        ),
        None => other.unwrap_or_else(|| quote!(__p::Err(__p::#refuse(#own_name, __other, __at)))),
    };
    quote!({
        let __at = __input.offset();
        #start
        match #discriminant? { #(#arms)* __other => #otherwise }
    })
}

/// An expression that reads an enum's discriminant, as a `Result`.
pub(super) fn discriminant(cx: &Context) -> TokenStream {
    let (dialect, ty, framing) = (&cx.dialect, cx.discriminant(), framing(cx.own_frame()));
    match cx.container.rules.selects_by_text() {
        true => quote!(__p::unpack_value::<&str, #dialect, _, _>(__input, #framing)),
        false => quote!(__p::unpack_number::<#ty, #dialect>(__input, #framing)),
    }
}

fn variant(cx: &Context, variant: &Variant, plans: &[Plan], target: Target) -> TokenStream {
    let Variant {
        ident,
        name,
        fields,
        ..
    } = variant;
    let construct = construct(cx, quote!(Self::#ident), fields, plans, target.is_view);
    match plans {
        _ if cx.container.rules.extensible.is_some() => {}
        [] => return quote!(__p::Ok(#construct)),
        [only] if only.name.is_empty() && only.is_plain() => {
            let (wire, dialect, framing) = (&only.wire, &cx.dialect, framing(only.frame));
            return quote_spanned!(only.span()=>
                __p::unpack_variant::<#wire, #dialect, _, _>(__input, #framing, #name, Self::#ident)
            );
        }
        _ => {}
    }
    in_variant(name, contents(cx, read::fields(cx, plans), construct))
}
