//! The statements that unpack a record's fields, each into a variable of its own.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::context::{Context, frame_of, framing, framing_type, let_apart};
use crate::model::{Presence, value};
use crate::plan::{self, Condition, ListCount, Optional, Plan};

pub(super) fn fields(cx: &Context, plans: &[Plan]) -> TokenStream {
    let groups = plans.chunk_by(|a, b| a.is_one_value() && b.is_one_value());
    groups
        .map(|group| {
            if let [plan] = group {
                field(cx, plan)
            } else {
                fused(cx, group)
            }
        })
        .collect()
}

/// Neighbours of fixed width share one check of the length.
fn fused(cx: &Context, plans: &[Plan]) -> TokenStream {
    let dialect = &cx.dialect;
    let extents = plans.iter().map(|plan| cx.extent(plan));
    let probes = plans.iter().map(|plan| {
        let (name, wire, framing) = (&plan.name, &plan.wire, framing_type(plan.frame));
        quote_spanned!(plan.span()=> (#name, __p::probe::<#wire, #dialect, __R, #framing>))
    });
    let statements = plans.iter().enumerate().map(|(index, plan)| {
        let field = field(cx, plan);
        quote!(__p::require(__input, __widths[#index], &__probes[#index..])?; #field)
    });
    quote! {
        let __widths = const { __p::stretches([#(#extents),*]) };
        let __probes: &[__p::Probe<__R>] = const { &[#(#probes),*] };
        #(#statements)*
    }
}

/// Turns a failed step into the record's error, with the field's name and offset.
pub(super) fn or_fail(plan: &Plan) -> TokenStream {
    let name = &plan.name;
    quote!(.map_err(|__error| __p::locate(__error, #name, __at))?)
}

pub(super) fn field_check(plan: &Plan) -> Option<TokenStream> {
    let (binding, or_fail) = (plan.binding(), or_fail(plan));
    value(&plan.field.rules.check).map(|check| quote!(__p::check(&#binding, #check) #or_fail;))
}

pub(super) fn field(cx: &Context, plan: &Plan) -> TokenStream {
    let (binding, check) = (plan.binding(), field_check(plan));
    let mut read = optional(cx, plan);
    if let Some(default) = value(&plan.field.rules.default) {
        let default = default_value(default.as_ref(), plan.span());
        read = quote!(if __input.remaining().is_empty() { #default } else { #read });
    }
    // The condition comes first: a last field that it left out is empty, not missing.
    if let Some(condition) = &plan.condition {
        let condition = evaluated(condition);
        let empty = default_value(None, plan.span());
        read = quote!(if #condition { #read } else { #empty });
    }
    let held = &plan.held;
    let ty = if plan.option.is_some() {
        quote!(__p::Option<#held>)
    } else {
        quote!(#held)
    };
    let read = let_apart(quote!(#binding), ty, read);
    quote!(let __at = __input.offset(); #read #check)
}

pub(super) fn default_value(
    expression: Option<&syn::Expr>,
    span: proc_macro2::Span,
) -> TokenStream {
    expression.map_or_else(
        || quote_spanned!(span=> __p::Default::default()),
        |expression| quote!(#expression),
    )
}

/// A condition, with each field that it names bound by reference.
pub(super) fn evaluated(condition: &Condition) -> TokenStream {
    let (names, bindings): (Vec<_>, Vec<_>) = condition
        .operands
        .iter()
        .map(|(name, index)| (name, plan::binding(*index)))
        .unzip();
    let expression = condition.expression;
    quote!({ #(let #names = &#bindings;)* let __holds: bool = #expression; __holds })
}

fn optional(cx: &Context, plan: &Plan) -> TokenStream {
    let (dialect, or_fail, framing, wire) =
        (&cx.dialect, or_fail(plan), framing(plan.frame), &plan.wire);
    let held = enveloped(cx, plan);
    let some = quote!(__p::Some(#held #or_fail));
    match &plan.option {
        None => quote!(#held #or_fail),
        Some(Optional::Conditional) => some,
        Some(Optional::Marked(Presence::Trailing)) => {
            quote!(if __input.remaining().is_empty() { __p::None } else { #some })
        }
        Some(Optional::Marked(Presence::Flag(flag))) => {
            quote!(if __p::unpack_number::<#flag, #dialect>(__input, #framing) #or_fail == 0 { __p::None } else { #some })
        }
        Some(Optional::Marked(Presence::Reserved(none))) => {
            let option = quote!(__p::unless_reserved(__p::unpack_value::<#wire, #dialect, _, _>(__input, #framing) #or_fail, #none));
            match &plan.conversion {
                Some(plan::Conversion { from_wire, .. }) => {
                    quote!(#option.map(#from_wire).transpose() #or_fail)
                }
                None => option,
            }
        }
    }
}

/// An expression that gives a `Result` of the field's value.
fn enveloped(cx: &Context, plan: &Plan) -> TokenStream {
    let dialect = &cx.dialect;
    let Some(envelope) = plan.envelope() else {
        return held(cx, plan, &framing(plan.frame));
    };
    let (frame, contents) = (frame_of(plan.frame), held(cx, plan, &quote!(__dss::Call)));
    quote! {
        __p::disclose(__input, <#envelope as __p::Envelope<#dialect>>::BLOB, #frame, |__input| {
            #contents.and_then(|__value| __p::finish(__input).map(|()| __value))
        })
    }
}

fn held(cx: &Context, plan: &Plan, framing: &TokenStream) -> TokenStream {
    let (dialect, wire, span) = (&cx.dialect, &plan.wire, plan.span());
    let from_wire = plan
        .conversion
        .as_ref()
        .map(|conversion| &conversion.from_wire);
    let Some(list) = &plan.list else {
        let convert = from_wire.map(|from_wire| quote!(.and_then(#from_wire)));
        return quote_spanned!(span=> __p::unpack_value::<#wire, #dialect, _, _>(__input, #framing) #convert);
    };
    let spacing = &list.spacing;
    let items = match &list.count {
        ListCount::Own(count) => {
            quote_spanned!(span=> __p::unpack_counted::<#count, #spacing, #wire, #dialect>(__input, #framing))
        }
        ListCount::Call => quote_spanned!(span=> __p::unpack_call::<#wire, #dialect>(__input)),
        ListCount::Rest => {
            quote_spanned!(span=> __p::unpack_rest::<#wire, #dialect>(__input, #framing))
        }
        ListCount::From(index) => {
            let count = plan::binding(*index);
            quote_spanned!(span=> __p::unpack_announced::<#spacing, #wire, #dialect>(__input, #count, #framing))
        }
    };
    let convert = from_wire.map(
        |from_wire| quote!(.and_then(|__items| __p::convert_all(__input, __items, #from_wire))),
    );
    quote!(#items #convert)
}
