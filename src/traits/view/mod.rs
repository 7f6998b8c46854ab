//! Borrowed forms of types, which are validated when read and allocate nothing.

mod deferred;

use alloc::boxed::Box;
use core::fmt::{self, Debug};
use core::iter::FusedIterator;
use core::marker::PhantomData;

pub use self::deferred::Deferred;
use crate::error::Result;
use crate::traits::list::{
    PackList, ReadLoop, Sequence, Spacing, Together, UnpackList, WriteLoop, pack_as_list,
    unpack_as_list,
};
use crate::traits::pack::{Encoder, Pack};
use crate::traits::unpack::{
    Decoder, Run, Unpack, framed_open_run, framed_unpack_next, unpack_inline,
};
use crate::wire::coding::Dialect;
use crate::wire::decoder::{Input, Read};
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;
use crate::wire::mode::StaticMode;
use crate::wire::settings::Settings;
use crate::wire::source::Source;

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
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no view",
    note = "a type of your own needs `#[dss(view)]`, as does every type in its fields"
)]
pub trait FromView<'a>: Viewable {
    /// Converts the view to the owned value.
    fn from_view(view: Self::View<'a>) -> Self;

    /// Like `from_view`, for a large view. Only arrays override this, to avoid the stack.
    #[doc(hidden)]
    #[inline(never)]
    #[allow(clippy::boxed_local, reason = "arrays override this, and keep the box")]
    fn from_boxed_view(view: Box<Self::View<'a>>) -> Box<Self>
    where
        Self: Sized,
    {
        Box::new(Self::from_view(*view))
    }

    /// Whether the views alone show that the first value is less than the second.
    #[doc(hidden)]
    #[inline(always)]
    fn is_before(_first: &Self::View<'a>, _second: &Self::View<'a>) -> bool {
        false
    }
}

/// Makes each type its own view. It is for types that never allocate.
macro_rules! own_views {
    ($($ty:ty),*) => {$(
        impl $crate::traits::view::Viewable for $ty {
            type View<'a> = Self;
        }

        impl $crate::traits::view::FromView<'_> for $ty {
            #[inline]
            fn from_view(view: Self) -> Self {
                view
            }
        }
    )*};
}
pub(crate) use own_views;

/// Gives each type the view `$view`, which borrows for `'a`, and the function that converts the
/// view back. A type that borrows uses the lifetime `'s`. Start with `ordered` if views compare as
/// their types do.
macro_rules! viewed_as {
    (ordered $view:ty: $($ty:ty = $from_view:expr),*) => {$(
        $crate::traits::view::viewed_as!(@ $view, $ty, $from_view,
            #[inline]
            fn is_before(first: &$view, second: &$view) -> bool {
                first < second
            }
        );
    )*};
    (@ $view:ty, $ty:ty, $from_view:expr, $($method:item)?) => {
        #[allow(clippy::extra_unused_lifetimes, clippy::needless_lifetimes, reason = "only some types borrow")]
        impl<'s> $crate::traits::view::Viewable for $ty {
            type View<'a> = $view;
        }

        impl<'a: 's, 's> $crate::traits::view::FromView<'a> for $ty {
            #[inline]
            fn from_view(view: $view) -> Self {
                let from_view: fn($view) -> Self = $from_view;
                from_view(view)
            }

            $($method)?
        }
    };
    ($view:ty: $($ty:ty = $from_view:expr),*) => {
        $($crate::traits::view::viewed_as!(@ $view, $ty, $from_view,);)*
    };
}
pub(crate) use viewed_as;

/// The view of a list: it borrows the packed elements, and decodes each as you iterate. All the
/// elements were validated when the list was unpacked.
///
/// It is also the view of a map or a set, which is then `C`. No key is repeated in it.
pub struct List<'a, T, C = ()> {
    /// The input from the first element on. It extends past the last element, because a `trailing`
    /// field tests whether bytes follow.
    bytes: &'a [u8],
    len: usize,
    /// Reads one element. It keeps the dialect and the mode out of this type's parameters.
    step: fn(&mut Place<'a>) -> Option<T>,
    settings: Settings,
    collection: PhantomData<fn() -> C>,
}

/// The position of an iterator in a [`List`].
#[derive(Clone, Copy)]
struct Place<'a> {
    rest: &'a [u8],
    left: usize,
    run: Option<Run>,
    settings: Settings,
}

impl<'a, T, C> List<'a, T, C> {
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

    /// Validates `count` elements, or all to the end, and hands each to `visit`.
    #[inline(always)]
    pub(crate) fn validated<S: Spacing, D: Dialect, R: Decoder<'a, D>, F: Framing>(
        input: &mut R,
        count: usize,
        framing: F,
        visit: impl Fn(T),
    ) -> Result<Self>
    where
        T: Unpack<'a, D>,
    {
        const {
            let seekable = !T::LAYOUT.by_column || T::LAYOUT.each(R::Mode::MODE, F::FRAME).exact;
            assert!(
                S::EACH || seekable,
                "a view of a list laid out by column needs columns of fixed width"
            );
        }
        let start = input.remaining();
        let len = ReadLoop::<T, S, D>::validate(input, count, framing, visit)?;
        Ok(Self::passed::<S, D, R, F>(input, start, len))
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
            settings: input.source().settings,
            collection: PhantomData,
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
        unpack_inline(input, F::NEW)
    } else {
        let run = match &mut place.run {
            Some(run) => run,
            unopened => {
                unopened.insert(framed_open_run::<T, D, _, F>(input, place.left, F::NEW).ok()?)
            }
        };
        framed_unpack_next(input, run, F::NEW)
    };
    place.rest = input.rest();
    item.ok()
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
        Self::validated::<S, D, R, F>(input, count, framing, drop)
    }
}

unpack_as_list!(impl['de, D: Dialect, T: Unpack<'de, D>] 'de, D, List<'de, T>, like [T]);

impl<T, C> Sequence for List<'_, T, C> {
    type Item = T;
    type Count = i32;
    type Spacing = Together;
}

impl<D: Dialect, T: Pack<D>, C> PackList<D> for List<'_, T, C> {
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

pack_as_list!(impl[D: Dialect, T: Pack<D>, C] D, List<'_, T, C>, T);

impl<T, C> Default for List<'_, T, C> {
    #[inline(always)]
    fn default() -> Self {
        Self {
            bytes: &[],
            len: 0,
            step: |_| None,
            settings: Settings::DEFAULT,
            collection: PhantomData,
        }
    }
}

impl<T, C> Clone for List<'_, T, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, C> Copy for List<'_, T, C> {}

impl<T: Debug, C> Debug for List<'_, T, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(*self).finish()
    }
}

impl<'a, T, C> IntoIterator for List<'a, T, C> {
    type Item = T;
    type IntoIter = ListIter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T, C> IntoIterator for &List<'a, T, C> {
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
