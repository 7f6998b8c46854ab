//! The `ReadBack` impls, for the rules that have to see a value as its reader will: `when`,
//! `count_from`, `check`, `none` and `try_from`.
//!
//! If packing a field has lost data, the writer calls one to unpack the field from its own output. A
//! schema calls those of the conditions and counts.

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
    let probe = probe(cx, WHOLE);
    let loss = plan::newtype(cx.container, records)
        .filter(|only| newtype::rechecks_only_its_wire_type(cx, only))
        .map(write::opaque_loss);
    quote!({
        #check
        #loss
        let __watch = __p::watch(__out, const { #layout.may_lose() });
        let __packed: __dss::Result<()> = #body;
        __packed?;
        __p::check_if_lossy::<Self, #dialect>(__out, __watch, __p::Portion::#portion, #probe)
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

/// The impl for each condition and count, and the bounds that the `Pack` impl needs to call them.
pub(super) fn formulas(cx: &Context, records: &[Vec<Plan>]) -> (TokenStream, Vec<TokenStream>) {
    let reading = &Context {
        side: Side::Unpack,
        ..cx.clone()
    };
    let (mut impls, mut all_needs) = (TokenStream::new(), Vec::new());
    for plans in records {
        for (formula, answer) in plans.iter().flat_map(answers) {
            let earlier = operands(reading, formula, plans);
            let needs = earlier
                .iter()
                .flat_map(|plan| bounds::of_field(reading, plan));
            let needs = Vec::from_iter(needs);
            let fields = earlier.iter().map(|plan| reread(reading, plan));
            let method = method(reading, quote!(#(#fields)* __p::Ok(#answer)));
            let header =
                bounds::any_input_header(cx, the_trait(cx, formula.number), records, &needs);
            impls.extend(quote!(#header { #method }));
            all_needs.extend(needs.iter().map(|bound| quote!(for<'__de> #bound)));
        }
    }
    (impls, all_needs)
}

/// The field's condition and its count, each with an expression for its value as an `i128`.
fn answers<'p, 'a>(plan: &'p Plan<'a>) -> impl Iterator<Item = (&'p Formula<'a>, TokenStream)> {
    let condition = plan.condition.as_ref().map(|condition| {
        let holds = read::evaluated(condition, quote!(&));
        (condition, quote!(i128::from(#holds)))
    });
    let count = plan.computed_count().map(|formula| {
        let count = read::counted(formula, quote!(&));
        (formula, quote!((#count)? as i128))
    });
    condition.into_iter().chain(count)
}

/// The plans for reading back the fields that a formula depends on.
fn operands<'a>(cx: &Context, formula: &Formula, plans: &[Plan<'a>]) -> Vec<Plan<'a>> {
    let lifetime: Lifetime = parse_quote!('__de);
    // Reading views back allocates nothing.
    let use_views =
        cx.container.rules.view.is_some() && cx.container.generics.type_params().next().is_none();
    let each = |index: usize| match use_views {
        true => view::plan(cx, &plans[index], &lifetime),
        false => plans[index].retyped(|ty| tokens::with_lifetime(ty, &lifetime)),
    };
    with_dependencies(formula.indices(), plans)
        .into_iter()
        .map(each)
        .collect()
}

fn the_trait(cx: &Context, rule: usize) -> TokenStream {
    let dialect = &cx.dialect;
    quote!(__p::ReadBack<'__de, #dialect, #rule>)
}

fn method(cx: &Context, body: TokenStream) -> TokenStream {
    let generics = cx.method_generics();
    quote!(fn read_back<#generics>(__input: &mut __R, __sent: __p::Sent<'__de>, __framing: __F) -> __dss::Result<i128> { #body })
}

/// A closure that runs a reader's checks on the bytes, if the type can be unpacked. It names a
/// concrete dialect, since the bounds of the `Pack` impl do not say that.
pub(super) fn probe(cx: &Context, rule: usize) -> TokenStream {
    let (ident, dialect) = (&cx.container.ident, &cx.dialect);
    let arguments =
        tokens::with_lifetime(&cx.container.generics.split_for_impl().1, &parse_quote!('_));
    let within = |named| quote!(__p::Probe::<__p::RuleOf<#ident #arguments, #named, #rule>>::recheck::<__E, #dialect>(__sent, __framing));
    if !cx.serves_any_dialect() {
        let recheck = within(dialect.clone());
        return quote!(|__sent| #recheck);
    }
    let (opal, pmix) = (within(quote!(__dss::Opal)), within(quote!(__dss::Pmix)));
    quote!(|__sent| if const { __p::is_opal::<#dialect>() } { #opal } else { #pmix })
}

/// The impl for each field that has a `check`, a `none` or a `try_from`.
pub(super) fn rechecks(cx: &Context, records: &[Vec<Plan>]) -> TokenStream {
    let container = cx.container;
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
        let header = bounds::header_of(
            cx,
            the_trait(cx, rule),
            &container.ident,
            &container.generics,
            bounds,
        );
        let (fields, binding) = (needed.map(|plan| reread(cx, plan)), plan.binding());
        let answer = match plan.is_reserved() {
            true => quote!(#binding.is_some().into()),
            false => quote!(0),
        };
        let method = method(cx, quote!(#(#fields)* __p::Ok(#answer)));
        Some(quote!(#header { #method }))
    };
    records
        .iter()
        .flat_map(|plans| plans.iter().filter_map(|plan| each(plan, plans)))
        .collect()
}
