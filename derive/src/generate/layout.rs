//! The `LAYOUT` constant: a type's id, name and widths.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::context::{Context, optional_frame};
use crate::model::{Body, Frame, Ids, Presence, value};
use crate::plan::{self, ListCount, Optional, Plan};

pub(super) fn constant(cx: &Context, records: &[Vec<Plan>]) -> TokenStream {
    let (container, dialect, name) = (cx.container, &cx.dialect, cx.container.name());
    let rules = &container.rules;
    let contents = match (plan::newtype(container, records), &container.body) {
        (Some(only), _) if rules.id.is_none() => {
            let layout = of_wire_type(cx, only);
            return quote!(const LAYOUT: __p::Layout = #layout;);
        }
        (Some(only), _) => {
            let inner = member(cx, only);
            quote!(alias(#inner))
        }
        (None, Body::Struct(_)) if rules.extensible.is_none() => {
            let members = records.iter().flatten().map(|plan| member(cx, plan));
            if rules.columns.is_some() {
                quote!(columns(&[#(#members),*]))
            } else {
                quote!(record(&[#(#members),*]))
            }
        }
        (None, _) => quote!(at_least(1)),
    };
    let id = match value(&rules.id) {
        Some(Ids { opal, pmix }) => {
            quote!(__p::Some(<#dialect as __p::Coding>::FAMILY.pick(#opal, #pmix)))
        }
        None => quote!(__p::None),
    };
    quote!(const LAYOUT: __p::Layout = __p::Layout::#contents.named::<#dialect>(#id, #name);)
}

fn of_wire_type(cx: &Context, plan: &Plan) -> TokenStream {
    let (wire, the_trait) = (&plan.wire, cx.the_trait());
    quote_spanned!(plan.span()=> <#wire as #the_trait>::LAYOUT)
}

fn member(cx: &Context, plan: &Plan) -> TokenStream {
    let frame = optional_frame(
        plan.frame
            .or(cx.container.rules.id.as_ref().map(|_| Frame::Tagged)),
    );
    let layout = if plan.is_one_value() {
        of_wire_type(cx, plan)
    } else {
        let least = usize::from(always_has_bytes(plan));
        quote!(__p::Layout::at_least(#least))
    };
    quote!((#layout, #frame))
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
