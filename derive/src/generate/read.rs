//! The statements that unpack a record's fields, each into a variable of its own.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};

use super::context::{Context, framing, tried};
use super::count;
use crate::conversion::Conversion;
use crate::model::{self, Presence};
use crate::plan::{self, Formula, List, ListCount, Optional, Plan};

pub(super) fn fields(cx: &Context, plans: &[Plan]) -> TokenStream {
    plans.iter().map(|plan| field(cx, plan)).collect()
}

/// An expression that reads the field's wire type, as a `Result` with `name` in the path of an
/// error.
pub(super) fn value(cx: &Context, plan: &Plan, framing: &TokenStream, name: &str) -> TokenStream {
    let (wire, dialect) = (&plan.wire, &cx.dialect);
    quote_spanned!(plan.span()=> __p::unpack_field::<#wire, #dialect, _, _>(__input, #framing, #name))
}

/// Unwraps the `Result` of `step`, or returns its error with the field's name and offset.
pub(super) fn or_fail(step: TokenStream, name: &str) -> TokenStream {
    tried(quote!(__p::located(#step, #name, __at)))
}

pub(super) fn field_check(plan: &Plan) -> Option<TokenStream> {
    let (binding, check) = (plan.binding(), plan.check?);
    let checked = or_fail(quote!(__p::check(&#binding, #check)), &plan.name);
    Some(quote!(#checked;))
}

pub(super) fn field(cx: &Context, plan: &Plan) -> TokenStream {
    let (binding, mut read) = (plan.binding(), optional(cx, plan));
    if plan.is_plain() {
        return quote!(let #binding = #read;);
    }
    if let Some(default) = model::value(&plan.field.rules.default) {
        let default = default_value(default.as_ref(), plan.span());
        read = quote!(if __input.remaining().is_empty() { #default } else { #read });
    }
    // The condition is tested first: a last field that it leaves out is empty, and does not get its
    // `default`.
    if let Some(condition) = &plan.condition {
        let (holds, empty) = (
            evaluated(condition, quote!(&)),
            default_value(None, plan.span()),
        );
        read = quote!(if #holds { #read } else { #empty });
    }
    let (held, check) = (&plan.held, field_check(plan));
    let ty = if plan.option.is_some() {
        quote!(__p::Option<#held>)
    } else {
        quote!(#held)
    };
    quote!(let __at = __input.offset(); let #binding: #ty = #read; #check)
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

/// Evaluates a `when` condition. `borrow` is `&` if the fields' variables are not references
/// already.
pub(super) fn evaluated(condition: &Formula, borrow: TokenStream) -> TokenStream {
    let (operands, expression) = (operands(condition, borrow), condition.expression);
    quote!({ #operands let __holds: bool = #expression; __holds })
}

/// Like [`evaluated`], for a `count_from` expression. It gives a `Result<usize>`.
pub(super) fn counted(formula: &Formula, borrow: TokenStream) -> TokenStream {
    let (operands, count) = (
        operands(formula, borrow),
        count::checked(formula.expression),
    );
    quote!({ #operands __p::computed_count(#count) })
}

fn operands(formula: &Formula, borrow: TokenStream) -> TokenStream {
    let each = |(name, index): &(_, usize)| {
        let binding = plan::binding(*index);
        quote!(let #name = #borrow #binding;)
    };
    formula.operands.iter().map(each).collect()
}

fn optional(cx: &Context, plan: &Plan) -> TokenStream {
    let (dialect, name, framing) = (&cx.dialect, &plan.name, framing(plan.frame));
    let held = enveloped(cx, plan);
    match &plan.option {
        None => held,
        Some(Optional::Conditional) => quote!(__p::Some(#held)),
        Some(Optional::Marked(Presence::Trailing)) => {
            quote!(if __input.remaining().is_empty() { __p::None } else { __p::Some(#held) })
        }
        Some(Optional::Marked(Presence::Flag(flag))) => {
            let flag = or_fail(
                quote!(__p::unpack_number::<#flag, #dialect>(__input, #framing)),
                name,
            );
            quote!(if #flag == 0 { __p::None } else { __p::Some(#held) })
        }
        Some(Optional::Marked(Presence::Reserved(none))) if plan.reserves_own_value() => {
            quote!(__p::unless_reserved(#held, #none))
        }
        Some(Optional::Marked(Presence::Reserved(none))) => {
            let value = value(cx, plan, &framing, name);
            let option = quote!(__p::unless_reserved(#value?, #none));
            match &plan.conversion {
                Some(Conversion { from_wire, .. }) => {
                    or_fail(quote!(#option.map(#from_wire).transpose()), name)
                }
                None => option,
            }
        }
    }
}

fn enveloped(cx: &Context, plan: &Plan) -> TokenStream {
    let (dialect, name, framing) = (&cx.dialect, &plan.name, framing(plan.frame));
    let Some(envelope) = plan.envelope() else {
        return held(cx, plan, &framing, name);
    };
    let contents = held(cx, plan, &quote!(__dss::Call), "");
    let contents = quote!(|__input| { let __held = #contents; __p::Ok(__held) });
    or_fail(
        quote!(__p::unpack_nested::<#envelope, _, #dialect, _, _>(__input, #framing, #contents)),
        name,
    )
}

fn held(cx: &Context, plan: &Plan, framing: &TokenStream, name: &str) -> TokenStream {
    let read = match &plan.list {
        Some(list) => or_fail(items(cx, plan, list, framing, name), name),
        None => tried(value(cx, plan, framing, name)),
    };
    let Some(Conversion { from_wire, .. }) = &plan.conversion else {
        return read;
    };
    let converted = or_fail(quote!(#from_wire(__read)), name);
    quote!({ let __read = #read; #converted })
}

fn items(cx: &Context, plan: &Plan, list: &List, framing: &TokenStream, name: &str) -> TokenStream {
    let (dialect, wire, span, spacing) = (&cx.dialect, &plan.wire, plan.span(), &list.spacing);
    let announced = match &list.count {
        ListCount::Own(count) => {
            return quote_spanned!(span=> __p::unpack_counted::<#count, #spacing, #wire, #dialect>(__input, #framing));
        }
        ListCount::Call => {
            return quote_spanned!(span=> __p::unpack_call::<#wire, #dialect>(__input));
        }
        ListCount::Rest => {
            return quote_spanned!(span=> __p::unpack_rest::<#wire, #dialect>(__input, #framing));
        }
        ListCount::From(index) => plan::binding(*index).into_token_stream(),
        ListCount::Computed(formula) => or_fail(counted(formula, quote!(&)), name),
    };
    quote_spanned!(span=> __p::unpack_announced::<#spacing, #wire, #dialect>(__input, #announced, #framing))
}
