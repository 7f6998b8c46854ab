//! The wire type of a field that has a conversion rule, and the code that converts it.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Type, parse_quote};

use crate::model::{Container, Convert, Field, value};
use crate::reach::{Keys, Leaves, Reach, Shape, is_float, is_static_cow};
use crate::tokens;

#[derive(Clone)]
pub(crate) struct Conversion {
    /// A function from a reference to the field to a `Result` of what is packed.
    pub(crate) to_wire: TokenStream,
    /// A function from what was read to a `Result` of the field. It may use `__input`.
    pub(crate) from_wire: TokenStream,
    /// Whether `to_wire` returns a value of the wire type itself. Otherwise it returns a wrapper
    /// that borrows the field, and packs to the same bytes.
    pub(crate) is_simple: bool,
    /// An expression that turns the field's old `__value` into one of the wire type, with the same
    /// storage. It is `None` if there is none to keep.
    pub(crate) recycled: Option<TokenStream>,
    /// Where the floats are, if this is `exact` on a container that a view can borrow from.
    pub(crate) borrowed: Option<Reach>,
}

/// A conversion, with the types that it leads to.
pub(crate) struct Converted {
    pub(crate) conversion: Conversion,
    pub(crate) wire: TokenStream,
    /// The wire type for the schema: that of one element if the field is a list.
    pub(crate) item: TokenStream,
    /// The types that have to be packable for `wire` to be.
    pub(crate) parts: Vec<TokenStream>,
}

/// Where the field's rule applies in `ty`, which is its type or a part of that.
pub(crate) fn reach(field: &Field, ty: &Type) -> Reach {
    match value(&field.rules.convert) {
        _ if field.rules.with.is_some() => Reach::leaf(ty),
        Some(Convert::Serde) => Reach::leaf(ty),
        Some(Convert::Owned) => Reach::of(ty, Leaves::StaticCows),
        Some(Convert::Nullable) => Reach::of(ty, Leaves::Options),
        // If no float is named, the type may be an alias of one. The last arm leaves that to the
        // compiler.
        Some(Convert::Exact) if Reach::of(ty, Leaves::Floats).has_leaves() => {
            Reach::of(ty, Leaves::Floats)
        }
        _ => Reach::of(ty, Leaves::All),
    }
}

/// Returns the field's conversion, if it has one. `element` is the element type of `held`, if the
/// field is a list.
pub(crate) fn of(
    container: &Container,
    field: &Field,
    held: &Type,
    element: Option<&TokenStream>,
) -> Option<Converted> {
    let rule = field.rules.convert.as_ref()?;
    let mut reach = reach(field, held);
    let is_spelled_out = element.is_none() || reach.element().is_some();
    if let Some(element) = element.filter(|_| !is_spelled_out) {
        reach = Reach::new(held, Shape::List(Reach::leaf(element).into(), Keys::None));
    }
    let spell = |ty: &TokenStream| container.standalone(ty, &parse_quote!('_));
    let leaf = Leaf {
        rule: &rule.value,
        field,
        span: Span::call_site().located_at(rule.span),
        spell: &spell,
    };
    let wire = reach.with_leaves(&|ty| leaf.wire(ty));
    let (to_wire, from_wire) = (|ty: &_| leaf.functions(ty).0, |ty: &_| leaf.functions(ty).1);
    let recycled = match rule.value {
        Convert::Nullable | Convert::Owned if reach.is_leaf() => leaf.recycled(&reach.ty),
        _ if reach.can_be_taken() => reach.recycled(&|ty| leaf.recycled(ty), false),
        _ => None,
    };
    let conversion = if reach.is_leaf() {
        Conversion {
            to_wire: to_wire(&reach.ty),
            from_wire: from_wire(&reach.ty),
            is_simple: !matches!(rule.value, Convert::Serde | Convert::Nullable),
            recycled,
            borrowed: None,
        }
    } else {
        let (own, read) = (spell(&reach.ty), spell(&wire));
        let sent = reach.sent(&to_wire, field.has_lossy_conversion());
        let received = reach.received(&from_wire, &spell);
        Conversion {
            to_wire: quote!(__p::to_wire::<#own, _>(|__value| __p::Ok(#sent))),
            from_wire: quote!((|__value: #read| -> __dss::Result<#own> { __p::Ok(#received) })),
            is_simple: false,
            recycled,
            borrowed: (matches!(rule.value, Convert::Exact)
                && is_spelled_out
                && reach.can_borrow())
            .then(|| reach.clone()),
        }
    };
    let item = reach
        .element()
        .filter(|_| element.is_some())
        .unwrap_or(&reach);
    let parts = reach.parts().into_iter();
    Some(Converted {
        conversion,
        wire,
        item: item.with_leaves(&|ty| leaf.in_schema(ty)),
        parts: parts
            .filter(|part| !(part.is_leaf() && matches!(rule.value, Convert::Exact)))
            .map(|part| part.with_leaves(&|ty| leaf.wire(ty)))
            .collect(),
    })
}

/// The conversion of one value.
struct Leaf<'a> {
    rule: &'a Convert,
    field: &'a Field,
    span: Span,
    spell: &'a dyn Fn(&TokenStream) -> TokenStream,
}

impl Leaf<'_> {
    fn wire(&self, ty: &TokenStream) -> TokenStream {
        match self.rule {
            Convert::As(wire) | Convert::Bits(wire) | Convert::Via { wire, .. } => {
                wire.to_token_stream()
            }
            Convert::Mask(_) => ty.clone(),
            Convert::Exact => by_size(ty, quote!(Bits)),
            Convert::String | Convert::Owned => quote!(__p::String),
            Convert::Nullable if holds_static_cow(ty) => {
                quote!(__p::Nullable<__p::Option<__p::String>>)
            }
            Convert::Nullable => quote!(__p::Nullable<#ty>),
            Convert::Serde => quote!(__p::Serde<#ty>),
        }
    }

    fn in_schema(&self, ty: &TokenStream) -> TokenStream {
        match self.rule {
            Convert::Exact => by_size(ty, quote!(Exact)),
            _ => self.wire(ty),
        }
    }

    /// See [`Conversion::recycled`]. Users' conversions are not run on old values.
    fn recycled(&self, ty: &TokenStream) -> Option<TokenStream> {
        match self.rule {
            _ if self.field.rules.with.is_some() => None,
            Convert::As(_) | Convert::Bits(_) | Convert::Exact | Convert::Mask(_) => {
                Some(quote!(__p::zero()))
            }
            Convert::Nullable if !holds_static_cow(ty) => Some(quote!(__p::Nullable(__value))),
            Convert::Owned => Some(quote!(__value.into_owned())),
            Convert::Nullable | Convert::Via { .. } | Convert::String | Convert::Serde => None,
        }
    }

    /// The functions that convert to the wire type, and back.
    fn functions(&self, ty: &TokenStream) -> (TokenStream, TokenStream) {
        let (span, own, wire) = (self.span, (self.spell)(ty), (self.spell)(&self.wire(ty)));
        let between = |function: TokenStream| {
            (
                quote_spanned!(span=> __p::by_reference(#function::<#own, #wire>)),
                quote_spanned!(span=> #function::<#wire, #own>),
            )
        };
        match (self.rule, value(&self.field.rules.with)) {
            (_, Some(with)) => (quote!(#with::to_wire), quote!(#with::from_wire)),
            (Convert::As(_), _) => between(quote!(__p::checked)),
            (Convert::Bits(_), _) => between(quote!(__p::same_bits)),
            (Convert::Mask(mask), _) => (
                quote_spanned!(span=> __p::masked::<#own>(#mask)),
                quote_spanned!(span=> __p::unmasked::<#own>(#mask)),
            ),
            (Convert::Exact, _) => {
                // Both derives use exactly the span of the user's type, so the compiler reports a
                // wrong type only once.
                let both = quote_spanned!(ty.span()=> __p::exact::<#own, #wire>());
                (quote!((#both.0)), quote!((#both.1)))
            }
            (Convert::Via { is_fallible, .. }, _) => (
                match is_fallible {
                    true => quote_spanned!(span=> __p::clone_into_reversibly::<#own, #wire>),
                    false => quote_spanned!(span=> __p::clone_into::<#own, #wire>),
                },
                quote_spanned!(span=> __p::try_into::<#wire, #own>),
            ),
            (Convert::String, _) => (
                quote_spanned!(span=> __p::display::<#own>),
                quote_spanned!(span=> __p::parse::<#own>),
            ),
            (Convert::Owned, _) => (quote!(__p::Ok), quote!(__p::owned_cow)),
            (Convert::Nullable, _) if holds_static_cow(ty) => {
                (quote!(__p::Nullable::of), quote!(__p::Nullable::into_cow))
            }
            (Convert::Nullable, _) => {
                (quote!(__p::Nullable::of), quote!(__p::Nullable::into_inner))
            }
            (Convert::Serde, _) => (
                quote!(__p::Serializing::<#own>::of),
                quote!(__p::Serde::into_inner),
            ),
        }
    }
}

pub(crate) fn holds_static_cow(option: &impl ToTokens) -> bool {
    let option = syn::parse2(option.to_token_stream());
    option.is_ok_and(|option| tokens::argument_of(&option, "Option").is_some_and(is_static_cow))
}

/// The associated type `which` of `Precision` for this float. It is chosen by size, which every
/// type has, so a type that is not a float causes no second error here.
fn by_size(float: &TokenStream, which: TokenStream) -> TokenStream {
    let float = tokens::with_lifetime(float, &parse_quote!('static));
    let is_single = match is_float(&float) {
        true => (float.to_string() == "f32").to_token_stream(),
        false => quote!({ ::core::mem::size_of::<#float>() == 4 }),
    };
    quote!(<__p::IsSingle<#is_single> as __p::Precision>::#which)
}
