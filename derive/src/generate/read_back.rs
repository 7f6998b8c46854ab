//! The `read_back` method, for the rules that have to see a value as its reader will: `when`,
//! `count_from`, `check`, `none` and `try_from`.
//!
//! If packing a field has lost data, the writer calls this method to unpack the field from its own
//! output. A schema calls the same method.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Lifetime, parse_quote};

use super::context::{Context, Side};
use super::{bounds, newtype, read, view, write};
use crate::model::Container;
use crate::plan::{self, Formula, Plan, WHOLE};
use crate::tokens;

/// Whether checking the type means reading all of it back.
pub(super) fn is_checked_whole(container: &Container, records: &[Vec<Plan>]) -> bool {
    let newtype = plan::newtype(container, records);
    container.rules.check.is_some() || newtype.is_some_and(|only| only.recheck.is_some())
}

/// Wraps `body`, which packs the `portion` of values of the type. `check` runs before it, and the
/// reader's checks run on the bytes if data was lost.
pub(super) fn checked(
    cx: &Context,
    records: &[Vec<Plan>],
    check: Option<TokenStream>,
    portion: TokenStream,
    body: TokenStream,
) -> TokenStream {
    if !is_checked_whole(cx.container, records) {
        return body;
    }
    let (layout, dialect) = (cx.layout_of(&quote!(Self)), &cx.dialect);
    let loss = plan::newtype(cx.container, records)
        .filter(|only| newtype::rechecks_only_its_wire_type(cx, only))
        .map(write::opaque_loss);
    quote!({
        #check
        #loss
        let __watch = __p::watch(__out, const { #layout.may_lose() });
        let __packed: __dss::Result<()> = #body;
        __packed?;
        __p::recheck::<Self, #dialect, _, _>(__out, __watch, (#WHOLE, __p::Portion::#portion), __framing)
    })
}

/// The fields that some rule of the record may read back.
pub(super) fn watched_fields(plans: &[Plan]) -> BTreeSet<usize> {
    let rechecked = plans.iter().filter(|plan| plan.recheck.is_some());
    let read = plans
        .iter()
        .flat_map(Plan::operands)
        .chain(rechecked.map(|plan| plan.index));
    with_dependencies(read, plans)
}

/// These fields, and all that reading them depends on.
fn with_dependencies(fields: impl IntoIterator<Item = usize>, plans: &[Plan]) -> BTreeSet<usize> {
    let mut needed = BTreeSet::from_iter(fields);
    for plan in plans.iter().rev() {
        if needed.contains(&plan.index) {
            needed.extend(plan.dependencies());
        }
    }
    needed
}

fn reread(cx: &Context, plan: &Plan) -> TokenStream {
    let (index, field) = (plan.index, read::field(cx, plan));
    quote!(__p::seek_field(__input, __sent, #index); #field)
}

/// The `read_back` method, if the type has such rules, and the bounds that it needs.
pub(super) fn method(cx: &Context, records: &[Vec<Plan>]) -> (TokenStream, Vec<TokenStream>) {
    let reading = Context {
        side: Side::Unpack,
        ..cx.clone()
    };
    let (mut arms, mut needs) = (Vec::new(), Vec::new());
    if is_checked_whole(cx.container, records) {
        arms.push(recheck_arm(cx, WHOLE, quote!(__p::Whole)));
    }
    if plan::newtype(cx.container, records).is_none() {
        for plans in records {
            for plan in plans {
                if let Some(condition) = &plan.condition {
                    let holds = read::evaluated(condition, quote!(&));
                    arms.push(formula_arm(
                        &reading,
                        condition,
                        quote!(i128::from(#holds)),
                        plans,
                        &mut needs,
                    ));
                }
                if let Some(formula) = plan.computed_count() {
                    let count = read::counted(formula, quote!(&));
                    arms.push(formula_arm(
                        &reading,
                        formula,
                        quote!((#count)? as i128),
                        plans,
                        &mut needs,
                    ));
                }
                arms.extend(
                    plan.recheck
                        .map(|rule| recheck_arm(cx, rule, quote!(__p::FieldOf<#rule>))),
                );
            }
        }
    }
    if arms.is_empty() {
        return Default::default();
    }
    let generics = reading.method_generics();
    let method = quote! {
        #[inline]
        fn read_back<'__de, #generics>(
            __input: &mut __R, __rule: usize, __sent: __p::Sent<'__de>, __framing: __F,
        ) -> __dss::Result<__p::Option<i128>> {
            match __rule { #(#arms)* _ => __p::Ok(__p::None) }
        }
    };
    (method, needs)
}

/// The match arm that reads back the fields that a formula names, and returns `answer`.
fn formula_arm(
    cx: &Context,
    formula: &Formula,
    answer: TokenStream,
    plans: &[Plan],
    needs: &mut Vec<TokenStream>,
) -> TokenStream {
    let lifetime: Lifetime = parse_quote!('__de);
    // Reading views back allocates nothing.
    let use_views =
        cx.container.rules.view.is_some() && cx.container.generics.type_params().next().is_none();
    let mut statements = Vec::new();
    for index in with_dependencies(formula.indices(), plans) {
        let earlier = if use_views {
            view::plan(cx, &plans[index], &lifetime)
        } else {
            plans[index].retyped(|ty| tokens::with_lifetime(ty, &lifetime))
        };
        needs.extend(
            bounds::of_field(cx, &earlier)
                .into_iter()
                .map(|bound| quote!(for<'__de> #bound)),
        );
        statements.push(reread(cx, &earlier));
    }
    let rule = formula.number;
    quote!(#rule => { #(#statements)* __p::Ok(__p::Some(#answer)) })
}

/// The match arm that calls the `Recheck` impl. It names a concrete dialect, since the bounds of
/// the `Pack` impl do not imply `Recheck`.
fn recheck_arm(cx: &Context, rule: usize, part: TokenStream) -> TokenStream {
    let (ident, dialect) = (&cx.container.ident, &cx.dialect);
    let arguments =
        tokens::with_lifetime(&cx.container.generics.split_for_impl().1, &parse_quote!('_));
    let recheck = |dialect| quote!(__p::IfReadable::<#ident #arguments, #dialect, #part>::recheck(__input, __sent, __framing));
    if !cx.serves_any_dialect() {
        let recheck = recheck(dialect.clone());
        return quote!(#rule => #recheck,);
    }
    let (opal, pmix) = (recheck(quote!(__dss::Opal)), recheck(quote!(__dss::Pmix)));
    quote!(#rule => if const { __p::is_opal::<#dialect>() } { #opal } else { #pmix },)
}

/// The `Recheck` impl of each field that has a `check`, a `none` or a `try_from`.
pub(super) fn rechecks(cx: &Context, records: &[Vec<Plan>]) -> TokenStream {
    let (container, dialect, generics) = (cx.container, &cx.dialect, cx.method_generics());
    let each = |plan: &Plan, plans: &[Plan]| {
        let rule = plan
            .recheck
            .filter(|_| plan::newtype(container, records).is_none())?;
        let indices = with_dependencies([plan.index], plans);
        let needed = indices.iter().map(|&index| &plans[index]);
        let bounds = if needed.clone().any(|plan| container.is_named_in(&plan.wire)) {
            bounds::inferred(cx, records)
        } else {
            needed
                .clone()
                .flat_map(|plan| bounds::of_field(cx, plan))
                .collect()
        };
        let the_trait = quote!(__p::Recheck<'__de, #dialect, __p::FieldOf<#rule>>);
        let header =
            bounds::header_of(cx, the_trait, &container.ident, &container.generics, bounds);
        let (fields, binding) = (needed.map(|plan| reread(cx, plan)), plan.binding());
        let answer = if plan.is_reserved() {
            quote!(#binding.is_some())
        } else {
            quote!(true)
        };
        Some(quote!(#header {
            fn recheck<#generics>(__input: &mut __R, __sent: __p::Sent<'__de>, __framing: __F) -> __dss::Result<bool> {
                #(#fields)*
                __p::Ok(#answer)
            }
        }))
    };
    records
        .iter()
        .flat_map(|plans| plans.iter().filter_map(|plan| each(plan, plans)))
        .collect()
}
