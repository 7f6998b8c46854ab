//! References, `Box`, `Rc` and `Arc`, which have the layout of what they point to, and `Option`.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::string::String;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::mem;
use core::ops::Deref;

use crate::error::Result;
use crate::traits::list::{ReadLoop, Together};
use crate::traits::pack::{Encoder, Pack, pack_value, schema};
use crate::traits::refill::{refill_value, replace};
use crate::traits::unpack::{Decoder, Run, Unpack, unpack_value};
use crate::traits::view::{Deferred, FromView, List, Viewable, viewed_as};
use crate::wire::coding::Dialect;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;
use crate::wire::stack::{apart_if_large, fits_unnested, holding, is_large};

/// Evaluates `$inner` one level deeper. A type can hold itself only through a pointer or a list, so
/// those are where depth is counted.
macro_rules! deeper {
    ($wire:ident, $inner:expr) => {{
        $wire.descend()?;
        $inner.inspect(|_| $wire.ascend())
    }};
}

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        impl<D: Dialect, T: Pack<D> + ?Sized> Pack<D> for $pointer {
            const LAYOUT: Layout = T::LAYOUT.behind_pointer();
            schema!(Schema::new(&T::LAYOUT, Shape::Boxed(SchemaRef::Derived(schema_of::<T, D>))));

            #[inline(always)]
            fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
                deeper!(out, T::pack_into(self, out, framing))
            }

            #[inline(always)]
            fn begin_run<E: Encoder<D>, F: Framing>(out: &mut E, count: usize, framing: F) -> Result<()> {
                T::begin_run(out, count, framing)
            }

            #[inline(always)]
            fn pack_next<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
                deeper!(out, T::pack_next(self, out, framing))
            }

            #[inline]
            fn pack_run<'a, E: Encoder<D>, F: Framing>(
                out: &mut E,
                count: usize,
                items: impl Iterator<Item = &'a Self> + Clone,
                framing: F,
            ) -> Result<()>
            where
                Self: 'a,
            {
                deeper!(out, T::pack_run(out, count, items.map(|item| &**item), framing))
            }
        }
    )*};
}
pointers!(&T, Deeper<T>);

/// What a pointer holds, once it is converted. It counts depth as the pointer would.
pub struct Deeper<T: ?Sized>(pub T);

impl<T: ?Sized> Deref for Deeper<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

/// How much of an old pointer can be reused.
trait Owner<T: ?Sized> {
    /// The value, unless another pointer shares it.
    fn unshared(&mut self) -> Option<&mut T>;

    /// The pointer as a box, whose memory can change its size.
    fn as_box(&mut self) -> Option<&mut Box<T>> {
        None
    }
}

impl<T: ?Sized> Owner<T> for Box<T> {
    #[inline(always)]
    fn unshared(&mut self) -> Option<&mut T> {
        Some(self)
    }

    fn as_box(&mut self) -> Option<&mut Self> {
        Some(self)
    }
}

impl<T: ?Sized> Owner<T> for Rc<T> {
    fn unshared(&mut self) -> Option<&mut T> {
        Self::get_mut(self)
    }
}

#[cfg(target_has_atomic = "ptr")]
impl<T: ?Sized> Owner<T> for Arc<T> {
    fn unshared(&mut self) -> Option<&mut T> {
        Self::get_mut(self)
    }
}

/// Implements the traits for a pointer that owns its value, and keeps `$overhead` bytes beside it.
macro_rules! owner {
    ($owner:ident, $overhead:expr) => {
        pointers!($owner<T>);

        impl<'de, D: Dialect, T: Unpack<'de, D>> Unpack<'de, D> for $owner<T> {
            const LAYOUT: Layout = T::LAYOUT.behind_pointer();

            #[inline(always)]
            fn unpack_from<R: Decoder<'de, D>, F: Framing>(
                input: &mut R,
                framing: F,
            ) -> Result<Self> {
                if const { is_large::<T>() } {
                    let run = &mut T::open_run(input, 1, framing)?;
                    return Self::unpack_next(input, run, framing);
                }
                input.charge_heap(size_of::<T>() + $overhead)?;
                deeper!(input, T::unpack_from(input, framing).map(Self::new))
            }

            #[inline(always)]
            fn open_run<R: Decoder<'de, D>, F: Framing>(
                input: &mut R,
                count: usize,
                framing: F,
            ) -> Result<Run> {
                T::open_run(input, count, framing)
            }

            #[inline(always)]
            fn unpack_next<R: Decoder<'de, D>, F: Framing>(
                input: &mut R,
                run: &mut Run,
                framing: F,
            ) -> Result<Self> {
                if const { is_large::<T>() } {
                    input.charge_heap(copy_size(size_of::<T>(), $overhead))?;
                    return deeper!(input, T::unpack_boxed(input, run, framing).map(Self::from));
                }
                input.charge_heap(size_of::<T>() + $overhead)?;
                deeper!(input, T::unpack_next(input, run, framing).map(Self::new))
            }

            #[inline(always)]
            fn refill<R: Decoder<'de, D>, F: Framing>(&mut self, input: &mut R, run: &mut Run, framing: F) -> Result<()> {
                // A large array goes straight into a new box, and claims no stack on its way.
                let is_affordable = !is_large::<T>() || fits_unnested::<T>(input.source(), T::LAYOUT.rules);
                let Some(held) = Owner::unshared(self).filter(|_| is_affordable) else {
                    return replace(input, self, run, framing);
                };
                let copied = if is_large::<T>() { copy_size(size_of::<T>(), $overhead) } else { $overhead };
                input.charge_heap(size_of::<T>() + copied)?;
                deeper!(input, holding!(T, input, held.refill(input, run, framing)))
            }

            fn unpack_run<R: Decoder<'de, D>, F: Framing>(
                input: &mut R,
                count: usize,
                framing: F,
                into: &mut Vec<Self>,
            ) -> Result<()> {
                if const { !T::LAYOUT.by_column } {
                    return ReadLoop::<Self, Together, D>::rows(input, count, framing, into);
                }
                let values = deeper!(
                    input,
                    ReadLoop::<T, Together, D>::collect(input, count, framing)
                )?;
                input.charge_heap(values.len().saturating_mul(size_of::<T>() + $overhead))?;
                into.extend(values.into_iter().map(Self::new));
                Ok(())
            }
        }

        impl<T: Viewable> Viewable for $owner<T> {
            type View<'a> = Deferred<'a, T::View<'a>>;
        }

        impl<'a, T: FromView<'a>> FromView<'a> for $owner<T> {
            fn from_view(view: Self::View<'a>) -> Self {
                if const { is_large::<T::View<'a>>() } {
                    return T::from_boxed_view(view.boxed()).into();
                }
                apart_if_large::<T, _>(|| Self::new(T::from_view(view.get())))
            }
        }

        impl<'de, D: Dialect, T: Unpack<'de, D>> Unpack<'de, D> for $owner<[T]> {
            const LAYOUT: Layout = Layout::HEADED.behind_pointer();

            #[inline]
            fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
                let elements = deeper!(input, Vec::<T>::unpack_from(input, framing))?;
                input.charge_heap(copy_size(size_of_val(&*elements), $overhead))?;
                Ok(elements.into())
            }

            fn refill<R: Decoder<'de, D>, F: Framing>(&mut self, input: &mut R, run: &mut Run, framing: F) -> Result<()> {
                let Some(boxed) = Owner::as_box(self) else {
                    return replace(input, self, run, framing);
                };
                let mut elements = Vec::from(mem::take(boxed));
                deeper!(input, elements.refill(input, run, framing)).map(|()| *boxed = elements.into())
            }
        }

        impl<T: Viewable> Viewable for $owner<[T]> {
            type View<'a> = List<'a, T::View<'a>>;
        }

        impl<'a, T: FromView<'a>> FromView<'a> for $owner<[T]> {
            fn from_view(view: Self::View<'a>) -> Self {
                Vec::from_view(view).into()
            }
        }

        impl<'de, D: Dialect> Unpack<'de, D> for $owner<str> {
            const LAYOUT: Layout = <String as Unpack<'de, D>>::LAYOUT.behind_pointer();

            #[inline]
            fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
                let text = deeper!(input, String::unpack_from(input, framing))?;
                input.charge_heap(copy_size(text.len(), $overhead))?;
                Ok(text.into())
            }

            fn refill<R: Decoder<'de, D>, F: Framing>(&mut self, input: &mut R, run: &mut Run, framing: F) -> Result<()> {
                let Some(boxed) = Owner::as_box(self) else {
                    return replace(input, self, run, framing);
                };
                let mut text = String::from(mem::take(boxed));
                deeper!(input, text.refill(input, run, framing)).map(|()| *boxed = text.into())
            }
        }

        viewed_as!(ordered &'a str: $owner<str> = Self::from);
    };
}
owner!(Box, 0);
owner!(Rc, 2 * size_of::<usize>());
#[cfg(target_has_atomic = "ptr")]
owner!(Arc, 2 * size_of::<usize>());

/// The extra heap for turning a vector into a pointer. A `Box` reuses the memory, but `Rc` and
/// `Arc` copy it.
#[inline]
fn copy_size(bytes: usize, overhead: usize) -> usize {
    if overhead == 0 { 0 } else { bytes + overhead }
}

impl<D: Dialect, T: Pack<D>> Pack<D> for Option<T> {
    const LAYOUT: Layout = Layout::HEADED;
    schema!(Schema::unnamed(&[Field::new("", schema_of::<T, D>)
        .present(Presence::Flag(SchemaRef::Derived(
            schema_of::<i8, D>
        )))]));

    #[inline(always)]
    fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
        pack_value(out, &i8::from(self.is_some()), framing)?;
        match self {
            Some(value) => pack_value(out, value, framing),
            None => Ok(()),
        }
    }
}

impl<'de, D: Dialect, T: Unpack<'de, D>> Unpack<'de, D> for Option<T> {
    const LAYOUT: Layout = Layout::HEADED;

    #[inline(always)]
    fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
        match unpack_value::<i8, D, R, F>(input, framing)? {
            0 => Ok(None),
            _ => unpack_value(input, framing).map(Some),
        }
    }

    #[inline(always)]
    fn refill<R: Decoder<'de, D>, F: Framing>(
        &mut self,
        input: &mut R,
        _: &mut Run,
        framing: F,
    ) -> Result<()> {
        match (unpack_value::<i8, D, R, F>(input, framing)?, &mut *self) {
            (0, _) => *self = None,
            (_, Some(held)) => refill_value(input, held, framing)?,
            (_, None) => *self = Some(unpack_value(input, framing)?),
        }
        Ok(())
    }
}

impl<T: Viewable> Viewable for Option<T> {
    type View<'a> = Option<T::View<'a>>;
}

impl<'a, T: FromView<'a>> FromView<'a> for Option<T> {
    fn from_view(view: Self::View<'a>) -> Self {
        view.map(T::from_view)
    }
}
