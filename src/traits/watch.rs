//! Finds out whether packing a field lost data, and gives a rule the bytes that were written.

use alloc::vec::Vec;
use core::mem;

use super::pack::Encoder;
use crate::error::{Error, Result};
use crate::wire::coding::Dialect;
use crate::wire::mode::StaticMode;
use crate::wire::progress::Watch;
use crate::wire::sent::{Portion, Sent, Span};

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
pub fn with_sent<T, D: Dialect, E: Encoder<D>>(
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

/// Returns the bytes that `write` would write in a buffer of its own.
pub(crate) fn rehearse<D: Dialect, W: Encoder<D>>(
    out: &mut W,
    write: impl FnOnce(&mut W) -> Result<()>,
) -> Result<Vec<u8>> {
    let checkpoint = out.checkpoint();
    let written = out.as_own_buffer(write);
    let bytes = written.and_then(|()| Ok(out.written()?[checkpoint.position..].to_vec()));
    out.restore(checkpoint);
    bytes
}
