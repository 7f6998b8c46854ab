//! Names and fragments that all the generated code shares.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};

use crate::model::{Body, Container, Convert, Dialect, Discriminant, Frame, Variant, value};
use crate::tokens;

/// Which of the two traits is being written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Pack,
    Unpack,
}

#[derive(Clone)]
pub(super) struct Context<'a> {
    pub(super) container: &'a Container,
    pub(super) side: Side,
    pub(super) dialect: TokenStream,
    /// Whether the variables of the fields that have been read are references to them.
    pub(super) is_in_place: bool,
}

impl<'a> Context<'a> {
    pub(super) fn new(container: &'a Container, side: Side) -> Self {
        let dialect = match value(&container.rules.dialect) {
            Some(Dialect::Opal) => quote!(__dss::Opal),
            Some(Dialect::Pmix) => quote!(__dss::Pmix),
            None => quote!(__D),
        };
        Self {
            container,
            side,
            dialect,
            is_in_place: false,
        }
    }

    /// What goes in front of the variable of a field that has been read, to borrow the field.
    pub(super) fn borrow(&self) -> TokenStream {
        if self.is_in_place {
            quote!(&*)
        } else {
            quote!(&)
        }
    }

    pub(super) fn serves_any_dialect(&self) -> bool {
        self.container.rules.dialect.is_none()
    }

    /// Whether a view's impls may be bounded on the types of its fields, so that one with no view
    /// gives a single error. Types that contain each other have `dialect` or `bound`, and such
    /// bounds would be cyclic for them.
    pub(super) fn may_bound_fields(&self) -> bool {
        self.serves_any_dialect() && self.container.rules.bound.is_none()
    }

    pub(super) fn library(&self) -> TokenStream {
        value(&self.container.rules.krate).map_or_else(|| quote!(::opal_dss), |path| quote!(#path))
    }

    pub(super) fn the_trait(&self) -> TokenStream {
        let dialect = &self.dialect;
        match self.side {
            Side::Pack => quote!(__dss::Pack<#dialect>),
            Side::Unpack => quote!(__dss::Unpack<'__de, #dialect>),
        }
    }

    /// The generic parameters of a method of the trait.
    pub(super) fn method_generics(&self) -> TokenStream {
        let dialect = &self.dialect;
        match self.side {
            Side::Pack => quote!(__E: __dss::Encoder<#dialect>, __F: __dss::Framing),
            Side::Unpack => quote!(__R: __dss::Decoder<'__de, #dialect>, __F: __dss::Framing),
        }
    }

    pub(super) fn layout_of(&self, ty: &impl ToTokens) -> TokenStream {
        let the_trait = self.the_trait();
        quote!(<#ty as #the_trait>::LAYOUT)
    }

    /// The framing of the type's discriminant, and of an extensible type's byte object.
    pub(super) fn own_frame(&self) -> Option<Frame> {
        value(&self.container.rules.framing).copied()
    }

    pub(super) fn discriminant(&self) -> TokenStream {
        value(&self.container.rules.discriminant).map_or_else(|| quote!(i32), |ty| quote!(#ty))
    }

    /// Runs the user's check of the whole value, which `reference` refers to.
    pub(super) fn whole_check(&self, reference: TokenStream) -> Option<TokenStream> {
        value(&self.container.rules.check)
            .map(|check| quote!(__p::check::<Self>(#reference, #check)?;))
    }

    /// Declares a constant for each discriminant that is not a literal, so that it can be a
    /// pattern.
    fn discriminant_constants(&self) -> TokenStream {
        let Body::Enum(variants) = &self.container.body else {
            return TokenStream::new();
        };
        let each = |variant: &Variant| {
            let Discriminant::Constant(value) = &variant.discriminant else {
                return None;
            };
            let (name, value) = (
                id_of(variant),
                tokens::without_self(value, &self.container.ident.to_token_stream()),
            );
            let unchanged = self.discriminant_is_as_stored(variant);
            Some(quote!(#[allow(non_upper_case_globals)] const #name: i128 = #value; #unchanged))
        };
        variants.iter().filter_map(each).collect()
    }

    /// Refuses a discriminant such as `!0` in a `u8`. Bytes have been stored with the -1 that it is
    /// in a wider type, and nothing in them shows which of the two they mean.
    fn discriminant_is_as_stored(&self, variant: &Variant) -> Option<TokenStream> {
        let (expression, number) = (variant.untyped_discriminant.as_ref()?, id_of(variant));
        let (least, most) = self.container.discriminant_range().1.into_inner();
        let message = format!(
            "`{0}` has another value in the enum's `repr` than in a wider type; to keep the bytes \
             that are stored, add `#[dss(id = {0})]`; to send Rust's value, write it as a number",
            tokens::text_of(expression)
                .replace('{', "{{")
                .replace('}', "}}")
        );
        let is_safe = quote!(
            ::core::matches!(::core::convert::identity::<i128>(#expression), __wide if __wide == #number || __wide < #least || __wide > #most)
        );
        Some(
            quote_spanned!(variant.ident.span()=> const _: () = ::core::assert!(#is_safe, #message);),
        )
    }

    /// Refuses a conversion that lacks the direction that this trait needs: `into` to pack, or
    /// `from` or `try_from` to unpack.
    pub(super) fn require_direction(&self) -> syn::Result<()> {
        let fields = self
            .container
            .records()
            .into_iter()
            .flat_map(|fields| &fields.list);
        for rule in fields.filter_map(|field| field.rules.convert.as_ref()) {
            let message = match (&rule.value, self.side) {
                (Convert::Via { packs: false, .. }, Side::Pack) => "packing needs `into = ..` too",
                (Convert::Via { unpacks: false, .. }, Side::Unpack) => {
                    "unpacking needs `try_from = ..` or `from = ..` too"
                }
                _ => continue,
            };
            return Err(syn::Error::new(rule.span, message));
        }
        Ok(())
    }

    pub(super) fn enclosed(&self, items: TokenStream) -> TokenStream {
        let (library, constants) = (self.library(), self.discriminant_constants());
        let allowed = &self.container.allowed_lints;
        quote! {
            #(#[allow(#allowed)])*
            #[allow(dead_code, unused_qualifications, non_local_definitions, clippy::all, clippy::pedantic, clippy::nursery)]
            const _: () = {
                use #library as __dss;
                use __dss::__private::{self as __p, Otherwise as _};
                #constants
                #items
            };
        }
    }
}

/// A variant's discriminant, as a pattern. Unless that is `_`, it is an expression too.
pub(super) fn id_of(variant: &Variant) -> TokenStream {
    match &variant.discriminant {
        Discriminant::Literal(number) => number.to_token_stream(),
        Discriminant::Text(text) => text.to_token_stream(),
        Discriminant::Other => quote!(_),
        Discriminant::Constant(_) => {
            format_ident!("__ID_OF_{}", variant.ident, span = Span::call_site()).into_token_stream()
        }
    }
}

/// Wraps a variant's fields in a closure that names the variant in errors. Only a release build
/// inlines it, to keep debug stack frames small.
pub(super) fn in_variant(name: &str, fields: TokenStream) -> TokenStream {
    quote!(__p::in_variant(#name, #[cfg_attr(not(debug_assertions), inline(always))] || #fields))
}

/// `step?`, spelled so that the compiler has no traits to resolve and no calls to inline.
pub(super) fn tried(step: TokenStream) -> TokenStream {
    quote!(match #step { __p::Ok(__done) => __done, __p::Err(__error) => return __p::Err(__error) })
}

/// A framing as a type.
pub(super) fn framing_type(frame: Option<Frame>) -> TokenStream {
    match frame {
        Some(Frame::Bare) => quote!(__dss::Bare),
        Some(Frame::Tagged) => quote!(__dss::Tagged),
        Some(Frame::Call) => quote!(__dss::Call),
        None => quote!(__F),
    }
}

/// A framing as an argument.
pub(super) fn framing(frame: Option<Frame>) -> TokenStream {
    if frame.is_some() {
        framing_type(frame)
    } else {
        quote!(__framing)
    }
}

/// A framing as a constant that is `None` if it is inherited.
pub(super) fn optional_frame(frame: Option<Frame>) -> TokenStream {
    match frame {
        Some(Frame::Bare) => quote!(__p::Some(__p::Frame::Bare)),
        Some(Frame::Tagged) => quote!(__p::Some(__p::Frame::Tagged)),
        Some(Frame::Call) => quote!(__p::Some(__p::Frame::Call)),
        None => quote!(__p::None),
    }
}

/// The lifetime of the input that a view borrows.
pub(super) fn view_lifetime() -> syn::Lifetime {
    syn::parse_quote!('input)
}
