//! `Clone` and `Debug` for a view. Rust's own derives would each repeat the error for a field that
//! has no view.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Member;
use syn::ext::IdentExt;

use super::context::Context;
use super::view::View;
use crate::model::Body;
use crate::plan::{self, Plan};

/// A struct or a variant of the view.
struct Form {
    path: TokenStream,
    name: String,
    members: Vec<Member>,
}

pub(super) fn impls(cx: &Context, view: &View, records: &[Vec<Plan>]) -> TokenStream {
    let (ident, (parameters, arguments, bounds)) = (&view.ident, view.generics.split_for_impl());
    let (clones, prints): (Vec<_>, Vec<_>) = forms(cx, view, records).iter().map(arms).unzip();
    quote! {
        #[automatically_derived]
        impl #parameters ::core::clone::Clone for #ident #arguments #bounds {
            #[inline]
            fn clone(&self) -> Self { match self { #(#clones)* } }
        }
        #[automatically_derived]
        impl #parameters ::core::fmt::Debug for #ident #arguments #bounds {
            #[inline]
            fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result { match self { #(#prints)* } }
        }
    }
}

fn forms(cx: &Context, view: &View, records: &[Vec<Plan>]) -> Vec<Form> {
    let members = |plans: &Vec<Plan>| plan::members(plans).map(Plan::member_in_view).collect();
    let Body::Enum(variants) = &cx.container.body else {
        let (path, name) = (quote!(Self), view.ident.to_string());
        return vec![Form {
            path,
            name,
            members: members(&records[0]),
        }];
    };
    let mut records = records.iter().map(members);
    let forms = variants
        .iter()
        .filter(|variant| variant.skip.is_none())
        .map(|variant| {
            let ident = &variant.ident;
            Form {
                path: quote!(Self::#ident),
                name: ident.unraw().to_string(),
                members: match variant.unknown {
                    Some(_) => vec![0.into()],
                    None => records.next().unwrap_or_default(),
                },
            }
        });
    forms.collect()
}

/// The form's arm in `clone`, and in `fmt`.
fn arms(
    Form {
        path,
        name,
        members,
    }: &Form,
) -> (TokenStream, TokenStream) {
    let bindings: Vec<_> = (0..members.len()).map(plan::binding).collect();
    let pattern = quote!(#path { #(#members: #bindings),* });
    let names = members.iter().filter_map(|member| match member {
        Member::Named(name) => Some(name.unraw().to_string()),
        Member::Unnamed(_) => None,
    });
    (
        quote!(#pattern => #path { #(#members: ::core::clone::Clone::clone(#bindings)),* },),
        quote!(#pattern => __p::print_fields(__f, #name, &[#(#names),*], &[#(#bindings),*]),),
    )
}
