//! The expression of a `count_from` rule.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{BinOp, Expr, Lit};

/// The expression as an `Option<i128>`. Its operands come from the wire, so its arithmetic is checked.
pub(super) fn checked(expression: &Expr) -> TokenStream {
    match expression {
        Expr::Paren(inner) => return checked(&inner.expr),
        Expr::Group(inner) => return checked(&inner.expr),
        Expr::Cast(cast) if matches!(*cast.expr, Expr::Paren(_) | Expr::Path(_)) => {
            return checked(&cast.expr);
        }
        Expr::Lit(literal) if matches!(literal.lit, Lit::Int(_)) => {
            return quote!(__p::Some(#literal as i128));
        }
        Expr::Binary(binary) => {
            if let Some(operation) = operation(binary.op) {
                let (left, right) = (checked(&binary.left), checked(&binary.right));
                return quote!(__p::calculate(#left, i128::#operation, #right));
            }
        }
        _ => {}
    }
    quote!({ use __dss::Integer as _; __p::Some((#expression).to_i128()) })
}

fn operation(operator: BinOp) -> Option<TokenStream> {
    Some(match operator {
        BinOp::Add(_) => quote!(checked_add),
        BinOp::Sub(_) => quote!(checked_sub),
        BinOp::Mul(_) => quote!(checked_mul),
        BinOp::Div(_) => quote!(checked_div),
        BinOp::Rem(_) => quote!(checked_rem),
        _ => return None,
    })
}
