//! The `LAYOUT` constant: a type's id, name and widths.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::context::{Context, optional_frame};
use crate::model::{Body, Frame, Ids, Presence, value};
use crate::plan::{self, ListCount, Optional, Plan};

pub(super) fn constant(cx: &Context, records: &[Vec<Plan>]) -> TokenStream {
    let (container, dialect, name) = (cx.container, &cx.dialect, cx.container.name());
    let (rules, plans) = (&container.rules, records.iter().flatten());
    let skips = container
        .records()
        .iter()
        .any(|fields| fields.skipped().next().is_some());
    let lossy = (skips || plans.clone().any(|plan| plan.field.has_lossy_conversion()))
        .then(|| quote!(.lossy()));
    let most_rules = plans.clone().map(|plan| rule_count(plan)).max();
    let most_rules = most_rules.unwrap_or(0)
        + usize::from(rules.extensible.is_some())
        + usize::from(rules.check.is_some());
    let ruled = (most_rules > 0).then(|| quote!(.with_rules(#most_rules)));
    let members = plans
        .clone()
        .map(|plan| member(cx, of_field(cx, plan), plan.frame));
    let contents = match (plan::newtype(container, records), &container.body) {
        (Some(only), _) if rules.id.is_none() => {
            let layout = of_field(cx, only);
            return quote!(const LAYOUT: __p::Layout = #layout #lossy #ruled;);
        }
        (Some(_), _) => quote!(alias(#(#members)*)),
        _ if rules.extensible.is_some() => quote!(VARIED),
        (None, Body::Struct(_)) if rules.columns.is_some() => quote!(columns(&[#(#members),*])),
        (None, Body::Struct(_)) => quote!(record(&[#(#members),*])),
        (None, Body::Enum(_)) if plans.count() > 0 => quote!(VARIED),
        (None, Body::Enum(_)) => {
            let discriminant = member(cx, cx.layout_of(&cx.discriminant()), cx.own_frame());
            quote!(record(&[#discriminant]))
        }
    };
    let id = value(&rules.id).map(|Ids { opal, pmix }| quote!(.with_id::<#dialect>(#opal, #pmix)));
    quote!(const LAYOUT: __p::Layout = __p::Layout::#contents.named(#name) #id #lossy #ruled;)
}

fn member(cx: &Context, layout: TokenStream, frame: Option<Frame>) -> TokenStream {
    let frame = optional_frame(frame.or(cx.container.rules.id.as_ref().map(|_| Frame::Tagged)));
    quote!((&#layout, #frame))
}

fn of_field(cx: &Context, plan: &Plan) -> TokenStream {
    let (wire, the_trait) = (&plan.wire, cx.the_trait());
    if plan.is_one_value() {
        quote_spanned!(plan.span()=> <#wire as #the_trait>::LAYOUT)
    } else if always_has_bytes(plan) {
        quote!(__p::Layout::HEADED)
    } else {
        quote!(__p::Layout::RULED)
    }
}

/// A constant expression for whether packing the field can lose data.
pub(super) fn may_lose(cx: &Context, plan: &Plan) -> TokenStream {
    let (layout, by_conversion) = (of_field(cx, plan), plan.field.has_lossy_conversion());
    quote!(const { #by_conversion || #layout.may_lose() })
}

fn always_has_bytes(plan: &Plan) -> bool {
    let has_own_count = plan
        .list
        .as_ref()
        .is_some_and(|list| matches!(list.count, ListCount::Own(_) | ListCount::Call));
    plan.condition.is_none()
        && match &plan.option {
            Some(option) => matches!(option, Optional::Marked(Presence::Flag(_))),
            None => has_own_count || plan.envelope().is_some(),
        }
}

/// How many of the field's rules handle its value. `framing` does not.
fn rule_count(plan: &Plan) -> usize {
    plan.field.rules.all.len() - usize::from(plan.field.rules.framing.is_some())
}
