//! The `Pack` and `Unpack` derives of `opal-dss`, which re-exports them and documents their rules.
//!
//! The work has three stages. `parse` reads the item and its attributes into a `model`, `check`
//! refuses rules that do not go together, and `generate` writes the impls from each field's `plan`.

mod check;
mod generate;
mod model;
mod parse;
mod plan;
mod report;
mod tokens;

use proc_macro::TokenStream;
use syn::DeriveInput;

/// Derives `Pack`, and records the type's schema. The rules are in `opal_dss::guide::derive`.
#[proc_macro_derive(Pack, attributes(dss))]
pub fn derive_pack(input: TokenStream) -> TokenStream {
    expand(input, generate::pack)
}

/// Derives `Unpack`, and the type's view if it asks for one. The rules are in
/// `opal_dss::guide::derive`.
#[proc_macro_derive(Unpack, attributes(dss))]
pub fn derive_unpack(input: TokenStream) -> TokenStream {
    expand(input, generate::unpack)
}

fn expand(
    input: TokenStream,
    generate: fn(&model::Container) -> proc_macro2::TokenStream,
) -> TokenStream {
    let generated = syn::parse::<DeriveInput>(input).and_then(|input| {
        let mut report = report::Report::default();
        let container = parse::container(input, &mut report);
        // A rule that could not be read would make the others look wrong.
        report.finish()?;
        let mut report = report::Report::default();
        check::container(&container, &mut report);
        report.finish().map(|()| generate(&container))
    });
    generated
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
