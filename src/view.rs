//! Borrowed forms of types, which are validated when read and allocate nothing.

use core::fmt::{self, Debug};
use core::iter::FusedIterator;

use crate::error::Result;
use crate::list::{
    PackList, ReadLoop, Sequence, Spacing, Together, UnpackList, WriteLoop, pack_as_list,
    unpack_as_list,
};
use crate::pack::{Encoder, Pack};
use crate::unpack::{Decoder, Run, Unpack, is_huge, open_run, unpack_inline, unpack_next};
use crate::wire::decoder::{Input, Read};
use crate::wire::dialect::Dialect;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;
use crate::wire::mode::StaticMode;
use crate::wire::source::{Settings, Source};

/// A type that has a *view*: a second type that unpacks from the same bytes, and borrows from them
/// instead of allocating.
///
/// `#[dss(view)]` implements it. Numbers are their own views, a `String`'s is `&str`, and a `Vec`'s
/// is a [`List`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no view",
    note = "a type of your own needs `#[dss(view)]`, as does every type in its fields"
)]
pub trait Viewable {
    /// The view, which borrows from an input that lives for `'a`.
    type View<'a>: Clone + Debug;
}

/// The view of `T`.
pub type View<'a, T> = <T as Viewable>::View<'a>;

/// A type that can be built from its view. `#[dss(view)]` implements it.
///
/// ```
/// use opal_dss::{FromView, Pack, Unpack};
///
/// #[derive(Debug, PartialEq, Pack, Unpack)]
/// #[dss(view)]
/// struct Roster { hosts: Vec<String> }
///
/// let sent = Roster { hosts: vec!["node001".into()] };
/// let bytes = opal_dss::to_vec(&sent)?;
/// let view: RosterView = opal_dss::from_slice(&bytes)?;
/// assert_eq!(Roster::from_view(view), sent);
/// # Ok::<(), opal_dss::Error>(())
/// ```
pub trait FromView<'a>: Viewable {
    /// Converts the view to the owned value. If the view of a map repeats a key, the last entry is
    /// kept.
    fn from_view(view: Self::View<'a>) -> Self;
}

/// Makes each type its own view. It is for types that never allocate.
macro_rules! own_views {
    ($($ty:ty),*) => {$(
        impl $crate::view::Viewable for $ty {
            type View<'a> = Self;
        }

        impl $crate::view::FromView<'_> for $ty {
            #[inline]
            fn from_view(view: Self) -> Self {
                view
            }
        }
    )*};
}
pub(crate) use own_views;

/// Gives each type the view `$view`, which borrows for `'a`, and the function that converts the
/// view back. A type that borrows uses the lifetime `'s`.
macro_rules! viewed_as {
    ($view:ty: $($ty:ty = $from_view:expr),*) => {$(
        #[allow(clippy::extra_unused_lifetimes, clippy::needless_lifetimes, reason = "only some types borrow")]
        impl<'s> $crate::view::Viewable for $ty {
            type View<'a> = $view;
        }

        impl<'a: 's, 's> $crate::view::FromView<'a> for $ty {
            #[inline]
            fn from_view(view: $view) -> Self {
                let from_view: fn($view) -> Self = $from_view;
                from_view(view)
            }
        }
    )*};
}
pub(crate) use viewed_as;

/// The view of a list: it borrows the packed elements, and decodes each as you iterate. All the
/// elements were validated when the list was unpacked.
///
/// It is also the view of a map or a set. It does not check for repeated keys, since that would
/// allocate.
pub struct List<'a, T> {
    /// The input from the first element on. It extends past the last element, because a `trailing`
    /// field tests whether bytes follow.
    bytes: &'a [u8],
    len: usize,
    /// Reads one element. It keeps the dialect and the mode out of this type's parameters.
    step: fn(&mut Place<'a>) -> Option<T>,
    settings: Settings,
}

/// The position of an iterator in a [`List`].
#[derive(Clone, Copy)]
struct Place<'a> {
    rest: &'a [u8],
    left: usize,
    run: Option<Run>,
    settings: Settings,
}

impl<'a, T> List<'a, T> {
    /// Returns the number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Returns whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Returns an iterator that decodes the elements in order. There is no random access: `nth`
    /// decodes all the earlier elements too.
    pub fn iter(&self) -> ListIter<'a, T> {
        let place = Place {
            rest: self.bytes,
            left: self.len,
            run: None,
            settings: self.settings,
        };
        ListIter {
            place,
            step: self.step,
        }
    }

    /// Makes a list of the `len` elements that `input` has just validated, beginning at `start`.
    #[inline(always)]
    pub(crate) fn passed<S: Spacing, D: Dialect, R: Decoder<'a, D>, F: Framing>(
        input: &R,
        start: &'a [u8],
        len: usize,
    ) -> Self
    where
        T: Unpack<'a, D>,
    {
        Self {
            bytes: start,
            len,
            step: step::<T, S, D, R::Mode, F>,
            settings: input.source().settings(),
        }
    }
}

fn step<'a, T: Unpack<'a, D>, S: Spacing, D: Dialect, M: StaticMode, F: Framing>(
    place: &mut Place<'a>,
) -> Option<T> {
    let mut source = Source::trusted(place.rest, place.settings);
    let input = &mut Input::<D, M>::new(place.rest, &mut source);
    // These bytes have been read once with success, so no error is being dropped here.
    let item = if const { S::EACH } {
        unpack_inline(input, F::NEW).ok()?
    } else {
        let run = match &mut place.run {
            Some(run) => run,
            unopened => unopened.insert(open_run::<T, D, _, F>(input, place.left, F::NEW).ok()?),
        };
        unpack_next(input, run, F::NEW).ok()?
    };
    place.rest = input.rest();
    Some(item)
}

impl<'de, D: Dialect, T: Unpack<'de, D>> UnpackList<'de, D> for List<'de, T> {
    const ITEM: Layout = T::LAYOUT;
    // Numbers need no validation, so their loop vanishes.
    const IS_INLINED: bool = T::LAYOUT.number_width > 0;

    #[inline(always)]
    fn unpack_items<S: Spacing, R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        count: usize,
        framing: F,
    ) -> Result<Self> {
        const {
            let seekable = !T::LAYOUT.by_column || T::LAYOUT.each(R::Mode::MODE, F::FRAME).exact;
            assert!(
                S::EACH || seekable,
                "a view of a list laid out by column needs columns of fixed width"
            );
        }
        let start = input.remaining();
        let len = ReadLoop::<T, S, D>::validate(input, count, framing)?;
        Ok(Self::passed::<S, D, R, F>(input, start, len))
    }
}

unpack_as_list!(impl['de, D: Dialect, T: Unpack<'de, D>] 'de, D, List<'de, T>, like [T]);

impl<T> Sequence for List<'_, T> {
    type Item = T;
    type Count = i32;
    type Spacing = Together;
}

impl<D: Dialect, T: Pack<D>> PackList<D> for List<'_, T> {
    const ITEM: Layout = T::LAYOUT;

    fn item_count(&self) -> usize {
        self.len
    }

    fn pack_items<S: Spacing, E: Encoder<D>, F: Framing>(
        &self,
        out: &mut E,
        framing: F,
    ) -> Result<()> {
        WriteLoop::<T, S, D>::stream(out, self.len, self.iter(), framing)
    }
}

pack_as_list!(impl[D: Dialect, T: Pack<D>] D, List<'_, T>, T);

impl<T> Default for List<'_, T> {
    #[inline(always)]
    fn default() -> Self {
        Self {
            bytes: &[],
            len: 0,
            step: |_| None,
            settings: Settings::DEFAULT,
        }
    }
}

impl<T> Clone for List<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<'_, T> {}

impl<T: Debug> Debug for List<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(*self).finish()
    }
}

impl<'a, T> IntoIterator for List<'a, T> {
    type Item = T;
    type IntoIter = ListIter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T> IntoIterator for &List<'a, T> {
    type Item = T;
    type IntoIter = ListIter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// An iterator over the elements of a [`List`].
pub struct ListIter<'a, T> {
    place: Place<'a>,
    step: fn(&mut Place<'a>) -> Option<T>,
}

impl<T> Iterator for ListIter<'_, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        let left = self.place.left.checked_sub(1)?;
        let item = (self.step)(&mut self.place);
        self.place.left = if item.is_some() { left } else { 0 };
        item
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.place.left, Some(self.place.left))
    }
}

impl<T> ExactSizeIterator for ListIter<'_, T> {}

impl<T> FusedIterator for ListIter<'_, T> {}

impl<T> Clone for ListIter<'_, T> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<T> Debug for ListIter<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ListIter")
            .field("left", &self.place.left)
            .finish_non_exhaustive()
    }
}

/// The view of a `Box`, an `Rc` or an `Arc`: a packed value that has been validated, and is decoded
/// by [`get`](Self::get).
pub struct Deferred<'a, T>(List<'a, T>, Run);

impl<T> Deferred<'_, T> {
    /// Decodes the value.
    ///
    /// # Panics
    ///
    /// If a check or conversion of yours refuses bytes that it has accepted before.
    pub fn get(&self) -> T {
        let mut only = self.0.iter();
        only.place.run = Some(self.1);
        only.next()
            .expect("these bytes have been read once already")
    }
}

impl<'de, D: Dialect, T: Unpack<'de, D>> Unpack<'de, D> for Deferred<'de, T> {
    const LAYOUT: Layout = T::LAYOUT.behind_pointer();

    fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
        let mut run = Self::open_run(input, 1, framing)?;
        Self::unpack_next(input, &mut run, framing)
    }

    fn open_run<R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        count: usize,
        framing: F,
    ) -> Result<Run> {
        T::open_run(input, count, framing)
    }

    fn unpack_next<R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        run: &mut Run,
        framing: F,
    ) -> Result<Self> {
        let (start, opened) = (input.remaining(), *run);
        input.descend()?;
        if const { is_huge::<T, D>() } {
            T::unpack_boxed(input, framing)?;
        } else {
            T::unpack_next(input, run, framing)?;
        }
        input.ascend();
        let list = List::passed::<Together, D, R, F>(input, start, 1);
        Ok(Self(list, opened))
    }
}

impl<T> Clone for Deferred<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Deferred<'_, T> {}

impl<T: Debug> Debug for Deferred<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}
