//! The `condition` method, which evaluates `when` rules for packing and for the schema.
//!
//! A reader sees earlier fields as they were sent, without what their own rules left out. So that
//! the writer comes to the same answer, it reads those fields back from its output.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Lifetime, parse_quote};

use super::context::{Context, Side};
use super::{bounds, read, view};
use crate::plan::Plan;
use crate::tokens;

/// The fields that some condition of the record needs.
pub(super) fn reread_fields(plans: &[Plan]) -> BTreeSet<usize> {
    plans
        .iter()
        .flat_map(|plan| needed_by(plan, plans))
        .collect()
}

/// The operands of a field's condition, and all that reading those depends on.
fn needed_by(plan: &Plan, plans: &[Plan]) -> BTreeSet<usize> {
    let operands = plan
        .condition
        .iter()
        .flat_map(|condition| &condition.operands);
    let mut needed: BTreeSet<_> = operands.map(|(_, index)| *index).collect();
    for earlier in plans[..plan.index].iter().rev() {
        if needed.contains(&earlier.index) {
            needed.extend(earlier.dependencies());
        }
    }
    needed
}

/// The method, if the type has conditions, and the bounds that it needs.
pub(super) fn method(cx: &Context, records: &[Vec<Plan>]) -> (TokenStream, Vec<TokenStream>) {
    let reading = Context {
        side: Side::Unpack,
        ..cx.clone()
    };
    let lifetime: Lifetime = parse_quote!('__de);
    // Reading views back allocates nothing.
    let use_views =
        cx.container.rules.view.is_some() && cx.container.generics.type_params().next().is_none();
    let (mut arms, mut needs) = (Vec::new(), Vec::new());
    for (plans, plan) in records
        .iter()
        .flat_map(|plans| plans.iter().map(move |plan| (plans, plan)))
    {
        let Some(condition) = &plan.condition else {
            continue;
        };
        let mut statements = Vec::new();
        for index in needed_by(plan, plans) {
            let earlier = if use_views {
                view::plan(cx, &plans[index], &lifetime)
            } else {
                plans[index].retyped(|ty| tokens::with_lifetime(ty, &lifetime))
            };
            needs.extend(
                bounds::of_field(&reading, &earlier)
                    .into_iter()
                    .map(|bound| quote!(for<'__de> #bound)),
            );
            let field = read::field(&reading, &earlier);
            statements
                .push(quote!(let __input = &mut __p::sent_field::<_, __R>(__sent, #index); #field));
        }
        let (number, evaluated) = (condition.number, read::evaluated(condition));
        arms.push(quote!(#number => { #(#statements)* #evaluated }));
    }
    if arms.is_empty() {
        return Default::default();
    }
    let generics = reading.method_generics();
    let method = quote! {
        #[inline]
        fn condition<'__de, #generics>(__number: usize, __sent: __p::Sent<'__de>, __framing: __F) -> __dss::Result<bool> {
            __p::Ok(match __number { #(#arms)* _ => true })
        }
    };
    (method, needs)
}
