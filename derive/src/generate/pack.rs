//! The `Pack` impl.

use proc_macro2::TokenStream;
use quote::quote;

use super::context::{Context, Side, frame_of, framing, inlined};
use super::{bounds, columns, conditions, layout, newtype, schema, write};
use crate::model::{Body, Container, Variant};
use crate::plan::{self, Plan};

pub(crate) fn derive(container: &Container) -> TokenStream {
    let cx = &Context::new(container, Side::Pack);
    let records = &plan::records(container);
    let (conditions, needs) = conditions::method(cx, records);
    let header = bounds::header(cx, &container.ident, &container.generics, records, needs);
    let (layout, schema) = (layout::constant(cx, records), schema::constant(cx, records));
    let methods = match plan::newtype(container, records) {
        Some(only) => newtype::pack(cx, only),
        None => methods(cx, records),
    };
    let early_checks = bounds::early_checks(cx, records);
    cx.enclosed(quote!(#header { #layout #schema #methods #conditions } #early_checks))
}

fn methods(cx: &Context, records: &[Vec<Plan>]) -> TokenStream {
    let (inline, body) = match &cx.container.body {
        Body::Struct(_) => {
            let (pattern, fields) = (
                pattern(&records[0]),
                contents(cx, write::fields(cx, &records[0])),
            );
            (inlined(), quote!(let Self #pattern = self; #fields))
        }
        Body::Enum(variants) => (quote!(#[inline]), enumeration(cx, variants, records)),
    };
    let (generics, check) = (cx.method_generics(), cx.whole_check(quote!(self)));
    let columns = cx
        .container
        .rules
        .columns
        .as_ref()
        .map(|_| columns::pack(cx, &records[0]));
    quote! {
        #inline
        fn pack_into<#generics>(&self, __out: &mut __E, __framing: __F) -> __dss::Result<()> { #check #body }
        #columns
    }
}

fn pattern(plans: &[Plan]) -> TokenStream {
    let (members, bindings): (Vec<_>, Vec<_>) = plans
        .iter()
        .map(|plan| (&plan.field.member, plan.binding()))
        .unzip();
    quote!({ #(#members: #bindings,)* .. })
}

/// Makes an expression of the statements that pack some fields, in a byte object if they may grow.
fn contents(cx: &Context, statements: TokenStream) -> TokenStream {
    let (dialect, frame) = (&cx.dialect, frame_of(cx.own_frame()));
    let block = quote!({ #statements __p::Ok(()) });
    match cx.container.rules.extensible {
        Some(_) => {
            quote!(__p::enclose(__out, __p::Blob::byte_object::<#dialect>(), #frame, |__out| #block))
        }
        None => block,
    }
}

fn enumeration(cx: &Context, variants: &[Variant], records: &[Vec<Plan>]) -> TokenStream {
    if variants.is_empty() {
        return quote!(match *self {});
    }
    let (dialect, ty, framing) = (&cx.dialect, cx.discriminant(), framing(cx.own_frame()));
    let (unknown, known): (Vec<_>, Vec<_>) = variants
        .iter()
        .partition(|variant| variant.unknown.is_some());
    let (idents, numbers): (Vec<_>, Vec<_>) = known
        .iter()
        .map(|variant| (&variant.ident, variant.discriminant))
        .unzip();
    let arms = known
        .iter()
        .zip(records)
        .map(|(Variant { ident, name, .. }, plans)| {
            let (pattern, fields) = (pattern(plans), contents(cx, write::fields(cx, plans)));
            quote!(Self::#ident #pattern => __p::in_variant(#name, || #fields),)
        });
    let unknown: Vec<_> = unknown.iter().map(|variant| &variant.ident).collect();
    let unknown_fields = contents(
        cx,
        quote!(__p::pack_unknown(__out, __unknown, &[#(#numbers),*])?;),
    );
    quote! {
        let __discriminant = match self {
            #(Self::#idents { .. } => #numbers,)*
            #(Self::#unknown(__unknown) => __dss::UnknownVariant::discriminant(__unknown),)*
        };
        __p::pack_number::<#ty, #dialect>(__out, __discriminant, #framing)?;
        match self { #(#arms)* #(Self::#unknown(__unknown) => #unknown_fields,)* }
    }
}
