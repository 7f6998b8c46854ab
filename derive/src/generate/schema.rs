//! The `SCHEMA` constant.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};

use super::context::{Context, number_of, optional_frame};
use crate::model::{Body, Presence, Variant};
use crate::plan::{self, Formula, ListCount, Optional, Plan};

pub(super) fn constant(cx: &Context, records: &[Vec<Plan>]) -> TokenStream {
    let (container, the_trait) = (cx.container, cx.the_trait());
    let rules = &container.rules;
    let of_shape =
        |shape| quote!(__dss::Schema::new(&<Self as #the_trait>::LAYOUT, __p::Shape::#shape));
    let schema = match (plan::newtype(container, records), &container.body) {
        (Some(Plan { item, .. }), _) if rules.id.is_none() => {
            quote!((*<#item as #the_trait>::SCHEMA))
        }
        (Some(only), _) => {
            let field = field(cx, only);
            of_shape(quote!(Alias(&#field)))
        }
        (None, Body::Enum(variants)) => of_shape(choice(cx, variants, records)),
        (None, Body::Struct(_)) => {
            let (fields, frame) = (fields(cx, &records[0]), optional_frame(cx.own_frame()));
            of_shape(match (&rules.columns, &rules.extensible) {
                (Some(_), _) => quote!(Columns(#fields)),
                (_, Some(_)) => quote!(Extensible(#frame, #fields)),
                _ => quote!(Record(#fields)),
            })
        }
    };
    let label = rules
        .display
        .as_ref()
        .map(|display| quote_spanned!(display.span=> .labelled(__p::label_of::<Self>)));
    quote!(__p::if_dynamic! { const SCHEMA: &'static __dss::Schema = &#schema #label; })
}

fn rule(cx: &Context, number: usize) -> TokenStream {
    let dialect = &cx.dialect;
    quote!(__p::evaluate_rule::<Self, #dialect, #number>)
}

fn choice(cx: &Context, variants: &[Variant], records: &[Vec<Plan>]) -> TokenStream {
    let (discriminant, frame) = (
        schema_of(cx, &cx.discriminant()),
        optional_frame(cx.own_frame()),
    );
    let known = variants
        .iter()
        .filter(|variant| variant.is_sent())
        .zip(records)
        .map(|(variant, plans)| {
            let (name, discriminant, fields) =
                (&variant.name, number_of(variant), fields(cx, plans));
            quote!(__p::Variant { name: #name, discriminant: #discriminant, fields: #fields })
        });
    let unknown = variants
        .iter()
        .find(|variant| variant.unknown.is_some())
        .map_or_else(
            || quote!(__p::None),
            |Variant { name, .. }| quote!(__p::Some(#name)),
        );
    let extensible = cx.container.rules.extensible.is_some();
    quote!(Enum(&__p::Choice {
        discriminant: __p::Field::new("", #discriminant).framed(#frame),
        variants: &[#(#known),*],
        extensible: #extensible,
        unknown: #unknown,
    }))
}

fn fields(cx: &Context, plans: &[Plan]) -> TokenStream {
    let fields = plans.iter().map(|plan| field(cx, plan));
    quote!(&[#(#fields),*])
}

fn schema_of(cx: &Context, ty: &impl ToTokens) -> TokenStream {
    let dialect = &cx.dialect;
    quote!(__p::schema_of::<#ty, #dialect>)
}

fn field(cx: &Context, plan: &Plan) -> TokenStream {
    let (dialect, name, item) = (&cx.dialect, &plan.name, schema_of(cx, &plan.item));
    let frame = plan
        .frame
        .map(|frame| optional_frame(Some(frame)))
        .map(|frame| quote!(.framed(#frame)));
    let presence = match &plan.option {
        Some(Optional::Marked(Presence::Trailing)) => {
            Some(quote!(.present(__p::Presence::Trailing)))
        }
        Some(Optional::Marked(Presence::Flag(flag))) => {
            let flag = schema_of(cx, flag);
            Some(quote!(.present(__p::Presence::Flag(#flag))))
        }
        _ => None,
    };
    let list = plan.list.as_ref().map(|plan::List { count, spacing }| {
        let count = match count {
            ListCount::Own(ty) => {
                let schema = schema_of(cx, ty);
                quote!(Own(#schema))
            }
            ListCount::From(index) => quote!(Field(#index)),
            ListCount::Computed(Formula {
                expression, number, ..
            }) => {
                let rule = rule(cx, *number);
                quote!(Computed(::core::stringify!(#expression), #rule))
            }
            ListCount::Call => quote!(Call),
            ListCount::Rest => quote!(Rest),
        };
        quote!(.list(__p::Count::#count, <#spacing as __p::Spacing>::EACH))
    });
    let envelope = plan
        .envelope()
        .map(|envelope| quote!(.nested(<#envelope as __p::Envelope<#dialect>>::BLOB)));
    let condition = plan.condition.as_ref().map(
        |Formula {
             expression, number, ..
         }| {
            let rule = rule(cx, *number);
            quote!(.when(::core::stringify!(#expression), #rule))
        },
    );
    let rules = &plan.field.rules;
    let default =
        (rules.default.is_some() || rules.unknown.is_some()).then(|| quote!(.defaulted()));
    quote!(__p::Field::new(#name, #item) #frame #presence #list #envelope #condition #default)
}
