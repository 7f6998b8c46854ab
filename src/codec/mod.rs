//! The `Pack` and `Unpack` traits, and the schema that describes a type.

pub(crate) mod blob;
pub(crate) mod list;
pub(crate) mod pack;
pub(crate) mod schema;
mod schema_text;
pub(crate) mod unpack;
pub(crate) mod view;

use crate::raw::kernels;
use crate::wire::dialect::Dialect;

/// Runs a loop over values of varying width. Vector shuffles speed up their big-endian fields, but
/// do nothing for varints, so those loops are compiled only once.
#[hot]
fn for_records<D: Dialect, R>(count: usize, work: impl FnOnce() -> R) -> R {
    if const { D::VARINTS } {
        work()
    } else {
        kernels::for_run(count, work)
    }
}

/// Evaluates `$body` with `$inner` as the framing for the fields of a type with this layout: tagged
/// under an id, and otherwise that of the type itself.
macro_rules! with_inner_framing {
    ($layout:expr, $framing:expr, $inner:ident => $body:expr) => {
        if const { $layout.id.is_some() } {
            let $inner = $crate::wire::framing::Tagged;
            $body
        } else {
            let $inner = $framing;
            $body
        }
    };
}
pub(crate) use with_inner_framing;
