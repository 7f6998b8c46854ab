//! What a derived schema is made of.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::Display;

use super::read_back::{ReadBack, evaluate};
use crate::error::{Error, Result};
pub use crate::schema::{
    Choice, Conversion, Count, Field, Presence, Rule, SchemaRef, Shape, Variant, VariantId,
};
use crate::traits::pack::Pack;
pub use crate::traits::pack::schema_of;
use crate::wire::coding::Dialect;
pub use crate::wire::encoder::Output;
use crate::wire::framing::{Bare, Call, Frame, Tagged};
use crate::wire::int::Integer;
pub use crate::wire::mode::Plain;
use crate::wire::mode::{Mode, with_any_coding};
use crate::wire::sent::Sent;
use crate::wire::settings::Settings;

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

/// Returns the bytes that `write` writes in a message, for a `none` or a `default`.
pub fn sample<D: Dialect>(
    write: impl Fn(&mut Output<'_, D, Plain>, Call) -> Result<()>,
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    Output::append(&mut bytes, Settings::DEFAULT, |out| write(out, Call))?;
    Ok(bytes)
}

/// Unwraps a field's default, which a generic type may not know.
pub fn present_default<T>(default: Option<T>) -> Result<T> {
    default.ok_or_else(|| Error::invalid("the default depends on a type parameter"))
}
