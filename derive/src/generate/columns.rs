//! The run methods of a type that is laid out column by column.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::context::{Context, framing, framing_type};
use crate::model::Fields;
use crate::plan::Plan;

pub(super) fn pack(cx: &Context, fields: &Fields, plans: &[Plan]) -> TokenStream {
    let (dialect, generics) = (&cx.dialect, cx.method_generics());
    let columns = plans.iter().map(|plan| {
        let (member, wire, framing, name) = (&plan.field.member, &plan.wire, framing(plan.frame), &plan.name);
        let pack = match (&plan.conversion, cx.container.is_packed) {
            (Some(_), _) => quote!(pack_copied_column::<#wire, #dialect, _>(__out, __count, __items.clone().map(|__item| __p::cell_bits(__item.#member)), #framing)),
            (None, true) => quote!(pack_copied_column::<#wire, #dialect, _>(__out, __count, __items.clone().map(|__item| __item.#member), #framing)),
            (None, false) => quote!(pack_column::<#wire, #dialect>(__out, __count, __items.clone().map(|__item| &__item.#member), #framing)),
        };
        quote!(__p::named(__p::#pack, #name)?;)
    });
    let loss = fields
        .skipped()
        .next()
        .map(|_| quote!(__p::note_loss(__out);));
    quote! {
        #[inline(always)]
        fn pack_run<'__a, #generics>(
            __out: &mut __E, __count: usize, __items: impl __p::Iterator<Item = &'__a Self> + ::core::clone::Clone, __framing: __F,
        ) -> __dss::Result<()> where Self: '__a {
            #loss #(#columns)*
            __p::Ok(())
        }
    }
}

/// `construct` builds the value from the fields' variables.
pub(super) fn unpack(cx: &Context, plans: &[Plan], construct: &TokenStream) -> TokenStream {
    let (dialect, generics) = (&cx.dialect, cx.method_generics());
    let bindings: Vec<_> = plans.iter().map(Plan::binding).collect();
    let names: Vec<_> = plans.iter().map(|plan| &plan.name).collect();
    let columns: Vec<_> = plans
        .iter()
        .map(|plan| format_ident!("__column{}", plan.index))
        .collect();
    let framings: Vec<_> = plans.iter().map(|plan| framing(plan.frame)).collect();
    let types: Vec<_> = plans
        .iter()
        .map(|plan| (&plan.wire, framing_type(plan.frame)))
        .map(|(wire, framing)| quote!(#wire, #dialect, __R, #framing))
        .collect();
    let conversions = plans.iter().filter_map(|plan| {
        let (binding, from_wire) = (plan.binding(), &plan.conversion.as_ref()?.from_wire);
        Some(quote!(let #binding = #from_wire(#binding)?;))
    });
    let construct = quote!({ #(#conversions)* #construct });
    let (first, others) = (&bindings[0], &bindings[1..]);
    let rows = quote!(#first #(.zip(#others))*);
    let row = others
        .iter()
        .fold(quote!(#first), |row, next| quote!((#row, #next)));
    quote! {
        fn open_run<#generics>(__input: &mut __R, __count: usize, __framing: __F) -> __dss::Result<__p::Run> {
            // Reading a row also reads the columns' headers. With no rows, they have to be read
            // here.
            if __count == 0 { Self::unpack_run(__input, 0, __framing, &mut __p::Vec::new())?; }
            __p::Ok(__p::Run::new(__count))
        }
        #[inline]
        fn unpack_next<#generics>(__input: &mut __R, __run: &mut __p::Run, __framing: __F) -> __dss::Result<Self> {
            __p::row(__input, __run, |__input, __run| {
                #(let #bindings = __p::named(__p::cell::<#types>(__input, __run, #framings), #names)?;)*
                __p::Ok(#construct)
            })
        }
        #[inline]
        fn unpack_run<#generics>(__input: &mut __R, __count: usize, __framing: __F, __into: &mut __p::Vec<Self>) -> __dss::Result<()> {
            if const { #(__p::has_stride::<#types>())&&* } {
                #(let #columns = __p::named(__p::Column::take::<#types>(__input, __count, #framings), #names)?;)*
                __p::fill_rows(
                    __into,
                    __count,
                    #[inline(always)] move || { #(let #bindings = #columns.cells::<#types>(#framings);)* #rows.enumerate() },
                    #[inline(always)] move |(__index, #row)| {
                        #(let #bindings = __p::named(#columns.read::<#types>(__input, (__index, #bindings), #framings), #names)?;)*
                        __p::Ok(#construct)
                    },
                )
            } else {
                #(let #bindings = __p::named(__p::loose_column::<#types>(__input, __count, #framings), #names)?;)*
                __p::fill_rows(__into, 0, move || #rows, |#row| __p::Ok(#construct))
            }
        }
    }
}
