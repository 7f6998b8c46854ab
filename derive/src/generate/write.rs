//! The statements that pack a record's fields, each of which is bound by reference.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::conditions;
use super::context::{Context, frame_of, framing, let_apart};
use crate::model::{Presence, Select, value};
use crate::plan::{self, ListCount, Optional, Plan};

pub(super) fn fields(cx: &Context, plans: &[Plan]) -> TokenStream {
    let reread = conditions::reread_fields(plans);
    let count = plans.len();
    let ranges = (!reread.is_empty()).then(|| quote!(let mut __sent = [const { 0..0 }; #count];));
    let can_fuse = |plan: &Plan| plan.is_one_value() && !reread.contains(&plan.index);
    let statements = plans.chunk_by(|a, b| can_fuse(a) && can_fuse(b)).map(|group| match group {
        [plan] if reread.contains(&plan.index) => {
            let (index, field) = (plan.index, field(cx, plan, &quote!(__out)));
            quote!(let __start = __p::position(__out); #field __sent[#index] = __start..__p::position(__out);)
        }
        [plan] => field(cx, plan, &quote!(__out)),
        neighbours => fused(cx, neighbours),
    });
    quote!(#ranges #(#statements)*)
}

/// Neighbours of fixed width share one slot. Which those are is known only from constants.
fn fused(cx: &Context, plans: &[Plan]) -> TokenStream {
    let (dialect, mode) = (&cx.dialect, cx.mode());
    let extents: Vec<_> = plans.iter().map(|plan| cx.extent(plan)).collect();
    let no_slot = quote!(__p::Output::<_, #dialect, #mode>::vacant());
    let statements = plans
        .iter()
        .zip(&extents)
        .enumerate()
        .map(|(index, (plan, extent))| {
            let (in_slot, direct) = (
                field(cx, plan, &quote!(&mut __slot)),
                field(cx, plan, &quote!(__out)),
            );
            quote! {
                if const { #extent.exact } {
                    if __widths[#index] > 0 { __slot = __out.slot(__widths[#index]); }
                    #in_slot
                } else {
                    #direct
                    __slot = #no_slot;
                }
            }
        });
    quote!({
        let __widths = const { __p::stretches([#(#extents),*]) };
        let mut __slot = #no_slot;
        #(#statements)*
    })
}

/// Turns a failed step into the record's error, with the field's name in its path.
pub(super) fn or_fail(plan: &Plan) -> TokenStream {
    let name = &plan.name;
    quote!(.map_err(|__error| __error.in_field(#name))?)
}

pub(super) fn field_check(plan: &Plan) -> Option<TokenStream> {
    let (binding, or_fail, ty) = (plan.binding(), or_fail(plan), &plan.field.ty);
    value(&plan.field.rules.check)
        .map(|check| quote!(__p::check::<#ty>(#binding, #check) #or_fail;))
}

fn field(cx: &Context, plan: &Plan, out: &TokenStream) -> TokenStream {
    let statements = conditional(cx, plan, out);
    let_apart(quote!(()), quote!(()), quote!({ #statements }))
}

fn conditional(cx: &Context, plan: &Plan, out: &TokenStream) -> TokenStream {
    let (binding, or_fail, dialect, check) = (
        plan.binding(),
        or_fail(plan),
        &cx.dialect,
        field_check(plan),
    );
    let sent = optional(cx, plan, out);
    let Some(condition) = &plan.condition else {
        return quote!(#check #sent);
    };
    let is_empty = match (&plan.option, &plan.list) {
        (Some(_), _) => quote!(#binding.is_none()),
        (None, Some(_)) if plan.conversion.is_none() => {
            quote!(__p::PackList::<#dialect>::item_count(#binding) == 0)
        }
        (None, Some(_)) => quote!(#binding.is_empty()),
        (None, None) => quote_spanned!(plan.span()=> __p::is_default(#binding)),
    };
    let number = condition.number;
    quote! {
        #check
        if __p::holds::<Self, #dialect, _>(__out, #number, &__sent, __framing) #or_fail { #sent } else { __p::omit(#is_empty) #or_fail; }
    }
}

fn optional(cx: &Context, plan: &Plan, out: &TokenStream) -> TokenStream {
    let (binding, or_fail, dialect, framing) = (
        plan.binding(),
        or_fail(plan),
        &cx.dialect,
        framing(plan.frame),
    );
    let held = enveloped(cx, plan, out);
    let if_some = quote!(if let __p::Some(__value) = #binding { #held #or_fail; });
    match &plan.option {
        None => quote!({ let __value = #binding; #held #or_fail; }),
        Some(Optional::Conditional) => {
            quote!({ let __value = __p::present(#binding) #or_fail; #held #or_fail; })
        }
        Some(Optional::Marked(Presence::Trailing)) => if_some,
        Some(Optional::Marked(Presence::Flag(flag))) => quote! {
            __p::pack_number::<#flag, #dialect>(#out, #binding.is_some().into(), #framing) #or_fail;
            #if_some
        },
        Some(Optional::Marked(Presence::Reserved(none))) => {
            let wire = &plan.wire;
            let option = match &plan.conversion {
                Some(plan::Conversion { to_wire, .. }) => {
                    quote!(&#binding.as_ref().map(#to_wire).transpose() #or_fail)
                }
                None => quote!(#binding),
            };
            quote!(__p::pack_value::<#wire, #dialect, _, _>(#out, __p::or_reserved(#option, &(#none)) #or_fail, #framing) #or_fail;)
        }
    }
}

/// An expression that packs `__value`.
fn enveloped(cx: &Context, plan: &Plan, out: &TokenStream) -> TokenStream {
    let dialect = &cx.dialect;
    let Some(envelope) = plan.envelope() else {
        return held(cx, plan, out, &framing(plan.frame));
    };
    let (frame, contents) = (
        frame_of(plan.frame),
        held(cx, plan, out, &quote!(__dss::Call)),
    );
    quote!(__p::enclose(__out, <#envelope as __p::Envelope<#dialect>>::BLOB, #frame, |__out| #contents))
}

fn held(cx: &Context, plan: &Plan, out: &TokenStream, framing: &TokenStream) -> TokenStream {
    let (dialect, wire, span) = (&cx.dialect, &plan.wire, plan.span());
    let to_wire = plan
        .conversion
        .as_ref()
        .map(|conversion| &conversion.to_wire);
    let Some(list) = &plan.list else {
        let pack = quote_spanned!(span=> __p::pack_value::<#wire, #dialect, _, _>);
        return match to_wire {
            Some(to_wire) => {
                quote!(#to_wire(__value).and_then(|__wire| #pack(#out, &__wire, #framing)))
            }
            None => quote!(#pack(#out, __value, #framing)),
        };
    };
    let items = match (plan.select(), to_wire) {
        (Some(Select::GlobalOnly), _) => quote_spanned!(span=> &__p::Globals(__value)),
        (Some(Select::Filter(keep)), _) => quote_spanned!(span=> &__p::filtered(__value, #keep)),
        (None, Some(to_wire)) => quote_spanned!(span=> &__p::converted(__value, #to_wire)),
        (None, None) => quote!(__value),
    };
    let spacing = &list.spacing;
    match &list.count {
        ListCount::Own(count) => {
            quote_spanned!(span=> __p::pack_counted::<#count, #spacing, _, #dialect>(#out, #items, #framing))
        }
        ListCount::Call => quote_spanned!(span=> __p::pack_call::<_, #dialect>(#out, #items)),
        ListCount::Rest => {
            quote_spanned!(span=> __p::pack_uncounted::<#spacing, _, #dialect, _>(#out, #items, #framing))
        }
        ListCount::From(index) => {
            let count = plan::binding(*index);
            quote_spanned!(span=> __p::pack_announced::<#spacing, _, #dialect>(#out, #items, *#count, #framing))
        }
    }
}
