//! A view's `FromView` impl, and its `Pack` impl, which goes through the owned type.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::GenericParam;

use super::context::{Context, view_lifetime};
use super::exact_view;
use super::unpack::construct;
use super::view::View;
use crate::model::{Body, Fields, Variant};
use crate::plan::{self, Plan};
use crate::reach::{Leaves, Reach};
use crate::tokens;

pub(super) fn impls(cx: &Context, view: &View, records: &[Vec<Plan>], packs: bool) -> TokenStream {
    let bounds = bounds(cx, records);
    let lifetime = view_lifetime();
    let own =
        |tokens: &dyn ToTokens| tokens::borrowing_for(tokens, &cx.container.generics, &lifetime);
    let mut generics = view.owner_generics.clone();
    let others = generics
        .params
        .into_iter()
        .filter(|parameter| !matches!(parameter, GenericParam::Lifetime(_)));
    generics.params = others.collect();
    let parameters = generics
        .params
        .iter()
        .map(|parameter| own(&tokens::without_default(parameter)));
    let parameters = quote!(#lifetime, #(#parameters,)*);
    let predicates = generics
        .where_clause
        .iter()
        .flat_map(|clause| &clause.predicates)
        .map(|bound| own(bound));
    let predicates = quote!(#(#predicates,)*);
    let owner = cx.container.standalone(&quote!(Self), &lifetime);
    let (ident, arguments, body) = (
        &view.ident,
        view.generics.split_for_impl().1,
        body(cx, view, records),
    );
    let viewed = quote!(#ident #arguments);
    let pack = packs.then(|| pack(cx, &parameters, &owner, &viewed, &predicates));
    quote! {
        #[automatically_derived]
        impl<#parameters> __dss::FromView<#lifetime> for #owner where #predicates #(#bounds,)* {
            #[inline]
            fn from_view(__view: #viewed) -> Self { #body }
        }
        #pack
    }
}

/// The bounds of the `FromView` impl.
fn bounds(cx: &Context, records: &[Vec<Plan>]) -> Vec<TokenStream> {
    let (container, lifetime) = (cx.container, view_lifetime());
    let mut bounds = Vec::new();
    for plan in records
        .iter()
        .flatten()
        .filter(|plan| !plan.keeps_type_in_view())
    {
        if tokens::text_of(&plan.field.ty).contains("'static") {
            bounds.push(quote!(#lifetime: 'static));
        }
        let reach = Reach::of(&plan.field.ty, Leaves::All);
        let exact = plan.exact_container();
        let spell = |ty: &_| container.standalone(ty, &lifetime);
        bounds.extend(
            exact
                .iter()
                .flat_map(|reach| exact_view::map_bounds(reach, &spell)),
        );
        let parts = match exact.or(container.is_named_in(&plan.held).then_some(&reach)) {
            Some(reach) => reach.parts().into_iter().map(|part| &part.ty).collect(),
            None => vec![&plan.held],
        };
        for part in parts {
            let is_generic = !container.parameters_in(part).is_empty();
            if !container.is_named_in(part) && (is_generic || cx.may_bound_fields()) {
                let spelled = spell(part);
                bounds.push(quote!(#spelled: __dss::FromView<#lifetime>));
            }
        }
    }
    bounds
}

fn body(cx: &Context, View { ident: view, .. }: &View, records: &[Vec<Plan>]) -> TokenStream {
    let variants = match &cx.container.body {
        Body::Struct(fields) => {
            let arm = arm(cx, quote!(#view), quote!(Self), fields, &records[0]);
            return quote!(match __view { #arm });
        }
        Body::Enum(variants) => variants,
    };
    let sent = variants.iter().filter(|variant| variant.is_sent());
    let known = sent.zip(records).map(|(variant, plans)| {
        let (ident, fields) = (&variant.ident, &variant.fields);
        let arm = arm(
            cx,
            quote!(#view::#ident),
            quote!(Self::#ident),
            fields,
            plans,
        );
        (ident, arm)
    });
    let unknown = variants.iter().filter(|variant| variant.unknown.is_some());
    let unknown = unknown.map(|Variant { ident, .. }| {
        (
            ident,
            quote!(#view::#ident(__unknown) => Self::#ident(__unknown),),
        )
    });
    let (idents, arms): (Vec<_>, Vec<_>) = known.chain(unknown).unzip();
    // In a debug build, one function would need stack for the fields of all the variants at once.
    quote! {
        let __convert: fn(Self::View<'input>) -> Self = match &__view {
            #(#view::#idents { .. } => |__view| match __view { #arms #[allow(unreachable_patterns)] _ => ::core::unreachable!() },)*
        };
        __convert(__view)
    }
}

fn arm(
    cx: &Context,
    view: TokenStream,
    owner: TokenStream,
    fields: &Fields,
    plans: &[Plan],
) -> TokenStream {
    let bindings = plan::members(plans).map(Plan::binding);
    let members = plan::members(plans).map(Plan::member_in_view);
    let owned = plans
        .iter()
        .filter(|plan| !plan.keeps_type_in_view())
        .map(|plan| {
            let spell = |ty: &_| cx.container.standalone(ty, &view_lifetime());
            let (binding, held) = (plan.binding(), spell(&plan.held));
            let from_view = match plan.exact_container() {
                Some(reach) => {
                    let twin = spell(&exact_view::twin(reach, &quote!(__dss)));
                    let owned = exact_view::owned(reach, &spell);
                    quote!((|__value: __dss::View<'input, #twin>| -> #held { #owned }))
                }
                None => quote!(<#held as __dss::FromView>::from_view),
            };
            match plan.option {
                Some(_) => quote!(let #binding = #binding.map(#from_view);),
                None => quote!(let #binding = #from_view(#binding);),
            }
        });
    let construct = construct(cx, owner, fields, plans, false);
    quote!(#view { #(#members: #bindings),* } => { #(#owned)* #construct })
}

/// Packs a view by converting it to the owned type, since the rules and checks are written for that
/// type.
fn pack(
    cx: &Context,
    parameters: &TokenStream,
    owner: &TokenStream,
    viewed: &TokenStream,
    predicates: &TokenStream,
) -> TokenStream {
    let (dialect, lifetime) = (&cx.dialect, view_lifetime());
    let any = cx.serves_any_dialect().then(|| quote!(__D: __dss::Dialect));
    let (the_trait, generics) = (
        quote!(__dss::Pack<#dialect>),
        quote!(__E: __dss::Encoder<#dialect>, __F: __dss::Framing),
    );
    let owned = quote!(__p::owned::<#owner>);
    quote! {
        #[automatically_derived]
        impl<#parameters #any> #the_trait for #viewed
        where #predicates #owner: #the_trait + __dss::FromView<#lifetime, View<#lifetime> = Self>,
        {
            const LAYOUT: __p::Layout = <#owner as #the_trait>::LAYOUT;
            __p::if_dynamic! { const SCHEMA: &'static __dss::Schema = <#owner as #the_trait>::SCHEMA; }
            fn pack_into<#generics>(&self, __out: &mut __E, __framing: __F) -> __dss::Result<()> {
                <#owner as #the_trait>::pack_into(&#owned(self), __out, __framing)
            }
            fn begin_run<#generics>(__out: &mut __E, __count: usize, __framing: __F) -> __dss::Result<()> {
                <#owner as #the_trait>::begin_run(__out, __count, __framing)
            }
            fn pack_next<#generics>(&self, __out: &mut __E, __framing: __F) -> __dss::Result<()> {
                <#owner as #the_trait>::pack_next(&#owned(self), __out, __framing)
            }
            fn pack_run<'__a, #generics>(
                __out: &mut __E, __count: usize, __items: impl __p::Iterator<Item = &'__a Self> + ::core::clone::Clone, __framing: __F,
            ) -> __dss::Result<()> where Self: '__a {
                __p::pack_all(__out, __count, __items.map(|__view| __p::Ok(#owned(__view))), __framing)
            }
        }
    }
}
