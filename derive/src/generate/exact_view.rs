//! The view of a container under the `exact` rule. It is the view that the container would have with
//! an `Exact` in place of each float.

use proc_macro2::TokenStream;
use quote::quote;

use crate::reach::{Keys, Reach, Shape, by_parts};

/// The container with `Exact` floats, or one with the same view.
pub(super) fn twin(reach: &Reach, library: &TokenStream) -> TokenStream {
    let inner = |reach| twin(reach, library);
    let (ty, children) = (&reach.ty, reach.shape.children().iter().map(inner));
    match &reach.shape {
        Shape::Leaf => quote!(#library::Exact<#ty>),
        Shape::Kept => ty.clone(),
        Shape::Option(_) => quote!(::core::option::Option<#(#children)*>),
        Shape::Pointer(held) if held.is_slice() => inner(held),
        Shape::Pointer(_) => quote!(#library::__private::Box<#(#children)*>),
        Shape::Array(_, len) => quote!([#(#children)*; #len]),
        Shape::Tuple(_) => quote!((#(#children,)*)),
        Shape::List(entry, Keys::Firsts) => {
            let parts = entry.shape.children().iter().map(inner);
            quote!(#library::__private::BTreeMap<#(#parts),*>)
        }
        Shape::List(..) => quote!(#library::__private::Vec<#(#children)*>),
    }
}

/// An expression that turns the view `__value` into the container. `spell` gives a type as it has
/// to be written there.
pub(super) fn owned(reach: &Reach, spell: &impl Fn(&TokenStream) -> TokenStream) -> TokenStream {
    let children = reach.shape.children().iter();
    let (ty, inner): (_, Vec<_>) = (
        spell(&reach.ty),
        children.map(|child| owned(child, spell)).collect(),
    );
    match &reach.shape {
        Shape::Leaf => quote!(__value.0),
        Shape::Kept => quote!(<#ty as __dss::FromView>::from_view(__value)),
        Shape::Option(_) => quote!(__value.map(|__value| #(#inner)*)),
        Shape::Pointer(held) if held.is_slice() => quote!(<#ty>::from(#(#inner)*)),
        Shape::Pointer(held) => {
            let held = spell(&held.ty);
            quote!(__p::apart_if_large::<#held, _>(|| { let __value = __value.get(); <#ty>::new(#(#inner)*) }))
        }
        Shape::Array(..) => quote!(__p::owned_array(__value, |__value| #(#inner)*)),
        Shape::Tuple(_) => by_parts(&inner),
        Shape::List(element, _) => {
            // A loop makes the fewest copies of an element on the stack.
            let element = spell(&element.ty);
            let elements = quote!(__p::apart_if_large::<#element, _>(|| {
                let mut __items = __p::Vec::with_capacity(__value.len());
                for __value in __value { __items.push(#(#inner)*); }
                __items
            }));
            match reach.is_slice() {
                true => elements,
                false => quote!(<#ty as ::core::iter::FromIterator<_>>::from_iter(#elements)),
            }
        }
    }
}

/// What [`owned`] needs of the container's maps, whose keys may be generic.
pub(super) fn map_bounds(
    reach: &Reach,
    spell: &impl Fn(&TokenStream) -> TokenStream,
) -> Vec<TokenStream> {
    let own = match &reach.shape {
        Shape::List(entry, Keys::Firsts) => {
            let (map, entry) = (spell(&reach.ty), spell(&entry.ty));
            Some(quote!(#map: ::core::iter::FromIterator<#entry>))
        }
        _ => None,
    };
    let children = reach.shape.children().iter();
    children
        .flat_map(|child| map_bounds(child, spell))
        .chain(own)
        .collect()
}
