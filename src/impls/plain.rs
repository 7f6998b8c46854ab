//! Rust's plain structs and enums, which have the layouts that the derive would give them.

use core::cmp::Reverse;
use core::marker::PhantomData;
use core::num::{Saturating, Wrapping};
use core::ops::{Bound, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use opal_dss_derive::__declare;

use crate::error::Error;
use crate::traits::pack::{Encoder, Pack, pack_field, schema};
use crate::traits::unpack::{Decoder, Unpack};
use crate::traits::view::{FromView, Viewable, own_views};
use crate::wire::coding::Dialect;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;

__declare! {
    enum Result<T, E> { Ok(T), Err(E) }
    enum Bound<T> { Unbounded, Included(T), Excluded(T) }
    struct Range<T> { start: T, end: T }
    struct RangeFrom<T> { start: T }
    struct RangeTo<T> { end: T }
    struct RangeToInclusive<T> { end: T }
    struct RangeFull;
    struct Reverse<T>(T);
    struct Saturating<T>(T);
    struct Wrapping<T>(T);
}

impl<D: Dialect, T: Pack<D>> Pack<D> for RangeInclusive<T> {
    const LAYOUT: Layout = <Range<T>>::LAYOUT.named("range_inclusive");
    schema!(Schema::unnamed(&[
        Field::new("start", schema_of::<T, D>),
        Field::new("end", schema_of::<T, D>),
    ]));

    #[inline(always)]
    fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<(), Error> {
        let Bound::Included(end) = core::ops::RangeBounds::end_bound(self) else {
            return Err(Error::invalid(
                "the range has been iterated to its end, and would arrive with one value left",
            ));
        };
        pack_field(out, self.start(), framing, "start")?;
        pack_field(out, end, framing, "end")
    }
}

impl<'de, D: Dialect, T: Unpack<'de, D>> Unpack<'de, D> for RangeInclusive<T> {
    const LAYOUT: Layout = <Range<T>>::LAYOUT.named("range_inclusive");

    #[inline(always)]
    fn unpack_from<R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        framing: F,
    ) -> Result<Self, Error> {
        Range::unpack_from(input, framing).map(|Range { start, end }| start..=end)
    }
}

impl<D: Dialect, T: ?Sized> Pack<D> for PhantomData<T> {
    const LAYOUT: Layout = <() as Pack<D>>::LAYOUT;
    schema!(*<() as Pack<D>>::SCHEMA);

    #[inline(always)]
    fn pack_into<E: Encoder<D>, F: Framing>(&self, _: &mut E, _: F) -> Result<(), Error> {
        Ok(())
    }
}

impl<'de, D: Dialect, T: ?Sized> Unpack<'de, D> for PhantomData<T> {
    const LAYOUT: Layout = <() as Pack<D>>::LAYOUT;

    #[inline(always)]
    fn unpack_from<R: Decoder<'de, D>, F: Framing>(_: &mut R, _: F) -> Result<Self, Error> {
        Ok(Self)
    }
}

impl<T: ?Sized> Viewable for PhantomData<T> {
    type View<'a> = Self;
}

impl<T: ?Sized> FromView<'_> for PhantomData<T> {
    fn from_view(view: Self) -> Self {
        view
    }
}

own_views!(RangeFull);

/// Makes the view of `Name<T>` be `Name<View<T>>`.
macro_rules! views_inside {
    ($($name:ident<$($T:ident),*> = |$view:ident| $owned:expr;)*) => {$(
        impl<$($T: Viewable),*> Viewable for $name<$($T),*> {
            type View<'a> = $name<$($T::View<'a>),*>;
        }

        impl<'a, $($T: FromView<'a>),*> FromView<'a> for $name<$($T),*> {
            fn from_view($view: Self::View<'a>) -> Self {
                $owned
            }
        }
    )*};
}

views_inside! {
    Result<T, E> = |view| view.map(T::from_view).map_err(E::from_view);
    Bound<T> = |view| view.map(T::from_view);
    Range<T> = |view| T::from_view(view.start)..T::from_view(view.end);
    RangeInclusive<T> = |view| {
        let (start, end) = view.into_inner();
        T::from_view(start)..=T::from_view(end)
    };
    RangeFrom<T> = |view| T::from_view(view.start)..;
    RangeTo<T> = |view| ..T::from_view(view.end);
    RangeToInclusive<T> = |view| ..=T::from_view(view.end);
    Reverse<T> = |view| Self(T::from_view(view.0));
    Saturating<T> = |view| Self(T::from_view(view.0));
    Wrapping<T> = |view| Self(T::from_view(view.0));
}
