//! Floats that are sent as their bits.

use core::fmt;
use core::ops::{Deref, DerefMut};

use crate::error::Result;
use crate::traits::pack::{Encoder, Pack, schema};
use crate::traits::unpack::{Decoder, Unpack};
use crate::traits::view::own_views;
use crate::wire::coding::Dialect;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;

/// An `f32` or `f64` that is sent as its IEEE 754 bits, in a `uint32` or `uint64`.
///
/// That is faster and smaller than the decimal text of a bare float, and keeps the payload of a NaN.
/// It has the bytes of a float under [`#[dss(exact)]`](crate::manual::derive#floats), and works where
/// there is no field to put that on.
///
/// ```
/// use opal_dss::{Exact, from_slice, to_vec};
///
/// let bytes = to_vec(&Exact(1.5f32))?;
/// assert_eq!(bytes, [0, 0, 0, 1, 0x3f, 0xc0, 0, 0]);
/// assert_eq!(from_slice(&bytes), Ok(Exact(1.5f32)));
/// # Ok::<(), opal_dss::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(transparent)
)]
pub struct Exact<T>(pub T);

macro_rules! exact {
    ($($float:ty => $bits:ty),*) => {$(
        impl<D: Dialect> Pack<D> for Exact<$float> {
            const LAYOUT: Layout = <$bits as Pack<D>>::LAYOUT;
            schema!(Schema::new(&<Self as Pack<D>>::LAYOUT, Shape::FloatBits(<$bits as crate::impls::integers::Number<D>>::NUMERAL)));

            #[inline(always)]
            fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
                self.0.to_bits().pack_into(out, framing)
            }
        }

        impl<'de, D: Dialect> Unpack<'de, D> for Exact<$float> {
            const LAYOUT: Layout = <$bits as Unpack<'de, D>>::LAYOUT;

            #[inline(always)]
            fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
                <$bits>::unpack_from(input, framing).map(|bits| Self(<$float>::from_bits(bits)))
            }
        }

        own_views!(Exact<$float>);
    )*};
}
exact!(f32 => u32, f64 => u64);

impl<T> From<T> for Exact<T> {
    fn from(float: T) -> Self {
        Self(float)
    }
}

impl<T> Deref for Exact<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Exact<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T: fmt::Display> fmt::Display for Exact<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
