//! The method that unpacks into an old value. It has the layers of `read`, but each field's variable
//! is a `&mut` to its place, and errors need no path.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};

use super::context::{Context, framing, id_of, in_variant, tried};
use super::{read, unpack, write};
use crate::conversion::Conversion;
use crate::model::{Body, Fields, Presence, Variant, value};
use crate::plan::{self, ListCount, Optional, Plan};
use crate::reach::is_scalar;

/// Returns `None` for a type that is simply replaced.
pub(super) fn method(cx: &Context, records: &[Vec<Plan>]) -> Option<TokenStream> {
    let container = cx.container;
    let is_opaque =
        container.is_converted || container.is_packed || container.rules.columns.is_some();
    if is_opaque || !records.iter().flatten().any(may_own) {
        return None;
    }
    let cx = &Context {
        is_in_place: true,
        ..cx.clone()
    };
    let refilled = match (plan::newtype(container, records), &container.body) {
        (Some(only), _) => newtype(cx, only)?,
        (None, Body::Struct(fields)) => {
            let plans = &records[0];
            let (pattern, contents) = (write::pattern(fields, plans), record(cx, fields, plans));
            quote!({ let Self #pattern = self; #contents })
        }
        (None, Body::Enum(variants)) => enumeration(cx, variants, records),
    };
    let body = match cx.whole_check(quote!(self)) {
        Some(check) => {
            quote!(let __refilled: __dss::Result<()> = #refilled; __refilled?; #check __p::Ok(()))
        }
        None => refilled,
    };
    let generics = cx.method_generics();
    Some(quote! {
        #[inline(always)]
        fn refill<#generics>(&mut self, __input: &mut __R, __run: &mut __p::Run, __framing: __F) -> __dss::Result<()> {
            if __p::Probe::<Self>::HAS_DROP { return __p::replace(__input, self, __run, __framing); }
            #body
        }
    })
}

/// Whether the field's type may have storage, as far as its name shows.
fn may_own(plan: &Plan) -> bool {
    !is_scalar(&plan.field.ty.to_token_stream())
}

fn newtype(cx: &Context, plan: &Plan) -> Option<TokenStream> {
    let (binding, dialect, framing) = (plan.binding(), &cx.dialect, framing(plan.frame));
    let check = field_check(plan);
    plan.conversion.is_none().then(|| {
        quote!({
            let #binding = &mut self.0;
            __p::framed_refill::<_, #dialect, _, _>(__input, #binding, __run, #framing)?;
            #check
            __p::Ok(())
        })
    })
}

fn enumeration(cx: &Context, variants: &[Variant], records: &[Vec<Plan>]) -> TokenStream {
    let sent = variants.iter().filter(|variant| variant.is_sent());
    let arms = sent
        .zip(records)
        .filter(|(variant, plans)| !variant.is_other() && plans.iter().any(may_own))
        .map(|(variant, plans)| {
            let (ident, id) = (&variant.ident, id_of(variant));
            let pattern = write::pattern(&variant.fields, plans);
            let mut contents = record(cx, &variant.fields, plans);
            if !plans.iter().all(Plan::is_plain) {
                contents = in_variant("", contents);
            }
            quote!((#id, Self::#ident #pattern) => #contents,)
        });
    let discriminant = tried(unpack::discriminant(cx));
    quote!({
        let __start = __input.remaining();
        match (#discriminant, &mut *self) {
            #(#arms)*
            (_, __old) => return __p::replace_variant(__input, __old, __start, __framing),
        }
    })
}

/// An expression that refills the fields of a struct or a variant, which have been bound.
fn record(cx: &Context, fields: &Fields, plans: &[Plan]) -> TokenStream {
    if plans.iter().all(Plan::is_plain)
        && plans.len() == fields.list.len()
        && cx.container.rules.extensible.is_none()
    {
        let each = plans
            .iter()
            .map(|plan| refills(cx, plan, &plan.binding(), &framing(plan.frame)));
        return quote!(__p::refilled(#(#each)&&*));
    }
    let sent = plans.iter().map(|plan| field(cx, plan));
    let skipped = write::skipped(fields).map(|(field, binding)| {
        let default = read::skipped_value(field);
        quote!(*#binding = #default;)
    });
    unpack::contents(cx, sent.chain(skipped).collect(), quote!(()))
}

fn field(cx: &Context, plan: &Plan) -> TokenStream {
    let binding = plan.binding();
    if plan.field.rules.length_of.is_some() {
        let read = read::field(cx, plan);
        return quote!(#read let #binding = &#binding;);
    }
    let mut refill = optional(cx, plan);
    if plan.is_plain() {
        return refill;
    }
    if let Some(default) = value(&plan.field.rules.default) {
        let default = read::default_value(default.as_ref(), plan.span());
        refill =
            quote!(if __input.remaining().is_empty() { *#binding = #default; } else { #refill });
    }
    if let Some(condition) = &plan.condition {
        let holds = read::evaluated(condition, cx.borrow());
        let empty = read::default_value(None, plan.span());
        refill = quote!(if #holds { #refill } else { *#binding = #empty; });
    }
    let check = field_check(plan);
    quote!(let __at = 0usize; #refill #check)
}

fn field_check(plan: &Plan) -> Option<TokenStream> {
    let (binding, check) = (plan.binding(), plan.check?);
    Some(quote!(__p::check(&*#binding, #check)?;))
}

fn optional(cx: &Context, plan: &Plan) -> TokenStream {
    let (binding, held) = (plan.binding(), enveloped(cx, plan));
    let is_present = match &plan.option {
        None => return held,
        Some(Optional::Marked(Presence::Reserved(none))) => {
            let new = read::optional(cx, plan);
            if plan.conversion.is_some() && !plan.reserves_own_value() {
                return quote!(*#binding = #new;);
            }
            return quote!(*#binding = match #binding.take() {
                __p::Some(mut __old) => { let #binding = &mut __old; #held __p::unless_reserved(__old, #none) }
                __p::None => #new,
            };);
        }
        Some(option) => read::is_present(cx, plan, option),
    };
    let new = read::enveloped(cx, plan);
    quote!(match (#is_present, &mut *#binding) {
        (false, __old) => *__old = __p::None,
        (true, __p::Some(#binding)) => { #held }
        (true, __old) => *__old = __p::Some(#new),
    })
}

fn enveloped(cx: &Context, plan: &Plan) -> TokenStream {
    let (dialect, framing) = (&cx.dialect, framing(plan.frame));
    let Some(envelope) = plan.envelope() else {
        return held(cx, plan, &framing);
    };
    let contents = held(cx, plan, &quote!(__dss::Call));
    quote!(__p::unpack_nested::<#envelope, _, #dialect, _, _>(__input, #framing, |__input| { #contents __p::Ok(()) })?;)
}

fn held(cx: &Context, plan: &Plan, framing: &TokenStream) -> TokenStream {
    let binding = plan.binding();
    match &plan.conversion {
        None => on_the_wire(cx, plan, quote!(#binding), framing),
        Some(Conversion {
            from_wire,
            recycled: Some(recycled),
            ..
        }) => {
            let refill = on_the_wire(cx, plan, quote!(&mut __wire), framing);
            quote!({
                let __value = ::core::mem::take(#binding);
                let mut __wire = #recycled;
                #refill
                *#binding = #from_wire(__wire)?;
            })
        }
        Some(_) => {
            let new = read::held(cx, plan, framing, "");
            quote!(*#binding = #new;)
        }
    }
}

/// The statement that refills `place`, which has the field's wire type.
fn on_the_wire(
    cx: &Context,
    plan: &Plan,
    place: TokenStream,
    framing: &TokenStream,
) -> TokenStream {
    let (dialect, wire, span) = (&cx.dialect, &plan.wire, plan.span());
    let call = match &plan.list {
        None => {
            let refills = refills(cx, plan, &place, framing);
            quote!(__p::refilled(#refills))
        }
        Some(list @ plan::List { spacing, count }) => match count {
            ListCount::Own(count) => {
                quote_spanned!(span=> __p::refill_counted::<#count, #spacing, #wire, #dialect>(__input, #place, #framing))
            }
            ListCount::Call => {
                quote_spanned!(span=> __p::refill_call::<#wire, #dialect>(__input, #place))
            }
            ListCount::Rest => {
                quote_spanned!(span=> __p::refill_rest::<#wire, #dialect>(__input, #place, #framing))
            }
            ListCount::From(_) | ListCount::Computed(_) => {
                let announced = read::announced(cx, list, "");
                quote_spanned!(span=> __p::refill_announced::<#spacing, #wire, #dialect>(__input, #place, #announced, #framing))
            }
        },
    };
    let refilled = tried(call);
    quote!(#refilled;)
}

/// An expression that refills one value of the field's wire type, as a `bool`.
fn refills(cx: &Context, plan: &Plan, place: &impl ToTokens, framing: &TokenStream) -> TokenStream {
    let (wire, the_trait) = (&plan.wire, cx.the_trait());
    quote_spanned!(plan.span()=> <#wire as #the_trait>::refills(#place, __input, #framing))
}
