//! The `Pack` and `Unpack` derives of `opal-dss`, which re-exports them and documents their rules.
//!
//! The work has three stages. `parse` reads the item and its attributes into a `model`, `check`
//! refuses rules that do not go together, and `generate` writes the impls from each field's `plan`.

mod check;
mod conversion;
mod generate;
mod model;
mod parse;
mod plan;
mod reach;
mod report;
mod tokens;

use proc_macro::TokenStream;
use syn::parse::{ParseStream, Parser};
use syn::{DeriveInput, Result};

/// Implements `Pack` for a struct or an enum, so that it can be serialized.
///
/// The fields are written in order. `#[dss(..)]` attributes on the type, a variant or a field
/// change the layout; `opal_dss::manual::derive` lists them all. The derive also records the type's
/// schema, for dynamic values.
#[proc_macro_derive(Pack, attributes(dss))]
pub fn derive_pack(input: TokenStream) -> TokenStream {
    finish(
        syn::parse(input)
            .and_then(container)
            .and_then(|container| generate::pack(&container)),
    )
}

/// Implements `Unpack` for a struct or an enum, so that it can be deserialized.
///
/// It reads the same `#[dss(..)]` attributes as the `Pack` derive; `opal_dss::manual::derive` lists
/// them all. With `#[dss(view)]`, it also declares the type's borrowed view.
#[proc_macro_derive(Unpack, attributes(dss))]
pub fn derive_unpack(input: TokenStream) -> TokenStream {
    finish(
        syn::parse(input)
            .and_then(container)
            .and_then(|mut container| {
                parse::static_cows(&mut container);
                generate::unpack(&container)
            }),
    )
}

/// Derives both traits for types that are declared elsewhere, from copies of their declarations.
/// Only `opal-dss` itself may do that for the types of the standard library.
#[doc(hidden)]
#[proc_macro]
pub fn __declare(input: TokenStream) -> TokenStream {
    let all = |input: ParseStream| {
        let mut impls = proc_macro2::TokenStream::new();
        while !input.is_empty() {
            let container = container(input.parse()?)?;
            impls.extend([generate::pack(&container)?, generate::unpack(&container)?]);
        }
        Ok(impls)
    };
    finish(all.parse(input))
}

fn container(input: DeriveInput) -> Result<model::Container> {
    let mut report = report::Report::default();
    let container = parse::container(input, &mut report);
    // Stop here after a parse error: with a rule missing, the checks would report false mistakes.
    report.finish()?;
    let mut report = report::Report::default();
    check::container(&container, &mut report);
    report.finish().map(|()| container)
}

fn finish(generated: Result<proc_macro2::TokenStream>) -> TokenStream {
    generated
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
