//! The spellings that all generated code shares.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use crate::model::{Container, Dialect, Frame, value};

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
        }
    }

    pub(super) fn serves_any_dialect(&self) -> bool {
        self.container.rules.dialect.is_none()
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

    pub(super) fn enclosed(&self, items: TokenStream) -> TokenStream {
        let library = self.library();
        quote! {
            #[allow(dead_code)]
            const _: () = {
                use #library as __dss;
                use __dss::__private::{self as __p, fallbacks::*};
                #items
            };
        }
    }
}

/// Lets a variant's fields, which are a closure, be inlined where a stack frame is no concern.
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
