//! A type's view: the same fields, each as the view of its own type.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    GenericParam, Generics, Ident, Lifetime, Member, WherePredicate, parse_quote,
    parse_quote_spanned,
};

use super::context::{Context, view_lifetime};
use super::{bounds, exact_view};
use crate::model::{Body, Fields, value};
use crate::plan::{self, Plan};
use crate::reach::{Leaves, Reach};
use crate::tokens;

pub(super) struct View {
    pub(super) ident: Ident,
    pub(super) generics: Generics,
    /// The generics of the owned type, with the bounds that it needs to have a view.
    pub(super) owner_generics: Generics,
}

/// A field's plan, for a view that borrows for `lifetime`.
pub(super) fn plan<'a>(cx: &Context, plan: &Plan<'a>, lifetime: &Lifetime) -> Plan<'a> {
    let mut viewed = plan.retyped(|ty| viewed(cx, plan, ty, lifetime, &quote!(__dss)));
    if !plan.keeps_type_in_view() {
        viewed.check = value(&plan.field.rules.view_check);
        viewed
            .conversion
            .take_if(|conversion| conversion.borrowed.is_some());
    }
    if let Some(list) = &mut viewed.list {
        list.retype(|ty| cx.container.standalone(ty, lifetime));
    }
    viewed
}

fn viewed(
    cx: &Context,
    plan: &Plan,
    ty: &TokenStream,
    lifetime: &Lifetime,
    library: &TokenStream,
) -> TokenStream {
    if plan.keeps_type_in_view() {
        return cx.container.borrowing_for(ty, lifetime);
    }
    let twin = plan
        .exact_container()
        .map(|reach| exact_view::twin(reach, library));
    let ty = cx
        .container
        .standalone(twin.as_ref().unwrap_or(ty), lifetime);
    quote_spanned!(plan.span()=> #library::View<#lifetime, #ty>)
}

/// Makes a type with nothing to borrow its own view.
pub(super) fn own(cx: &Context) -> TokenStream {
    let (ident, (parameters, arguments, bounds)) =
        (&cx.container.ident, cx.container.generics.split_for_impl());
    let each = cx
        .container
        .generics
        .params
        .iter()
        .map(tokens::without_default);
    quote! {
        impl #parameters __dss::Viewable for #ident #arguments #bounds { type View<'__a> = Self; }
        impl<'__a, #(#each),*> __dss::FromView<'__a> for #ident #arguments #bounds {
            #[inline]
            fn from_view(__view: Self) -> Self { __view }
        }
    }
}

impl View {
    /// Returns `None` if every field keeps its owned type, so that the type is its own view.
    pub(super) fn new(cx: &Context, records: &[Vec<Plan>], name: Option<&Ident>) -> Option<Self> {
        if records.iter().flatten().all(Plan::keeps_type_in_view) {
            return None;
        }
        let lifetime = view_lifetime();
        // A view has no skipped fields, and so cannot have a parameter that only those use.
        let unused = unsent_parameters(cx, records);
        let mut owner_generics = with_viewable_parameters(cx, &unused);
        let mut generics = owner_generics.clone();
        let needs = viewable_fields(cx, records);
        generics
            .make_where_clause()
            .predicates
            .extend(needs.clone());
        if cx.may_bound_fields() {
            owner_generics.make_where_clause().predicates.extend(needs);
        }
        if let Some(clause) = &mut generics.where_clause {
            let is_used = |bound: &_| {
                !tokens::names(bound)
                    .iter()
                    .any(|name| unused.contains(name))
            };
            clause.predicates = clause
                .predicates
                .iter()
                .filter(|bound| is_used(*bound))
                .cloned()
                .collect();
        }
        let others = generics
            .params
            .into_iter()
            .filter(|parameter| match parameter {
                GenericParam::Lifetime(_) => false,
                GenericParam::Type(parameter) => !unused.contains(&parameter.ident),
                GenericParam::Const(_) => true,
            });
        generics.params = [parse_quote!(#lifetime)]
            .into_iter()
            .chain(others)
            .collect();
        Some(Self {
            ident: name
                .cloned()
                .unwrap_or_else(|| format_ident!("{}View", cx.container.ident)),
            generics,
            owner_generics,
        })
    }

    pub(super) fn viewable(&self, cx: &Context) -> TokenStream {
        let (parameters, arguments, bounds) = self.owner_generics.split_for_impl();
        let (owned, view, view_arguments, lifetime) = (
            &cx.container.ident,
            &self.ident,
            self.generics.split_for_impl().1,
            view_lifetime(),
        );
        quote!(impl #parameters __dss::Viewable for #owned #arguments #bounds { type View<#lifetime> = #view #view_arguments; })
    }

    pub(super) fn declaration(&self, cx: &Context, records: &[Vec<Plan>]) -> TokenStream {
        let (container, library) = (cx.container, cx.library());
        let (vis, ident, generics, bounds) = (
            &container.vis,
            &self.ident,
            &self.generics,
            &self.generics.where_clause,
        );
        let item = match &container.body {
            Body::Struct(fields) => {
                let members = members(cx, fields, &records[0]);
                if fields.named {
                    quote!(struct #ident #generics #bounds #members)
                } else {
                    quote!(struct #ident #generics #members #bounds;)
                }
            }
            Body::Enum(variants) => {
                let mut records = records.iter();
                let variants = variants
                    .iter()
                    .filter(|variant| variant.skip.is_none())
                    .map(|variant| {
                        let members = match (&variant.unknown, &variant.fields) {
                            (Some(_), _) => Some(quote!((#library::UnknownVariant))),
                            (None, fields) => records
                                .next()
                                .filter(|plans| !plans.is_empty())
                                .map(|plans| members(cx, fields, plans)),
                        };
                        let (docs, ident) = (&variant.docs, &variant.ident);
                        quote!(#(#docs)* #ident #members)
                    });
                quote!(enum #ident #generics #bounds { #(#variants),* })
            }
        };
        let doc = format!(
            "The view of [`{}`]: it is validated, and borrows from the input.",
            container.ident
        );
        let non_exhaustive = container.non_exhaustive.then(|| quote!(#[non_exhaustive]));
        let allowed = &container.allowed_lints;
        quote!(#[doc = #doc] #[allow(dead_code, #(#allowed),*)] #non_exhaustive #vis #item)
    }
}

/// The `Viewable` bounds on the fields' types. Every generated item repeats them with the same
/// span, so a type that has no view is reported only once.
fn viewable_fields(cx: &Context, records: &[Vec<Plan>]) -> Vec<WherePredicate> {
    let (container, mut bounds) = (cx.container, Vec::new());
    for plan in records
        .iter()
        .flatten()
        .filter(|plan| !plan.keeps_type_in_view())
    {
        for Reach { ty, .. } in Reach::of(&plan.field.ty, Leaves::All).parts() {
            let text = ty.to_string();
            let is_concrete =
                !text.contains(['\'', '<', '(']) && container.parameters_in(ty).is_empty();
            let is_unsized = ["Path", "OsStr", "CStr"]
                .iter()
                .any(|name| text.ends_with(name));
            if is_concrete
                && !container.is_named_in(ty)
                && !bounds::serves_every_dialect(ty)
                && !is_unsized
            {
                let library = cx.library().into_iter().map(|mut token| {
                    token.set_span(ty.span());
                    token
                });
                bounds.push(parse_quote_spanned!(ty.span()=> #ty: #(#library)*::Viewable));
            }
        }
    }
    bounds
}

fn unsent_parameters(cx: &Context, records: &[Vec<Plan>]) -> Vec<Ident> {
    let sent: Vec<_> = records
        .iter()
        .flatten()
        .flat_map(|plan| tokens::names(&plan.field.ty))
        .collect();
    let holds_itself = sent.iter().any(|name| name == "Self");
    let parameters = cx
        .container
        .generics
        .type_params()
        .map(|parameter| parameter.ident.clone());
    parameters
        .filter(|name| !holds_itself && !sent.contains(name))
        .collect()
}

fn with_viewable_parameters(cx: &Context, unused: &[Ident]) -> Generics {
    let (mut generics, library) = (cx.container.generics.clone(), cx.library());
    for parameter in cx
        .container
        .generics
        .type_params()
        .map(|parameter| &parameter.ident)
        .filter(|name| !unused.contains(name))
    {
        let bound = parse_quote!(#parameter: #library::Viewable + ::core::clone::Clone + ::core::fmt::Debug);
        generics.make_where_clause().predicates.push(bound);
    }
    generics
}

fn members(cx: &Context, fields: &Fields, plans: &[Plan]) -> TokenStream {
    let members = plan::members(plans).map(|plan| {
        let held = viewed(cx, plan, &plan.held, &view_lifetime(), &cx.library());
        let ty = if plan.option.is_some() {
            quote!(::core::option::Option<#held>)
        } else {
            held
        };
        let name = matches!(plan.field.member, Member::Named(_))
            .then(|| plan.field.member.to_token_stream())
            .into_iter();
        let (docs, vis) = (&plan.field.docs, &plan.field.vis);
        quote!(#(#docs)* #vis #(#name:)* #ty)
    });
    if fields.named {
        quote!({ #(#members),* })
    } else {
        quote!((#(#members),*))
    }
}
