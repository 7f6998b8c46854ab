//! The `Pack` impl.

use proc_macro2::TokenStream;
use quote::quote;

use super::context::{Context, Side, framing, in_variant};
use super::{bounds, columns, layout, newtype, read_back, schema, write};
use crate::model::{Body, Container, Variant};
use crate::plan::{self, Plan, WHOLE};

pub(crate) fn derive(container: &Container) -> TokenStream {
    let cx = &Context::new(container, Side::Pack);
    let records = &plan::records(container);
    let (read_back, needs) = read_back::method(cx, records);
    let header = bounds::header(cx, &container.ident, &container.generics, records, needs);
    let (layout, schema) = (layout::constant(cx, records), schema::constant(cx, records));
    let (body, runs) = match (plan::newtype(container, records), &container.body) {
        (Some(only), _) => (
            newtype::pack_one(cx, only),
            Some(newtype::pack_runs(cx, only)),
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
            (quote!({ let Self #pattern = self; #contents }), columns)
        }
        (None, Body::Enum(variants)) => (enumeration(cx, variants, records), None),
    };
    let (generics, body) = (cx.method_generics(), checked(cx, records, body));
    let early_checks = bounds::early_checks(cx, records);
    cx.enclosed(quote! {
        #header {
            #layout
            #schema
            #[inline(always)]
            fn pack_into<#generics>(&self, __out: &mut __E, __framing: __F) -> __dss::Result<()> #body
            #runs
            #read_back
        }
        #early_checks
    })
}

/// Puts the type's own check around a block: before it, and again if the value has lost anything.
fn checked(cx: &Context, records: &[Vec<Plan>], body: TokenStream) -> TokenStream {
    if !read_back::is_checked_whole(cx.container, records) {
        return body;
    }
    let (check, layout, dialect) = (
        cx.whole_check(quote!(self)),
        cx.layout_of(&quote!(Self)),
        &cx.dialect,
    );
    quote!({
        #check
        let __watch = __p::watch(__out, const { #layout.may_lose() });
        let __packed: __dss::Result<()> = #body;
        __packed?;
        let __whole = __p::watched(__out, __watch);
        if const { #layout.may_lose() } && __whole.is_lossy {
            __p::read_back::<Self, #dialect, _, _>(__out, #WHOLE, &[__whole], __framing)?;
        }
        __p::Ok(())
    })
}

/// Makes an expression of the statements that pack some fields, in a byte object if they may grow.
fn contents(cx: &Context, statements: TokenStream) -> TokenStream {
    let (framing, block) = (framing(cx.own_frame()), quote!({ #statements __p::Ok(()) }));
    match cx.container.rules.extensible {
        Some(_) => quote!(__p::pack_extensible(__out, #framing, |__out| #block)),
        None => block,
    }
}

fn enumeration(cx: &Context, variants: &[Variant], records: &[Vec<Plan>]) -> TokenStream {
    if variants.is_empty() {
        return quote!({ match *self {} });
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
        .map(|(variant, plans)| self::variant(cx, variant, plans));
    let unknown: Vec<_> = unknown.iter().map(|variant| &variant.ident).collect();
    let unknown_fields = contents(
        cx,
        quote!(__p::pack_unknown(__out, __unknown, &[#(#numbers),*])?;),
    );
    quote!({
        let __discriminant = match self {
            #(Self::#idents { .. } => #numbers,)*
            #(Self::#unknown(__unknown) => __dss::UnknownVariant::discriminant(__unknown),)*
        };
        __p::pack_number::<#ty, #dialect>(__out, __discriminant, #framing)?;
        match self { #(#arms)* #(Self::#unknown(__unknown) => #unknown_fields,)* }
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
        // Each field takes the variant's name with its own, which saves a closure.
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
