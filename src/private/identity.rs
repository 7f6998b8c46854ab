//! Tells whether a skipped field has the very value that the reader fills in.

use alloc::string::String;
use alloc::vec::Vec;
use core::marker::PhantomData;

use crate::types::{AttributeScope, Pid};

/// `Eq` is not enough: it may ignore case, or the sign of a zero, and a rule may look at that. A
/// skipped field of any other type counts as lost, which only costs time.
pub trait Identity {
    /// True only if no rule can tell the two apart.
    fn is_same(&self, other: &Self) -> bool;
}

macro_rules! same_if_equal {
    ($($ty:ty),*) => {$(
        impl Identity for $ty {
            #[inline]
            fn is_same(&self, other: &Self) -> bool {
                self == other
            }
        }
    )*};
}

same_if_equal!(
    u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize
);
same_if_equal!((), bool, char, String, AttributeScope, Pid);

impl<T: ?Sized> Identity for PhantomData<T> {
    #[inline]
    fn is_same(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Identity for Option<T> {
    #[inline]
    fn is_same(&self, other: &Self) -> bool {
        self.is_none() && other.is_none()
    }
}

impl<T> Identity for Vec<T> {
    #[inline]
    fn is_same(&self, other: &Self) -> bool {
        self.is_empty() && other.is_empty()
    }
}
