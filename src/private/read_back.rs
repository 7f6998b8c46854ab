//! Evaluates conditions, counts and checks while packing, on the value that the reader will get.
//!
//! The encoder watches the fields that such a rule uses. If packing them loses no data, the rule is
//! evaluated on the value in memory. Otherwise the fields are unpacked again from the bytes just
//! written.

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::mem;

use super::option::misread_option;
use crate::error::{Error, Result};
use crate::schema::{Portion, Sent, Span};
use crate::traits::list::{ReadLoop, Together};
use crate::traits::pack::{Encoder, Pack};
use crate::traits::unpack::{Decoder, Run, Unpack};
use crate::wire::coding::{Dialect, Family};
use crate::wire::decoder::Input;
use crate::wire::encoder::Write;
use crate::wire::end::Watch;
use crate::wire::framing::{Bare, Call, Frame, Framing, Tagged};
use crate::wire::mode::{Mode, StaticMode, with_any_coding};
use crate::wire::source::Source;

/// The state between [`watch`] and [`watched`].
pub struct Watching {
    start: usize,
    outer: Option<Watch>,
}

/// Starts to watch for lost data, unless the type cannot lose any.
#[inline(always)]
pub fn watch<D: Dialect>(out: &mut impl Encoder<D>, may_lose: bool) -> Watching {
    let outer = if may_lose {
        Some(mem::replace(&mut out.progress().watch, Watch::Intact))
    } else {
        None
    };
    Watching {
        start: out.position(),
        outer,
    }
}

/// Ends a watch, and returns the span that was written during it.
#[inline(always)]
pub fn watched<D: Dialect>(out: &mut impl Encoder<D>, watching: Watching) -> Span {
    let mut span = span_since(out, watching.start);
    if let Some(outer) = watching.outer {
        span.is_lossy = mem::replace(&mut out.progress().watch, outer) == Watch::Lost;
        out.note_loss(|| span.is_lossy);
    }
    span
}

/// What has been written from `start` on.
#[inline(always)]
pub(crate) fn span_since<D: Dialect>(out: &mut impl Encoder<D>, start: usize) -> Span {
    let end = out.position();
    Span::new(
        start,
        end,
        out.progress().expectations.pending.needs_more_at(end),
    )
}

/// Calls `judge` on the fields that have been written. A temporary extra byte stands for the later
/// fields, so that the buffer does not seem to end here.
#[inline(always)]
pub(crate) fn with_sent<T, D: Dialect, E: Encoder<D>>(
    out: &mut E,
    spans: &[Span],
    judge: impl FnOnce(Sent<'_>) -> Result<T>,
) -> Result<T> {
    let (end, settings) = (out.position(), out.progress().settings);
    out.cursor().put_array([0]);
    let verdict = out.written().and_then(|bytes| {
        judge(Sent {
            bytes,
            spans,
            portion: Portion::Alone,
            settings,
            is_v3: E::Mode::IS_V3,
        })
    });
    out.cursor().truncate(end);
    verdict.map_err(Error::without_offset)
}

/// Records a loss that cannot be ruled out, such as one in a user's conversion.
#[inline(always)]
pub fn note_loss<D: Dialect>(out: &mut impl Encoder<D>) {
    out.note_loss(|| true);
}

/// Records the loss of a skipped field, unless it has the value that the reader fills in.
#[inline(always)]
pub fn note_skipped<D: Dialect>(
    out: &mut impl Encoder<D>,
    is_default: impl FnOnce() -> Result<bool>,
) {
    out.note_loss(|| is_default() != Ok(true));
}

/// Evaluates a rule of `T` on the fields that have just been written.
#[inline(always)]
pub fn read_back<T: Pack<D> + ?Sized, D: Dialect, E: Encoder<D>, F: Framing>(
    out: &mut E,
    rule: usize,
    spans: &[Span],
    framing: F,
) -> Result<Option<i128>> {
    with_sent(out, spans, |sent| {
        evaluate::<T, D, E::Mode, F>(rule, sent, framing)
    })
}

/// Ends a watch over values of `T`. If they have lost data, it runs the checks of `T` on their bytes,
/// which is the rule with the number `rule`.
#[inline(always)]
pub fn recheck<T: Pack<D> + ?Sized, D: Dialect, E: Encoder<D>, F: Framing>(
    out: &mut E,
    watching: Watching,
    (rule, portion): (usize, Portion),
    framing: F,
) -> Result<()> {
    let span = watched(out, watching);
    if const { T::LAYOUT.may_lose() } && (span.is_lossy || const { T::LAYOUT.is_by_hand() }) {
        with_sent(out, &[span], |sent| {
            evaluate::<T, D, E::Mode, F>(rule, Sent { portion, ..sent }, framing)
        })?;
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

/// Evaluates a rule for a schema, which learns the mode and the framing at run time.
pub fn evaluate_rule<T: Pack<D> + ?Sized, D: Dialect>(
    rule: usize,
    sent: Sent<'_>,
    mode: Mode,
    frame: Frame,
) -> Result<Option<i128>> {
    with_any_coding!(D, sent.is_v3, mode, M => if const { T::LAYOUT.id.is_some() } {
        evaluate::<T, D, M, _>(rule, sent, Tagged)
    } else {
        match frame {
            Frame::Bare => evaluate::<T, D, M, _>(rule, sent, Bare),
            Frame::Tagged => evaluate::<T, D, M, _>(rule, sent, Tagged),
            Frame::Call => evaluate::<T, D, M, _>(rule, sent, Call),
        }
    })
}

#[cold]
#[inline(never)]
fn evaluate<T: Pack<D> + ?Sized, D: Dialect, M: StaticMode, F: Framing>(
    rule: usize,
    sent: Sent<'_>,
    framing: F,
) -> Result<Option<i128>> {
    let source = &mut Source::trusted(sent.bytes, sent.settings);
    T::read_back(
        &mut Input::<D, M>::new(sent.bytes, source),
        rule,
        sent,
        framing,
    )
}

/// Narrows the input to the field with this index.
#[inline]
pub fn seek_field<'x, D: Dialect>(input: &mut impl Decoder<'x, D>, sent: Sent<'x>, index: usize) {
    let span = sent.spans.get(index).unwrap_or(&Span::NONE);
    input.seek(&sent.bytes[span.start..span.end]);
}

/// Returns the bytes that `write` would write in a buffer of its own.
pub(crate) fn rehearse<D: Dialect, W: Write<D>>(
    out: &mut W,
    write: impl FnOnce(&mut W) -> Result<()>,
) -> Result<Vec<u8>> {
    let checkpoint = out.checkpoint();
    let written = out.as_own_buffer(write);
    let bytes = written.and_then(|()| Ok(out.written()?[checkpoint.position..].to_vec()));
    out.restore(checkpoint);
    bytes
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

/// Unpacks part of a type from the bytes just written, as its `Unpack` does, with its checks.
///
/// The `Unpack` derive implements this, so a type that only derives `Pack` does not need it.
pub trait Recheck<'de, D: Dialect, Part> {
    /// Returns whether an option with `none` has a value, and otherwise `true`.
    fn recheck<R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        sent: Sent<'de>,
        framing: F,
    ) -> Result<bool>;
}

/// The part to recheck is the field that has the rule with this number.
pub struct FieldOf<const RULE: usize>;

/// The part to recheck is the whole value.
pub struct Whole;

impl<'de, D: Dialect, T: Unpack<'de, D>> Recheck<'de, D, Whole> for T {
    fn recheck<R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        sent: Sent<'de>,
        framing: F,
    ) -> Result<bool> {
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
        Ok(true)
    }
}

/// Calls [`Recheck`] if `T` is known to have it. Rust prefers the inherent function where its
/// bounds hold, and otherwise takes that of [`OrUnreadable`].
pub struct IfReadable<T, D, Part>(PhantomData<(T, D, Part)>);

impl<'de, T: Recheck<'de, D, Part>, D: Dialect, Part> IfReadable<T, D, Part> {
    /// Only the mode of `_outer` is used. Its dialect is `D`, but generic code cannot know that.
    pub fn recheck<Any: Dialect, R: Decoder<'de, Any>, F: Framing>(
        _outer: &mut R,
        sent: Sent<'de>,
        framing: F,
    ) -> Result<Option<i128>> {
        let source = &mut Source::trusted(sent.bytes, sent.settings);
        T::recheck(
            &mut Input::<D, R::Mode>::new(sent.bytes, source),
            sent,
            framing,
        )
        .map(|answer| Some(answer.into()))
    }
}

/// The fallback of [`IfReadable`], for a type that cannot be unpacked.
pub trait OrUnreadable {
    /// Returns `None`, since the bytes cannot be checked.
    fn recheck<R, F>(_: &mut R, _: Sent<'_>, _: F) -> Result<Option<i128>> {
        Ok(None)
    }
}

impl<T, D, Part> OrUnreadable for IfReadable<T, D, Part> {}

/// Whether a dialect is the DSS.
pub const fn is_opal<D: Dialect>() -> bool {
    matches!(D::FAMILY, Family::Opal)
}
