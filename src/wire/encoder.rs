//! Writing integers, tags and counts in a dialect and a mode.

use alloc::vec::Vec;
use core::marker::PhantomData;

use super::coding::{COUNT_TAG, Dialect};
use super::coding::{has_varints, require_type};
use super::end::{Expectation, Expectations, Sequel, Serial};
use super::framing::Frame;
use super::header::{Header, Prefix};
use super::int::{Integer, MAX_LENGTH, Numeral, WireInt, bad_length, with_wire_int};
use super::mode::StaticMode;
use super::progress::{Checkpoint, Progress, Watch};
use super::settings::Settings;
use crate::error::{Error, Result, exceeded};
use crate::limits::Limit;
use crate::raw::store::{Borrowed, Store};
use crate::raw::write::Cursor;
use crate::raw::{kernels, varint};
use crate::type_id::TypeId;

/// The only [`Encoder`](crate::Encoder). It stays in registers as long as its address is never
/// taken, so every function that it is passed to is inlined. Use `Write::apart` for a real call.
#[allow(private_bounds, reason = "generated code only passes it on")]
pub struct Output<'a, D, M, S: Store = Vec<u8>> {
    cursor: Cursor<&'a mut S>,
    progress: &'a mut Progress,
    wire: PhantomData<(D, M)>,
}

#[allow(private_bounds, reason = "all its methods are private")]
impl<'a, D: Dialect, M: StaticMode, S: Store> Output<'a, D, M, S> {
    #[inline(always)]
    fn new(cursor: Cursor<&'a mut S>, progress: &'a mut Progress) -> Self {
        Self {
            cursor,
            progress,
            wire: PhantomData,
        }
    }

    #[inline(always)]
    pub(crate) fn at_end(store: &'a mut S, progress: &'a mut Progress) -> Self {
        Self::new(Cursor::new(store), progress)
    }

    #[inline(always)]
    pub(crate) fn commit(self) {
        self.cursor.commit();
    }

    /// Runs `work` on a new `Output` that appends to `store`.
    #[inline(always)]
    fn run(
        store: &mut S,
        progress: &mut Progress,
        work: impl FnOnce(&mut Output<'_, D, M, S>) -> Result<()>,
    ) -> Result<()> {
        let mut out = Output::at_end(store, progress);
        work(&mut out)?;
        out.commit();
        Ok(())
    }

    /// Appends what `write` writes, or nothing if it fails or panics. Every `pack` starts here.
    /// Returns what may follow these bytes.
    #[inline(always)]
    pub(crate) fn append(
        store: &mut S,
        settings: Settings,
        write: impl Fn(&mut Output<'_, D, M, S>) -> Result<()>,
    ) -> Result<Sequel> {
        let mut attempt = Attempt {
            start: store.len(),
            store,
        };
        let mut progress = Progress::new(settings, Expectations::default());
        let written = Self::run(
            attempt.store,
            &mut progress,
            #[inline(always)]
            |out| {
                write(out)?;
                out.settle()
            },
        );
        match (written, progress.expectations.pending.broken) {
            // A hand-written impl may have dropped the error.
            _ if const { !S::KEEPS } && progress.missed_bytes => Err(bytes_not_kept()),
            (Ok(()), _) => {
                attempt.start = usize::MAX;
                Ok(progress.expectations.pending.sequel(attempt.store.len()))
            }
            (Err(error), None) => Err(error),
            (Err(error), Some(serial)) => {
                Err(Self::find_path(attempt, settings, serial, &write).unwrap_or(error))
            }
        }
    }

    /// Packs the value again, to get the path of the field whose expectation was broken.
    #[cold]
    fn find_path(
        attempt: Attempt<'_, S>,
        settings: Settings,
        broken: Serial,
        write: &PackCall<'_, D, M, S>,
    ) -> Option<Error> {
        let mut progress = Progress::new(settings, Expectations::failing_at(broken));
        attempt.store.truncate(attempt.start);
        Self::run(attempt.store, &mut progress, write).err()
    }
}

type PackCall<'a, D, M, S> = dyn Fn(&mut Output<'_, D, M, S>) -> Result<()> + 'a;

#[cold]
fn bytes_not_kept() -> Error {
    Error::invalid("a rule needs bytes that were only counted")
}

/// Truncates a store to `start` when it is dropped.
struct Attempt<'a, S: Store> {
    store: &'a mut S,
    start: usize,
}

impl<S: Store> Drop for Attempt<'_, S> {
    #[inline(always)]
    fn drop(&mut self) {
        self.store.truncate(self.start);
    }
}

impl<'a, D: Dialect, M: StaticMode, S: Store> Write<D> for Output<'a, D, M, S> {
    type Mode = M;
    type Store = S;
    type Borrow = &'a mut S;

    #[inline(always)]
    fn cursor(&mut self) -> &mut Cursor<&'a mut S> {
        &mut self.cursor
    }

    #[inline(always)]
    fn progress(&mut self) -> &mut Progress {
        self.progress
    }

    #[inline(always)]
    fn lend(&mut self) -> (&mut S, &mut Progress) {
        (self.cursor.lend(), self.progress)
    }
}

#[inline(never)]
fn run_apart<D: Dialect, M: StaticMode, S: Store>(
    store: &mut S,
    progress: &mut Progress,
    work: impl FnOnce(&mut Output<'_, D, M, S>) -> Result<()>,
) -> Result<()> {
    Output::run(store, progress, work)
}

/// The low-level methods of an `Encoder`, which hand-written impls cannot call.
pub(crate) trait Write<D: Dialect>: Sized {
    type Mode: StaticMode;
    type Store: Store;
    type Borrow: Borrowed<Store = Self::Store>;

    fn cursor(&mut self) -> &mut Cursor<Self::Borrow>;

    fn progress(&mut self) -> &mut Progress;

    /// See [`Cursor::lend`].
    fn lend(&mut self) -> (&mut Self::Store, &mut Progress);

    /// Runs `work` in a function of its own, which is compiled once however often it is called.
    #[inline(always)]
    fn apart(
        &mut self,
        work: impl FnOnce(&mut Output<'_, D, Self::Mode, Self::Store>) -> Result<()>,
    ) -> Result<()> {
        let (store, progress) = self.lend();
        let result = run_apart(store, progress, work);
        self.cursor().resume();
        result
    }

    /// Like [`apart`](Self::apart), but marks the call as a slow path.
    #[inline(always)]
    fn rarely(
        &mut self,
        work: impl FnOnce(&mut Output<'_, D, Self::Mode, Self::Store>) -> Result<()>,
    ) -> Result<()> {
        super::cold_path();
        self.apart(work)
    }

    /// Lets a kernel append to the store by itself, if that is a vector.
    #[inline(always)]
    fn with_vec<T>(&mut self, append: impl FnOnce(&mut Vec<u8>) -> T) -> Option<T> {
        self.cursor().with_store(|store| store.as_vec().map(append))
    }

    /// Runs a loop over `count` values with the widest instructions that the processor has.
    #[inline(always)]
    fn widely<I>(
        &mut self,
        count: usize,
        items: I,
        work: impl FnOnce(&mut Output<'_, D, Self::Mode, Self::Store>, I) -> Result<()>,
    ) -> Result<()> {
        let (store, progress) = self.lend();
        let result = kernels::for_run(
            count,
            items,
            #[inline(always)]
            move |items| {
                let mut out = Output::at_end(store, progress);
                work(&mut out, items).map(|()| out.commit())
            },
        );
        self.cursor().resume();
        result
    }

    /// Writes up to `count` items of `width()` bytes each, and returns how many there were. `width`
    /// is a closure so that it is still a constant inside the AVX2 copy of the loop.
    #[inline(always)]
    fn put_each<T>(
        &mut self,
        count: usize,
        width: impl Fn() -> usize,
        items: impl IntoIterator<Item = T>,
        write: impl Fn(&mut Output<'_, D, Self::Mode, Self::Store>, T) -> Result<()>,
    ) -> Result<usize> {
        let (store, progress) = self.lend();
        let written = kernels::for_run(
            count,
            items,
            #[inline(always)]
            move |items| {
                Cursor::append_each(
                    store,
                    progress,
                    count,
                    width(),
                    items.into_iter(),
                    #[inline(always)]
                    |cursor, progress, item| {
                        let mut out = Output::new(cursor, progress);
                        write(&mut out, item).map(|()| out.cursor)
                    },
                )
            },
        );
        self.cursor().resume();
        written
    }

    #[inline(always)]
    fn position(&mut self) -> usize {
        self.cursor().position()
    }

    /// All the bytes so far, for a rule that reads them back.
    #[inline(always)]
    fn written(&mut self) -> Result<&[u8]> {
        if const { !Self::Store::KEEPS } {
            self.progress().missed_bytes = true;
        }
        self.cursor().written().ok_or_else(bytes_not_kept)
    }

    /// Moves the bytes from `middle` to the end in front of the bytes from `start` to `middle`.
    #[inline(always)]
    fn move_to_front(&mut self, start: usize, middle: usize) {
        let count = self.position() - middle;
        self.cursor()
            .with_store(|store| store.move_to_front(start, count));
    }

    /// Counts one more level of nesting, or fails at the depth limit.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn descend(&mut self) -> Result<()> {
        let progress = self.progress();
        if progress.depth_left == 0 {
            return Err(exceeded(Limit::Depth, progress.settings.limits.depth));
        }
        progress.depth_left -= 1;
        Ok(())
    }

    /// Undoes `descend`. After an error, [`restore`](Self::restore) does that instead.
    #[inline(always)]
    fn ascend(&mut self) {
        self.progress().depth_left += 1;
    }

    #[inline]
    fn checkpoint(&mut self) -> Checkpoint {
        let position = self.position();
        let Progress {
            depth_left,
            expectations,
            watch,
            ..
        } = *self.progress();
        Checkpoint {
            position,
            depth_left,
            pending: expectations.pending,
            watch,
        }
    }

    #[inline]
    fn restore(&mut self, checkpoint: Checkpoint) {
        self.cursor().truncate(checkpoint.position);
        let progress = self.progress();
        (progress.depth_left, progress.watch) = (checkpoint.depth_left, checkpoint.watch);
        progress.expectations.pending = checkpoint.pending;
    }

    /// Records what a reader will expect at this point.
    #[inline(always)]
    fn expect(&mut self, expectation: Expectation) -> Result<()> {
        if expectation == Expectation::NoFlag {
            self.refuse_flag()?;
        }
        let position = self.position();
        self.progress().expectations.add(expectation, position)
    }

    /// Checks the byte after the latest topology. Only PMIx has those.
    #[inline(always)]
    fn refuse_flag(&mut self) -> Result<()> {
        if const { !D::VARINTS } || !self.progress().expectations.pending.awaits_no_flag() {
            return Ok(());
        }
        self.rarely(|out| {
            let mut pending = out.progress().expectations.pending;
            let verdict = pending.refuse_flag(out.written()?);
            out.progress().expectations.pending = pending;
            verdict
        })
    }

    /// Checks the recorded expectations, at the end of the buffer or of a nested one.
    #[inline(always)]
    fn settle(&mut self) -> Result<()> {
        self.refuse_flag()?;
        let end = self.position();
        self.progress().expectations.settle(end)
    }

    /// Runs `write` as if its bytes were a whole buffer, which starts and ends with them.
    #[inline(always)]
    fn as_own_buffer(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let mut outer = None;
        if self.progress().expectations.pending.is_used {
            self.progress().expectations.pending.set_aside(&mut outer);
        }
        write(self)?;
        if self.progress().expectations.pending.is_used {
            self.settle()?;
            self.progress().expectations.pending.take_back(&outer);
        }
        Ok(())
    }

    /// Records that data was lost if `is_lost` says so. It is called only if a rule is watching.
    #[inline(always)]
    fn note_loss(&mut self, is_lost: impl FnOnce() -> bool) {
        let watch = &mut self.progress().watch;
        if *watch == Watch::Intact && is_lost() {
            *watch = Watch::Lost;
        }
    }

    #[inline(always)]
    fn put_int<I: WireInt>(&mut self, value: I) {
        if const { has_varints::<D, Self::Mode>() && I::BITS > 8 } {
            varint::put(self.cursor(), value.to_varint());
        } else {
            value.put_big_endian(self.cursor());
        }
    }

    #[inline(always)]
    fn put_tag(&mut self, id: TypeId) {
        // The derive refuses, at compile time, an id too large for the dialect.
        if const { D::WIDE_TAGS } {
            self.put_int(id.0);
        } else {
            self.put_int(id.0 as u8);
        }
    }

    #[inline(always)]
    fn put_length(&mut self, len: usize) -> Result<()> {
        if len > MAX_LENGTH {
            return Err(bad_length(len as i128));
        }
        self.put_int(len as i32);
        Ok(())
    }

    /// Writes the header of a single value. The prefix has to be a constant.
    #[inline(always)]
    fn put_prefix(&mut self, Prefix { bytes, len }: Prefix) {
        let [a, b, c, d, ..] = bytes;
        match len {
            0 => {}
            1 => self.cursor().put_array([a]),
            4 => self.cursor().put_array([a, b, c, d]),
            _ => self.cursor().put_front(bytes, len),
        }
    }

    /// Writes what the framing puts in front of `count` values.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put_header(&mut self, id: Option<TypeId>, count: usize, frame: Frame) -> Result<()> {
        if const { Self::Mode::IS_V3 } && frame == Frame::Call {
            require_type::<Self::Mode>(id)?;
        }
        let Some(id) = id else { return Ok(()) };
        let header = Header::of::<D>(Self::Mode::MODE, frame);
        if header.has_count_tag {
            self.put_tag(TypeId(COUNT_TAG.into()));
        }
        if header.has_count {
            self.put_length(count)?;
        }
        if header.has_tag {
            self.put_tag(id);
        }
        Ok(())
    }

    /// Writes the count and the tags that start a call. Values with no id cannot form a call, so
    /// their count is written as an `int32` call instead.
    #[inline(always)]
    fn put_call(&mut self, id: Option<TypeId>, count: usize) -> Result<()> {
        if id.is_some() {
            return self.put_header(id, count, Frame::Call);
        }
        self.put_header(Some(TypeId(COUNT_TAG.into())), 1, Frame::Call)?;
        self.put_length(count)
    }

    /// Writes the width tag of a run of numbers, if their type has one.
    #[inline(always)]
    fn put_mark(&mut self, numeral: Numeral) {
        if numeral.is_marked::<Self::Mode>() {
            self.put_tag(TypeId(numeral.wire as u16));
        }
    }

    /// Writes a number whose type is known only at run time.
    fn put_numeral(&mut self, numeral: Numeral, number: i128) {
        with_wire_int!(numeral.wire, I => self.put_int(I::wrapping_from(number)));
    }
}
