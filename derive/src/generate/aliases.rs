//! Refuses a type alias that would change the bytes of a rule.
//!
//! The derive knows an option only by its name. Most rules fail to compile on an alias of one, but
//! these would treat it as any other value.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote_spanned};
use syn::spanned::Spanned;

use crate::conversion;
use crate::model::{Convert, value};
use crate::plan::Plan;
use crate::tokens;

/// Statements that compile only if no such alias is an `Option`.
pub(super) fn guards(records: &[Vec<Plan>]) -> TokenStream {
    let guards = records.iter().flatten().flat_map(|plan| {
        // With exactly the span of the type, the two derives give one error.
        let guard = |ty| quote_spanned!(plan.field.ty.span()=> __p::Probe::<#ty>::is_no_option(););
        suspects(plan).into_iter().map(guard)
    });
    guards.collect()
}

/// The types that would have other bytes if they were spelled `Option<..>`.
fn suspects(plan: &Plan) -> Vec<TokenStream> {
    let ty = &plan.field.ty;
    let is_wrapped = plan.condition.is_some() || plan.envelope().is_some();
    match value(&plan.field.rules.convert) {
        None | Some(Convert::Serde)
            if is_wrapped && tokens::argument_of(ty, "Option").is_none() =>
        {
            vec![ty.to_token_stream()]
        }
        Some(Convert::Nullable) => {
            let reach = conversion::reach(plan.field, ty);
            let kept = reach.parts().into_iter().filter(|part| !part.has_leaves());
            kept.map(|part| part.ty.clone()).collect()
        }
        _ => Vec::new(),
    }
}
