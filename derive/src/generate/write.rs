//! The statements that pack a record's fields, each of which is bound by reference.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};

use super::context::{Context, framing, tried};
use super::{layout, read, read_back};
use crate::conversion::Conversion;
use crate::model::{Convert, Field, Fields, Presence, Select, value};
use crate::plan::{self, Formula, ListCount, Optional, Plan};
use crate::tokens;

/// Binds the fields of a struct or a variant.
pub(super) fn pattern(fields: &Fields, plans: &[Plan]) -> TokenStream {
    let sent = plan::members(plans).map(|plan| (plan.field, plan.binding()));
    let (members, bindings): (Vec<_>, Vec<_>) = sent
        .chain(skipped(fields))
        .map(|(field, binding)| (&field.member, binding))
        .unzip();
    quote!({ #(#members: #bindings),* })
}

/// Binds copies of the fields of a `repr(packed)` struct.
pub(super) fn copies(plans: &[Plan]) -> TokenStream {
    let each = |plan: &Plan| {
        let (binding, member) = (plan.binding(), &plan.field.member);
        quote_spanned!(plan.span()=> let #binding = &{ self.#member };)
    };
    plan::members(plans).map(each).collect()
}

pub(super) fn skipped(fields: &Fields) -> impl Iterator<Item = (&Field, syn::Ident)> {
    fields
        .skipped()
        .zip((0usize..).map(|index| format_ident!("__skipped{index}")))
}

pub(super) fn fields(cx: &Context, fields: &Fields, plans: &[Plan]) -> TokenStream {
    let (watched, count) = (read_back::watched_fields(plans), plans.len());
    let spans = (!watched.is_empty()).then(|| quote!(let mut __spans = [__p::Span::NONE; #count];));
    let has_added = plans.iter().any(|plan| plan.field.rules.default.is_some());
    let added =
        has_added.then(|| quote!(let mut __added = <__p::Added as __p::Default>::default();));
    let losses = skipped(fields).map(|(field, binding)| {
        if cx.container.is_packed {
            return quote!(__p::note_loss(__out););
        }
        let (ty, default) = (&field.ty, default_of(field));
        quote!(__p::note_skipped(__out, || __p::Ok(__p::Probe::<#ty>::are_same(#binding, #default)));)
    });
    let statements = plans.iter().map(|plan| {
        let (check, loss) = (field_check(plan), opaque_loss(plan));
        let mut field = conditional(cx, plan, plans);
        if has_added && plan.field.rules.unknown.is_some() {
            let binding = plan.binding();
            field = quote!(__added.make_way_for(#binding)?; #field);
        }
        if !watched.contains(&plan.index) {
            return quote!(#check #loss #field);
        }
        let (index, may_lose, recheck) =
            (plan.index, layout::may_lose(cx, plan), recheck(cx, plan));
        let watch = quote!(let __watch = __p::watch(__out, #may_lose););
        let start = match plan.rechecks_only_its_wire_type() {
            true => quote!(#loss #watch),
            false => quote!(#watch #loss),
        };
        quote! {
            #check #start #field
            __spans[#index] = __p::watched(__out, __watch);
            #recheck
        }
    });
    let lengths = plans.iter().filter_map(|plan| length(cx, plan, plans));
    quote!(#spans #added #(#lengths)* #(#losses)* #(#statements)*)
}

/// Binds the count of a list with `count_before`, if that is what this field is.
fn length(cx: &Context, plan: &Plan, plans: &[Plan]) -> Option<TokenStream> {
    let member = plan.field.rules.length_of.as_ref()?;
    let list = plans.iter().find(|list| list.field.member == *member)?;
    let (binding, ty, items, name) = (plan.binding(), &plan.field.ty, list.binding(), &list.name);
    let dialect = &cx.dialect;
    let len = match list.conversion {
        Some(_) => quote!(#items.len()),
        None => quote!(__p::PackList::<#dialect>::item_count(#items)),
    };
    Some(quote!(let #binding = &__p::named(__p::count_as::<#ty>(#len), #name)?;))
}

/// The value that a reader fills in, as an `Option`, since a type that is only packed need not
/// implement `Default`.
pub(super) fn default_of(field: &Field) -> TokenStream {
    let ty = &field.ty;
    match value(&field.rules.default) {
        Some(Some(default)) => quote!(__p::Some::<#ty>(#default)),
        _ => quote!(__p::Probe::<#ty>::default_value()),
    }
}

pub(super) fn field_check(plan: &Plan) -> Option<TokenStream> {
    let (binding, name, ty) = (plan.binding(), &plan.name, &plan.field.ty);
    plan.check
        .map(|check| quote!(__p::named(__p::check::<#ty>(#binding, #check), #name)?;))
}

/// An expression for whether packing the field has lost data, so that it has to be read back.
fn is_lossy(cx: &Context, plan: &Plan) -> TokenStream {
    let (index, may_lose) = (plan.index, layout::may_lose(cx, plan));
    quote!((#may_lose && __spans[#index].is_lossy))
}

/// An expression for whether a formula has to be evaluated on the bytes, because a field that it
/// names may arrive changed.
fn needs_bytes(cx: &Context, formula: &Formula, plans: &[Plan]) -> TokenStream {
    let each = formula
        .indices()
        .map(|index| match plans[index].field.has_opaque_conversion() {
            true => quote!(true),
            false => is_lossy(cx, &plans[index]),
        });
    quote!(#(#each)||*)
}

fn read_back(cx: &Context, rule: usize) -> TokenStream {
    let dialect = &cx.dialect;
    quote!(__p::read_back::<Self, #dialect, _, #rule>(__out, &__spans, __framing))
}

fn recheck(cx: &Context, plan: &Plan) -> Option<TokenStream> {
    let (is_lossy, probe) = (is_lossy(cx, plan), read_back::probe(cx, plan.recheck?));
    let read_back = quote!(__p::with_sent(__out, &__spans, #probe));
    let (binding, name) = (plan.binding(), &plan.name);
    if !plan.is_reserved() {
        return Some(quote!(if #is_lossy { #read_back?; }));
    }
    // A type parameter need not be `Unpack`, and then the bytes are all there is to go by.
    let by_bytes = cx.container.generics.type_params().next().map(|_| {
        let (index, ty, none) = (plan.index, &plan.field.ty, optional(cx, plan));
        quote!(if __read.is_none() && #binding.is_some() {
            let __none = |__out: &mut __E| { let #binding: &#ty = &__p::None; #none __p::Ok(()) };
            __read = __p::Some((!__p::ends_with_bytes_of(__out, __spans[#index], __none)?).into());
        })
    });
    Some(quote!(if #is_lossy {
        let mut __read = #read_back?;
        #by_bytes
        __p::named(__p::confirm_option(__read, #binding.is_some()), #name)?;
    }))
}

fn conditional(cx: &Context, plan: &Plan, plans: &[Plan]) -> TokenStream {
    let (binding, name, mut sent) = (plan.binding(), &plan.name, added(cx, plan));
    if let Some(formula) = plan.computed_count() {
        let (needs_bytes, read_back) = (
            needs_bytes(cx, formula, plans),
            read_back(cx, formula.number),
        );
        let in_memory = read::counted(formula, quote!());
        sent = quote!(let __count = if #needs_bytes { #read_back.and_then(|__count| __p::computed_count(__p::Some(__count))) } else #in_memory; #sent);
    }
    let Some(condition) = &plan.condition else {
        return sent;
    };
    let omit = match is_empty(cx, plan) {
        Some(is_empty) => quote!(__p::omit(#is_empty)),
        None if is_told_by_equality(&plan.field.ty) => {
            quote_spanned!(plan.span()=> __p::omit_default(#binding))
        }
        None => {
            let write = optional(cx, plan);
            let write = quote!(|__out, #binding| { #write __p::Ok(()) });
            quote_spanned!(plan.span()=> __p::omit_same_bytes(__out, #binding, #write))
        }
    };
    let needs_bytes = needs_bytes(cx, condition, plans);
    let (read_back, in_memory) = (
        read_back(cx, condition.number),
        read::evaluated(condition, quote!()),
    );
    quote! {
        let __holds = if #needs_bytes { __p::named(#read_back, #name)? != 0 } else #in_memory;
        if __holds { #sent } else { __p::named(#omit, #name)?; }
    }
}

/// Whether the type's name shows that equal values are the same, as 0.0 and -0.0 are not.
fn is_told_by_equality(ty: &syn::Type) -> bool {
    tokens::range_of(ty).is_some() || tokens::text_of(ty) == "String"
}

/// Whether an option or a list is empty.
fn is_empty(cx: &Context, plan: &Plan) -> Option<TokenStream> {
    let (binding, dialect) = (plan.binding(), &cx.dialect);
    match (&plan.option, &plan.list) {
        (Some(_), _) => Some(quote!(#binding.is_none())),
        (None, Some(_)) if plan.conversion.is_some() => Some(quote!(#binding.is_empty())),
        (None, Some(_)) => Some(quote!(__p::PackList::<#dialect>::item_count(#binding) == 0)),
        (None, None) => None,
    }
}

fn added(cx: &Context, plan: &Plan) -> TokenStream {
    let (binding, sent) = (plan.binding(), optional(cx, plan));
    if plan.field.rules.default.is_none() {
        return sent;
    }
    let (default, is_empty) = (default_of(plan.field), is_empty(cx, plan));
    let is_lacking = match (&plan.option, plan.list.as_ref().map(|list| &list.count)) {
        (Some(Optional::Conditional), _) => quote!(#is_empty),
        (None, Some(ListCount::From(index))) => {
            let count = plan::binding(*index);
            quote!(#is_empty && __dss::Integer::to_i128(*#count) != 0)
        }
        (None, Some(ListCount::Computed(_))) => quote!(#is_empty && __count != __p::Ok(0)),
        _ => quote!(false),
    };
    quote!(__added.pack(__out, #binding, || __p::Ok(#default), |#binding| #is_lacking, |__out, #binding| { #sent __p::Ok(()) })?;)
}

pub(super) fn optional(cx: &Context, plan: &Plan) -> TokenStream {
    let (binding, name, dialect, framing) =
        (plan.binding(), &plan.name, &cx.dialect, framing(plan.frame));
    let held = enveloped(cx, plan);
    let if_some = quote!(if let __p::Some(#binding) = #binding { #held });
    match &plan.option {
        None => held,
        Some(Optional::Conditional) => {
            quote!({ let #binding = __p::named(__p::present(#binding), #name)?; #held })
        }
        Some(Optional::Marked(Presence::Trailing)) => {
            quote!(__p::named(__p::trailing(__out, #binding.is_some()), #name)?; #if_some)
        }
        Some(Optional::Marked(Presence::Flag(flag))) => quote! {
            __p::named(__p::pack_number::<#flag, #dialect, _>(__out, #binding.is_some().into(), #framing), #name)?;
            #if_some
        },
        Some(Optional::Marked(Presence::Reserved(none))) if plan.reserves_own_value() => quote!({
            let __none = #none;
            let #binding = __p::named(__p::or_reserved(#binding, &__none), #name)?;
            #held
        }),
        Some(Optional::Marked(Presence::Reserved(none))) => {
            let option = match &plan.conversion {
                Some(Conversion { to_wire, .. }) => {
                    quote!(&__p::named(#binding.as_ref().map(#to_wire).transpose(), #name)?)
                }
                None => quote!(#binding),
            };
            let loss = mask_loss(plan, quote!(#binding.as_slice()));
            let sent = quote!(__p::named(__p::or_reserved(#option, &(#none)), #name)?);
            let pack = one_value(cx, plan, sent, &framing, name);
            quote!(#loss #pack)
        }
    }
}

fn enveloped(cx: &Context, plan: &Plan) -> TokenStream {
    let (dialect, name, framing) = (&cx.dialect, &plan.name, framing(plan.frame));
    let Some(envelope) = plan.envelope() else {
        return held(cx, plan, &framing, name);
    };
    let contents = held(cx, plan, &quote!(__dss::Call), "");
    let contents = quote!(|__out| { #contents __p::Ok(()) });
    quote!(__p::named(__p::pack_nested::<#envelope, #dialect, _, _>(__out, #framing, #contents), #name)?;)
}

/// Tells the encoder that data may be lost, if the field's conversion is the user's code.
pub(super) fn opaque_loss(plan: &Plan) -> Option<TokenStream> {
    plan.field
        .has_opaque_conversion()
        .then(|| quote!(__p::note_loss(__out);))
}

/// Tells the encoder whether the field's mask clears any bits of `values`, which is a slice.
pub(super) fn mask_loss(plan: &Plan, values: TokenStream) -> Option<TokenStream> {
    let Convert::Mask(mask) = value(&plan.field.rules.convert)? else {
        return None;
    };
    Some(match plan.conversion.as_ref()?.is_simple {
        true => quote!(__p::note_masked(__out, #values, #mask);),
        false => quote!(__p::note_loss(__out);),
    })
}

fn one_value(
    cx: &Context,
    plan: &Plan,
    value: TokenStream,
    framing: &TokenStream,
    name: &str,
) -> TokenStream {
    if plan.field.rules.unknown.is_some() {
        let pack = quote_spanned!(plan.span()=> __p::pack_unknown_fields(__out, #value));
        return quote!(__p::named(#pack, #name)?;);
    }
    let is_borrowed = plan
        .conversion
        .iter()
        .any(|conversion| !conversion.is_simple);
    let (wire, dialect) = (
        if is_borrowed { &quote!(_) } else { &plan.wire },
        &cx.dialect,
    );
    let pack = quote_spanned!(plan.span()=> __p::pack_field::<#wire, #dialect, _, _>);
    let packed = tried(quote!(#pack(__out, #value, #framing, #name)));
    quote!(#packed;)
}

/// Packs the field, or what its option holds.
pub(super) fn held(cx: &Context, plan: &Plan, framing: &TokenStream, name: &str) -> TokenStream {
    let (binding, dialect, span) = (plan.binding(), &cx.dialect, plan.span());
    let to_wire = plan
        .conversion
        .as_ref()
        .map(|conversion| &conversion.to_wire);
    let Some(list) = &plan.list else {
        let loss = mask_loss(plan, quote!(::core::slice::from_ref(#binding)));
        let value = to_wire.map_or(
            quote!(#binding),
            |to_wire| quote!(&__p::named(#to_wire(#binding), #name)?),
        );
        let pack = one_value(cx, plan, value, framing, name);
        return quote!(#loss #pack);
    };
    let items = match (plan.select(), to_wire) {
        (Some(Select::GlobalOnly), _) => quote_spanned!(span=> &__p::globals(__out, #binding)),
        (Some(Select::Filter(keep)), _) => {
            quote_spanned!(span=> &__p::filtered(__out, #binding, #keep))
        }
        (None, Some(to_wire)) => quote!(&__p::named(#to_wire(#binding), #name)?),
        (None, None) => quote!(#binding),
    };
    let (spacing, loss) = (&list.spacing, mask_loss(plan, quote!(#binding)));
    let pack = match &list.count {
        ListCount::Own(count) => {
            quote_spanned!(span=> __p::pack_counted::<#count, #spacing, _, #dialect>(__out, __items, #framing))
        }
        ListCount::Call => quote_spanned!(span=> __p::pack_call::<_, #dialect>(__out, __items)),
        ListCount::Rest => {
            quote_spanned!(span=> __p::pack_rest::<_, #dialect>(__out, __items, #framing))
        }
        ListCount::Computed(_) => {
            quote_spanned!(span=> __count.clone().and_then(|__count| __p::pack_announced::<#spacing, _, #dialect>(__out, __items, __count, #framing)))
        }
        ListCount::From(index) => {
            let count = plan::binding(*index);
            quote_spanned!(span=> __p::pack_announced::<#spacing, _, #dialect>(__out, __items, *#count, #framing))
        }
    };
    let packed = tried(quote!(__p::named(#pack, #name)));
    quote!(#loss let __items = #items; #packed;)
}
