//! The statements that unpack a record's fields, each into a variable of its own.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::context::{Context, framing, tried};
use super::count;
use crate::conversion::Conversion;
use crate::model::{self, Field, Presence};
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
            evaluated(condition, cx.borrow()),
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

/// The value that a field with `skip` gets.
pub(super) fn skipped_value(field: &Field) -> TokenStream {
    let default = model::value(&field.rules.default).and_then(Option::as_ref);
    default_value(default, field.ty.span())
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

pub(super) fn optional(cx: &Context, plan: &Plan) -> TokenStream {
    let (name, framing, held) = (&plan.name, framing(plan.frame), enveloped(cx, plan));
    match &plan.option {
        None => held,
        Some(Optional::Conditional) => quote!(__p::Some(#held)),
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
        Some(option) => {
            let is_present = is_present(cx, plan, option);
            quote!(if #is_present { __p::Some(#held) } else { __p::None })
        }
    }
}

/// An expression that reads whether the option's value is on the wire.
pub(super) fn is_present(cx: &Context, plan: &Plan, option: &Optional) -> TokenStream {
    let (dialect, framing) = (&cx.dialect, framing(plan.frame));
    match option {
        Optional::Conditional | Optional::Marked(Presence::Reserved(_)) => quote!(true),
        Optional::Marked(Presence::Trailing) => quote!(!__input.remaining().is_empty()),
        Optional::Marked(Presence::Flag(flag)) => {
            let flag = or_fail(
                quote!(__p::unpack_number::<#flag, #dialect>(__input, #framing)),
                &plan.name,
            );
            quote!(0 != #flag)
        }
    }
}

pub(super) fn enveloped(cx: &Context, plan: &Plan) -> TokenStream {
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

pub(super) fn held(cx: &Context, plan: &Plan, framing: &TokenStream, name: &str) -> TokenStream {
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
    match &list.count {
        ListCount::Own(count) => {
            quote_spanned!(span=> __p::unpack_counted::<#count, #spacing, #wire, #dialect>(__input, #framing))
        }
        ListCount::Call => quote_spanned!(span=> __p::unpack_call::<#wire, #dialect>(__input)),
        ListCount::Rest => {
            quote_spanned!(span=> __p::unpack_rest::<#wire, #dialect>(__input, #framing))
        }
        ListCount::From(_) | ListCount::Computed(_) => {
            let announced = announced(cx, list, name);
            quote_spanned!(span=> __p::unpack_announced::<#spacing, #wire, #dialect>(__input, #announced, #framing))
        }
    }
}

/// The count of a list, if earlier fields give it.
pub(super) fn announced(cx: &Context, list: &List, name: &str) -> Option<TokenStream> {
    match &list.count {
        ListCount::From(index) => {
            let (value, binding) = (cx.is_in_place.then(|| quote!(*)), plan::binding(*index));
            Some(quote!(#value #binding))
        }
        ListCount::Computed(formula) => Some(or_fail(counted(formula, cx.borrow()), name)),
        ListCount::Own(_) | ListCount::Call | ListCount::Rest => None,
    }
}
