//! The expression of a `count_from` rule.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, Lit};

use crate::tokens::checked_operation;

/// The expression as an `Option<i128>`. Its operands come from the wire, so its arithmetic is checked.
pub(super) fn checked(expression: &Expr) -> TokenStream {
    match expression {
        Expr::Paren(inner) => return checked(&inner.expr),
        Expr::Group(inner) => return checked(&inner.expr),
        Expr::Cast(cast) if matches!(*cast.expr, Expr::Paren(_) | Expr::Path(_)) => {
            let (number, ty) = (checked(&cast.expr), &cast.ty);
            return quote!(__p::cast(#number, |__number| __number as #ty as i128));
        }
        Expr::Lit(literal) if matches!(literal.lit, Lit::Int(_)) => {
            return quote!(__p::Some(#literal as i128));
        }
        Expr::Binary(binary) => {
            if let Some(operation) = checked_operation(binary.op) {
                let (left, right) = (checked(&binary.left), checked(&binary.right));
                return quote!(__p::calculate(#left, i128::#operation, #right));
            }
        }
        _ => {}
    }
    quote!({ use __dss::Integer as _; __p::Some((#expression).to_i128()) })
}
