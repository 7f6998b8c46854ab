//! The methods of a newtype, whose runs are runs of its field.
//!
//! With an id, its own header is followed by the field's. With none, it is its field.

use proc_macro2::TokenStream;
use quote::quote;

use super::context::{Context, framing, framing_type, inlined};
use super::{read, write};
use crate::plan::Plan;

pub(super) fn pack(cx: &Context, plan: &Plan) -> TokenStream {
    let (dialect, generics, inlined, wire) =
        (&cx.dialect, cx.method_generics(), inlined(), &plan.wire);
    let (binding, framing, the_trait) = (plan.binding(), framing(plan.frame), cx.the_trait());
    let (whole_check, field_check) = (cx.whole_check(quote!(self)), write::field_check(plan));
    let convert = plan
        .conversion
        .as_ref()
        .map(|conversion| &conversion.to_wire)
        .map(|to_wire| quote!(let #binding = &#to_wire(#binding)?;));
    let prepare = quote!(#whole_check let #binding = &self.0; #field_check #convert);
    let [one, begin, next, run] = if cx.container.rules.id.is_some() {
        [
            quote!(pack_value),
            quote!(begin_run),
            quote!(pack_next),
            quote!(pack_run),
        ]
        .map(|name| quote!(__p::#name::<#wire, #dialect, _, _>))
    } else {
        [
            quote!(pack_into),
            quote!(begin_run),
            quote!(pack_next),
            quote!(pack_run),
        ]
        .map(|name| quote!(<#wire as #the_trait>::#name))
    };
    let arguments = if cx.container.rules.id.is_some() {
        quote!(__out, #binding, #framing)
    } else {
        quote!(#binding, __out, #framing)
    };
    // A converted field is a number, and so is never laid out by column.
    let whole_run = plan.conversion.is_none().then(|| {
        let checks = (whole_check.is_some() || field_check.is_some()).then(|| {
            let whole_check = cx.whole_check(quote!(__item));
            quote!(__p::check_all(__items.clone(), |__item| { #whole_check let #binding = &__item.0; #field_check __p::Ok(()) })?;)
        });
        quote! {
            #[inline]
            fn pack_run<'__a, #generics>(
                __out: &mut __E, __count: usize, __items: impl __p::Iterator<Item = &'__a Self> + ::core::clone::Clone, __framing: __F,
            ) -> __dss::Result<()> where Self: '__a {
                #checks
                #run(__out, __count, __items.map(|__item| &__item.0), #framing)
            }
        }
    });
    quote! {
        #inlined
        fn pack_into<#generics>(&self, __out: &mut __E, __framing: __F) -> __dss::Result<()> { #prepare #one(#arguments) }
        #inlined
        fn begin_run<#generics>(__out: &mut __E, __count: usize, __framing: __F) -> __dss::Result<()> { #begin(__out, __count, #framing) }
        #inlined
        fn pack_next<#generics>(&self, __out: &mut __E, __framing: __F) -> __dss::Result<()> { #prepare #next(#arguments) }
        #whole_run
    }
}

/// `whole_check` checks `__value`, which is the owned type or its view.
pub(super) fn unpack(cx: &Context, plan: &Plan, whole_check: &Option<TokenStream>) -> TokenStream {
    let (dialect, generics, inlined, wire) =
        (&cx.dialect, cx.method_generics(), inlined(), &plan.wire);
    let (binding, framing, inner, the_trait) = (
        plan.binding(),
        framing(plan.frame),
        framing_type(plan.frame),
        cx.the_trait(),
    );
    let (has_id, field_check, or_fail) = (
        cx.container.rules.id.is_some(),
        read::field_check(plan),
        read::or_fail(plan),
    );
    let convert = plan
        .conversion
        .as_ref()
        .map(|conversion| &conversion.from_wire)
        .map(|from_wire| quote!(let #binding = #from_wire(#binding) #or_fail;));
    let wrap =
        quote!(#convert #field_check let __value = Self(#binding); #whole_check __p::Ok(__value));
    let one = if has_id {
        quote!(__p::unpack_value::<#wire, #dialect, _, _>)
    } else {
        quote!(<#wire as #the_trait>::unpack_from)
    };
    let header = has_id
        .then(|| quote!(__p::take_header::<#wire, #dialect, __R, #inner>(__input, __count)?;));
    quote! {
        #inlined
        fn unpack_from<#generics>(__input: &mut __R, __framing: __F) -> __dss::Result<Self> {
            let __at = __input.offset();
            let #binding = #one(__input, #framing)?;
            #wrap
        }
        #inlined
        fn open_run<#generics>(__input: &mut __R, __count: usize, __framing: __F) -> __dss::Result<__p::Run> {
            #header
            __p::open_run::<#wire, #dialect, _, _>(__input, __count, #framing)
        }
        #inlined
        fn unpack_next<#generics>(__input: &mut __R, __run: &mut __p::Run, __framing: __F) -> __dss::Result<Self> {
            let __at = __input.offset();
            let #binding = __p::unpack_next::<#wire, #dialect, _, _>(__input, __run, #framing)?;
            #wrap
        }
        #[inline]
        fn unpack_run<#generics>(__input: &mut __R, __count: usize, __framing: __F, __into: &mut __p::Vec<Self>) -> __dss::Result<()> {
            let __at = __input.offset();
            __p::alias_run::<Self, #wire, #dialect, __R, __F, #inner>(__input, __count, __framing, __into, #has_id, |#binding| { #wrap })
        }
    }
}
