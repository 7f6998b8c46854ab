//! The `max_len` rule: text that C keeps in an array.

use crate::error::Result;
use crate::traits::pack::{Encoder, Pack, schema};
use crate::types::{Text, TextRef};
use crate::wire::coding::Dialect;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;

/// Checks a field.
#[inline(always)]
pub fn text_fits<const MAX: usize>(text: &Text) -> Result<()> {
    text.fits::<MAX>()
}

/// Checks a field of a view.
#[inline(always)]
pub fn text_ref_fits<const MAX: usize>(text: &TextRef<'_>) -> Result<()> {
    text.fits(MAX)
}

/// The type that stands for such a field in a schema.
pub struct Bounded<const MAX: usize>(Text);

impl<D: Dialect, const MAX: usize> Pack<D> for Bounded<MAX> {
    const LAYOUT: Layout = <Text as Pack<D>>::LAYOUT;
    schema!(Schema::new(
        &<Self as Pack<D>>::LAYOUT,
        Shape::Text(Characters::at_most(MAX))
    ));

    fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
        text_fits::<MAX>(&self.0)?;
        self.0.pack_into(out, framing)
    }
}
