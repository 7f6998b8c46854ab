//! Lets the peers compile types that carry opal-dss's attributes.
//!
//! A `macro_rules!` could strip them, but it would wrap each field's type in a group, and hide
//! `Vec` and `String` from derives that choose a fast path by a type's spelling.

use proc_macro::TokenStream;

/// Accepts `#[dss(..)]`, and generates nothing.
#[proc_macro_derive(NoRules, attributes(dss))]
pub fn no_rules(_: TokenStream) -> TokenStream {
    TokenStream::new()
}
