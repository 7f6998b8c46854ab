//! Builds values from random bytes, so that the edge cases of the wire formats come up often.
//!
//! The fields of a record do not use `Arbitrary` itself: we cannot implement it for `Bytes`, it
//! does not count depth, and nearly all its integers are of full width.

use alloc::boxed::Box;
use alloc::vec::Vec;

use arbitrary::{Result, Unstructured};
use bytes::Bytes;

/// Lists this deep are empty, which ends recursion well within the default depth limit.
const DEEPEST: usize = 6;

/// Random bytes, and how many lists the value being drawn is inside.
pub(super) struct Dice<'u, 'a> {
    bytes: &'u mut Unstructured<'a>,
    depth: usize,
}

/// A type with random values that can all be packed.
pub(super) trait Draw: Sized {
    fn draw(dice: &mut Dice<'_, '_>) -> Result<Self>;
}

impl<'u, 'a> Dice<'u, 'a> {
    pub(super) fn new(bytes: &'u mut Unstructured<'a>) -> Self {
        Self { bytes, depth: 0 }
    }

    pub(super) fn draw<T: Draw>(&mut self) -> Result<T> {
        T::draw(self)
    }

    /// A number up to `most`. It is 0 once the bytes have run out.
    pub(super) fn up_to(&mut self, most: usize) -> Result<usize> {
        self.bytes.int_in_range(0..=most)
    }

    /// A length that is usually at most `usual`, sometimes up to `most`, and sometimes exactly
    /// `most`.
    pub(super) fn length(&mut self, usual: usize, most: usize) -> Result<usize> {
        match self.up_to(31)? {
            31 => Ok(most),
            29 | 30 => self.up_to(most),
            _ => self.up_to(usual.min(most)),
        }
    }

    pub(super) fn list<T, L: FromIterator<T>>(
        &mut self,
        mut element: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<L> {
        let len = match self.depth {
            // Long enough for the vector kernels.
            0 => self.length(4, 70)?,
            DEEPEST.. => 0,
            _ => self.up_to(3)?,
        };
        self.depth += 1;
        let list = (0..len).map(|_| element(self)).collect();
        self.depth -= 1;
        list
    }

    pub(super) fn bytes(&mut self, len: usize) -> Result<Vec<u8>> {
        let mut bytes = alloc::vec![0; len];
        self.bytes.fill_buffer(&mut bytes).map(|()| bytes)
    }

    /// At most `most` bytes with no NUL: printable ones, or any others.
    pub(super) fn c_string(&mut self, most: usize) -> Result<Vec<u8>> {
        let (first, span) = if self.up_to(3)? < 3 {
            (b' ', 95)
        } else {
            (1, 255)
        };
        let len = self.length(26, most)?;
        let mut text = self.bytes(len)?;
        text.iter_mut()
            .for_each(|byte| *byte = first + *byte % span);
        Ok(text)
    }
}

/// Implements `Draw` with the given expression, and `Arbitrary` through `Draw`.
macro_rules! drawn {
    ($($ty:ty: |$dice:pat_param| $value:expr;)*) => {$(
        impl $crate::testing::edges::Draw for $ty {
            fn draw($dice: &mut $crate::testing::edges::Dice<'_, '_>) -> arbitrary::Result<Self> {
                Ok($value)
            }
        }

        impl<'a> arbitrary::Arbitrary<'a> for $ty {
            fn arbitrary(bytes: &mut arbitrary::Unstructured<'a>) -> arbitrary::Result<Self> {
                $crate::testing::edges::Dice::new(bytes).draw()
            }
        }
    )*};
}
pub(super) use drawn;

macro_rules! newtypes {
    ($($ty:ty),* $(,)?) => {
        $crate::testing::edges::drawn! { $($ty: |dice| Self(dice.draw()?);)* }
    };
}
pub(super) use newtypes;

/// Draws each field by its type, or by the function after its `=`.
macro_rules! records {
    (@field $dice:ident) => { $dice.draw()? };
    (@field $dice:ident $by:expr) => { $by($dice)? };
    ($($ty:ty { $($field:ident $(= $by:expr)?),* $(,)? })*) => {
        $crate::testing::edges::drawn! {
            $($ty: |dice| Self { $($field: $crate::testing::edges::records!(@field dice $($by)?)),* };)*
        }
    };
}
pub(super) use records;

/// Draws one of the variants, all of which have to be listed.
macro_rules! union {
    ($ty:ty { $($fixed:ident $(($value:expr))?)?; $($variant:ident),* $(,)? }) => {
        $crate::testing::edges::drawn! {
            $ty: |dice| {
                let _all_are_listed = |value: Self| match value {
                    $(Self::$fixed { .. } => {})?
                    $(Self::$variant(_) => {})*
                };
                let variants: &[fn(&mut $crate::testing::edges::Dice<'_, '_>) -> arbitrary::Result<Self>] = &[
                    $(|_| Ok(Self::$fixed $(($value))?),)?
                    $(|dice| dice.draw().map(Self::$variant),)*
                ];
                variants[dice.up_to(variants.len() - 1)?](dice)?
            };
        }
    };
}
pub(super) use union;

macro_rules! integers {
    ($($int:ty),*) => {$(
        /// Each number of significant bits is equally likely, so that every length of varint comes
        /// up.
        impl Draw for $int {
            fn draw(dice: &mut Dice<'_, '_>) -> Result<Self> {
                let shift = dice.up_to(Self::BITS as usize - 1)?;
                Ok(match dice.up_to(7)? {
                    7 => Self::MAX >> shift,
                    6 => !(Self::MAX >> shift),
                    5 => dice.bytes.arbitrary()?,
                    _ => dice.bytes.arbitrary::<Self>()? >> shift,
                })
            }
        }
    )*};
}
integers!(i8, i16, i32, i64, u8, u16, u32, u64);

macro_rules! floats {
    ($($float:ty),*) => {$(
        impl Draw for $float {
            fn draw(dice: &mut Dice<'_, '_>) -> Result<Self> {
                let special = [-0.0, Self::INFINITY, Self::NEG_INFINITY, Self::NAN, -Self::NAN, Self::MAX];
                Ok(match dice.up_to(7)? {
                    7 => *dice.bytes.choose(&special)?,
                    5 | 6 => dice.bytes.arbitrary()?,
                    // Odd multiples of 1/128 are ties at the sixth decimal.
                    4 => dice.draw::<i32>()? as Self / 128.0,
                    _ => dice.draw::<i64>()? as Self / 1e7,
                })
            }
        }
    )*};
}
floats!(f32, f64);

impl Draw for bool {
    fn draw(dice: &mut Dice<'_, '_>) -> Result<Self> {
        dice.bytes.arbitrary()
    }
}

impl Draw for Bytes {
    fn draw(dice: &mut Dice<'_, '_>) -> Result<Self> {
        let len = dice.length(24, 300)?;
        dice.bytes(len).map(Self::from)
    }
}

impl<T: Draw> Draw for Vec<T> {
    fn draw(dice: &mut Dice<'_, '_>) -> Result<Self> {
        dice.list(Dice::draw)
    }
}

impl<T: Draw> Draw for Box<T> {
    fn draw(dice: &mut Dice<'_, '_>) -> Result<Self> {
        dice.draw().map(Self::new)
    }
}

impl<T: Draw> Draw for Option<T> {
    fn draw(dice: &mut Dice<'_, '_>) -> Result<Self> {
        dice.draw::<bool>()?.then(|| dice.draw()).transpose()
    }
}
