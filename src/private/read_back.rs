//! Evaluates conditions, counts and checks on the value that the reader will get.
//!
//! The encoder watches the fields that such a rule uses. If packing them loses no data, the rule is
//! evaluated on the value in memory. Otherwise the fields are unpacked again from the bytes just
//! written.

use super::option::misread_option;
use crate::error::Result;
use crate::traits::list::{ReadLoop, Together};
use crate::traits::pack::{Encoder, Pack};
use crate::traits::unpack::{Decoder, Run, Unpack};
use crate::traits::watch::{Watching, rehearse, watched, with_sent};
use crate::wire::coding::Dialect;
use crate::wire::decoder::Input;
use crate::wire::framing::Framing;
use crate::wire::mode::StaticMode;
use crate::wire::sent::{Portion, Sent, Span};
use crate::wire::source::Source;

/// One rule of a type, evaluated on bytes. The derive numbers a type's rules from 1.
///
/// The `Pack` derive implements it for each condition and count. The `Unpack` derive does so for
/// each field that a reader may refuse, so a type that is only packed has no such rules.
pub trait ReadBack<'de, D: Dialect, const RULE: usize> {
    /// Unpacks the fields that the rule uses, with their checks. Returns the count, whether the
    /// condition holds, or whether an option with `none` has a value.
    fn read_back<R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        sent: Sent<'de>,
        framing: F,
    ) -> Result<i128>;
}

/// Rule 0 unpacks the whole value, for the type's own check.
impl<'de, D: Dialect, T: Unpack<'de, D>> ReadBack<'de, D, 0> for T {
    fn read_back<R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        sent: Sent<'de>,
        framing: F,
    ) -> Result<i128> {
        seek_field(input, sent, 0);
        match sent.portion {
            Portion::Alone => T::unpack_from(input, framing).map(drop),
            Portion::Element => T::unpack_next(input, &mut Run::new(1), framing).map(drop),
            // Reading columns row by row would go through them once for each row.
            Portion::Run(count) if const { T::LAYOUT.by_column } => {
                ReadLoop::<T, Together, D>::collect(input, count, framing).map(drop)
            }
            Portion::Run(count) => {
                ReadLoop::<T, Together, D>::validate(input, count, framing, drop).map(drop)
            }
        }?;
        Ok(0)
    }
}

#[cold]
#[inline(never)]
pub(crate) fn evaluate<
    'de,
    T: ReadBack<'de, D, RULE> + ?Sized,
    D: Dialect,
    M: StaticMode,
    const RULE: usize,
>(
    sent: Sent<'de>,
    framing: impl Framing,
) -> Result<i128> {
    let source = &mut Source::trusted(sent.bytes, sent.settings);
    T::read_back(&mut Input::<D, M>::new(sent.bytes, source), sent, framing)
}

/// Evaluates a condition or a count of `T` on the fields that have just been written.
#[inline(always)]
pub fn read_back<T, D: Dialect, E: Encoder<D>, const RULE: usize>(
    out: &mut E,
    spans: &[Span],
    framing: impl Framing,
) -> Result<i128>
where
    T: for<'de> ReadBack<'de, D, RULE> + ?Sized,
{
    with_sent(out, spans, |sent| {
        evaluate::<T, D, E::Mode, RULE>(sent, framing)
    })
}

/// Ends a watch over values of `T`, and has `check` look at their bytes if they have lost data.
#[inline(always)]
pub fn check_if_lossy<T: Pack<D> + ?Sized, D: Dialect>(
    out: &mut impl Encoder<D>,
    watching: Watching,
    portion: Portion,
    check: impl FnOnce(Sent<'_>) -> Result<Option<i128>>,
) -> Result<()> {
    let span = watched(out, watching);
    if const { T::LAYOUT.may_lose() } && (span.is_lossy || const { T::LAYOUT.is_by_hand() }) {
        with_sent(out, &[span], |sent| check(Sent { portion, ..sent }))?;
    }
    Ok(())
}

/// Checks that an option with `none` reads back as `Some` exactly if it is `Some`.
#[inline]
pub fn confirm_option(read_as_some: Option<i128>, is_some: bool) -> Result<()> {
    if read_as_some == Some((!is_some).into()) {
        return Err(misread_option(is_some));
    }
    Ok(())
}

/// Narrows the input to the field with this index.
#[inline]
pub fn seek_field<'x, D: Dialect>(input: &mut impl Decoder<'x, D>, sent: Sent<'x>, index: usize) {
    let span = sent.spans.get(index).unwrap_or(&Span::NONE);
    input.seek(&sent.bytes[span.start..span.end]);
}

/// Whether the last field, at `span`, has the bytes that `write` would write.
pub fn ends_with_bytes_of<D: Dialect, E: Encoder<D>>(
    out: &mut E,
    span: Span,
    write: impl FnOnce(&mut E) -> Result<()>,
) -> Result<bool> {
    let other = rehearse(out, write).ok();
    Ok(other.as_deref() == Some(&out.written()?[span.start..]))
}
