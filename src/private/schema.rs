//! What a derived schema is made of.

use super::read_back::{ReadBack, evaluate};
use crate::error::Result;
pub use crate::schema::{Choice, Count, Field, Presence, Shape, Variant};
use crate::traits::pack::Pack;
pub use crate::traits::pack::schema_of;
use crate::wire::coding::Dialect;
use crate::wire::framing::{Bare, Call, Frame, Tagged};
use crate::wire::int::Integer;
use crate::wire::mode::{Mode, with_any_coding};
use crate::wire::sent::Sent;
use alloc::string::{String, ToString};
use core::fmt::Display;

/// Evaluates a rule for a schema, which learns the mode and the framing at run time.
pub fn evaluate_rule<T, D: Dialect, const RULE: usize>(
    sent: Sent<'_>,
    mode: Mode,
    frame: Frame,
) -> Result<i128>
where
    T: Pack<D> + for<'de> ReadBack<'de, D, RULE> + ?Sized,
{
    with_any_coding!(D, sent.is_v3, mode, M => if const { T::LAYOUT.id.is_some() } {
        evaluate::<T, D, M, RULE>(sent, Tagged)
    } else {
        match frame {
            Frame::Bare => evaluate::<T, D, M, RULE>(sent, Bare),
            Frame::Tagged => evaluate::<T, D, M, RULE>(sent, Tagged),
            Frame::Call => evaluate::<T, D, M, RULE>(sent, Call),
        }
    })
}

/// How `T` prints a number, for the `display` rule.
pub fn label_of<T: Integer + Display>(number: i128) -> String {
    T::wrapping_from(number).to_string()
}
