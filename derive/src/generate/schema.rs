//! The `SCHEMA` constant.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::parse_quote;

use super::context::{Context, id_of, optional_frame};
use super::write;
use crate::conversion;
use crate::model::{Body, Convert, Discriminant, Presence, Variant, value};
use crate::plan::{self, Formula, ListCount, Optional, Plan};
use crate::tokens;

pub(super) fn constant(cx: &Context, records: &[Vec<Plan>]) -> TokenStream {
    let (container, the_trait) = (cx.container, cx.the_trait());
    let rules = &container.rules;
    let of_shape =
        |shape| quote!(__dss::Schema::new(&<Self as #the_trait>::LAYOUT, __p::Shape::#shape));
    let schema = match (plan::newtype(container, records), &container.body) {
        (Some(only), _) if rules.id.is_none() => {
            let (item, name, field) = (&only.item, container.name(), field(cx, only));
            quote!(<#item as #the_trait>::SCHEMA.wrapped(#name, &const { #field }))
        }
        (Some(only), _) => {
            let field = field(cx, only);
            of_shape(quote!(Alias(&const { #field })))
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
    let check = value(&rules.check).map(checked);
    quote!(__p::if_dynamic! { const SCHEMA: &'static __dss::Schema = &#schema #label #check; })
}

fn text(code: &impl ToTokens) -> String {
    code.to_token_stream().to_string()
}

fn checked(check: &impl ToTokens) -> TokenStream {
    let check = text(check);
    quote!(.checked(#check))
}

fn rule(
    cx: &Context,
    Formula {
        expression, number, ..
    }: &Formula,
) -> TokenStream {
    let (dialect, text) = (&cx.dialect, text(expression));
    quote!(__p::Rule::new(#text, __p::evaluate_rule::<Self, #dialect, #number>))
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
            let (name, id, fields) = (&variant.name, id_of(variant), fields(cx, plans));
            let id = match variant.discriminant {
                Discriminant::Text(_) => quote!(Text(#id)),
                Discriminant::Other => quote!(Other),
                _ => quote!(Number(#id)),
            };
            quote!(__p::Variant { name: #name, id: __p::VariantId::#id, fields: #fields })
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
    let envelope = plan
        .envelope()
        .map(|envelope| quote!(.nested(<#envelope as __p::Envelope<#dialect>>::BLOB)));
    let condition = plan.condition.as_ref().map(|condition| {
        let rule = rule(cx, condition);
        quote!(.when(#rule))
    });
    let rules = &plan.field.rules;
    let check = plan.check.filter(|_| rules.max_len.is_none()).map(checked);
    let length = rules.length_of.as_ref().map(|_| quote!(.implied()));
    let (presence, list) = (presence(cx, plan), list(cx, plan));
    let (default, conversion) = (default(cx, plan), conversion(plan));
    quote!(__p::Field::new(#name, #item) #frame #presence #list #envelope #condition #default #conversion #check #length)
}

fn presence(cx: &Context, plan: &Plan) -> Option<TokenStream> {
    let presence = match plan.option.as_ref()? {
        Optional::Conditional => quote!(Conditional),
        Optional::Marked(Presence::Trailing) => quote!(Trailing),
        Optional::Marked(Presence::Flag(flag)) => {
            let flag = schema_of(cx, flag);
            quote!(Flag(__p::SchemaRef::Derived(#flag)))
        }
        Optional::Marked(Presence::Reserved(_)) => {
            let none = sample(cx, plan, quote!(__p::None));
            quote!(Reserved(#none))
        }
    };
    Some(quote!(.present(__p::Presence::#presence)))
}

fn list(cx: &Context, plan: &Plan) -> Option<TokenStream> {
    let plan::List { count, spacing } = plan.list.as_ref()?;
    let count = match count {
        ListCount::Own(ty) => {
            let schema = schema_of(cx, ty);
            quote!(Own(__p::SchemaRef::Derived(#schema)))
        }
        ListCount::From(index) => quote!(Field(#index)),
        ListCount::Computed(formula) => {
            let rule = rule(cx, formula);
            quote!(Computed(#rule))
        }
        ListCount::Call => quote!(Call),
        ListCount::Rest => quote!(Rest),
    };
    let held = &plan.held;
    Some(quote! {
        .list(__p::Count::#count, <#spacing as __p::Spacing>::EACH).keyed(<#held as __p::Sequence>::KEYS)
    })
}

fn default(cx: &Context, plan: &Plan) -> Option<TokenStream> {
    let rules = &plan.field.rules;
    if rules.unknown.is_some() {
        return Some(quote!(.defaulted(__p::None)));
    }
    rules.default.as_ref()?;
    // A sample has no earlier fields, so it says by itself what they would.
    let mut alone = plan.clone();
    if let Some(option @ Optional::Conditional) = &mut alone.option {
        *option = Optional::Marked(Presence::Flag(parse_quote!(i8)));
    }
    if let Some(list) = &mut alone.list
        && matches!(list.count, ListCount::From(_) | ListCount::Computed(_))
    {
        list.count = ListCount::Own(quote!(i32));
    }
    let default = write::default_of(plan.field);
    let sample = sample(cx, &alone, quote!(__p::present_default(#default)?));
    Some(quote!(.defaulted(__p::Some(#sample))))
}

/// A function that packs `value` under the field's rules.
fn sample(cx: &Context, plan: &Plan, value: TokenStream) -> TokenStream {
    let (dialect, binding, ty) = (&cx.dialect, plan.binding(), &plan.field.ty);
    let write = write::optional(cx, plan);
    quote!(|| __p::sample::<#dialect>(|__out, __framing| {
        let #binding: &#ty = &#value;
        #write
        __p::Ok(())
    }))
}

/// What a conversion does that the wire type does not show.
fn conversion(plan: &Plan) -> Option<TokenStream> {
    let (field, rule) = (plan.field, value(&plan.field.rules.convert)?);
    let held = syn::parse2(plan.held.clone()).ok()?;
    let reach = conversion::reach(field, &held);
    let leaves = Vec::from_iter(reach.parts().into_iter().filter(|part| part.is_leaf()));
    let mut own = Vec::from_iter(leaves.iter().map(|leaf| tokens::text_of(&leaf.ty)));
    own.dedup();
    let own = own.join(", ");
    let code = |text: String| quote!(Code(#text));
    let conversion = match (rule, value(&field.rules.with)) {
        (_, Some(with)) => code(format!("{own} with {}", tokens::text_of(with))),
        (Convert::As(_), _) => quote!(As(#own)),
        (Convert::Bits(_), _) => quote!(Bits(#own)),
        (Convert::Mask(mask), _) => {
            let ty = &leaves.first()?.ty;
            quote!(Mask(|| <#ty as __dss::Integer>::to_i128(#mask)))
        }
        (Convert::Via { .. } | Convert::String, _) => code(own),
        (Convert::Exact | Convert::Nullable | Convert::Serde | Convert::Owned, _) => return None,
    };
    Some(quote!(.converted(__p::Conversion::#conversion)))
}
