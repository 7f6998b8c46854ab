//! A condition or a count from a schema file, with its names and types resolved.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use crate::wire::int::Width;

/// An expression of earlier fields. A truth is 0 or 1.
#[derive(Clone, PartialEq)]
pub(crate) enum Term {
    Int(i128),
    Float(f64),
    Text(String),
    Operand(Operand),
    Not(Box<Term>),
    /// It has no value if the result is not of this type.
    Binary(Operator, Box<[Term; 2]>, IntType),
    /// The low bits of a number, as this type.
    Wrapped(Box<Term>, IntType),
    /// This bit, unless the number is 0.
    Bit(Box<Term>, i128),
}

#[derive(Clone)]
pub(crate) struct Operand {
    /// The index of a field in the same record.
    pub(crate) field: usize,
    /// The way from there into structs and tuples, by index and by name.
    pub(crate) members: Vec<(usize, String)>,
    pub(crate) reading: Reading,
}

/// Names do not count, since they may change between versions.
impl PartialEq for Operand {
    fn eq(&self, other: &Self) -> bool {
        let way = |operand: &Self| Vec::from_iter(operand.members.iter().map(|(index, _)| *index));
        (self.field, way(self), self.reading) == (other.field, way(other), other.reading)
    }
}

/// What is asked of an operand.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reading {
    Number,
    Single,
    Double,
    Text,
    Len,
    /// Whether an option or a string is not null.
    IsNotNull,
    /// Whether the field's own condition held.
    IsSent,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Scalar<'a> {
    Int(i128),
    Float(f64),
    Text(&'a [u8]),
}

macro_rules! operators {
    ($($name:ident $symbol:literal $precedence:literal),*) => {
        #[derive(Clone, Copy, PartialEq)]
        pub(crate) enum Operator {
            $($name),*
        }

        impl Operator {
            /// The operator with this symbol, and how tightly it binds in Rust.
            pub(crate) fn parse(symbol: &str) -> Option<(Self, u8)> {
                match symbol {
                    $($symbol => Some((Self::$name, $precedence)),)*
                    _ => None,
                }
            }

            pub(crate) fn symbol(self) -> &'static str {
                match self {
                    $(Self::$name => $symbol),*
                }
            }
        }
    };
}

operators!(
    Or "||" 1, And "&&" 2, Equal "==" 3, Unequal "!=" 3, Less "<" 3, AtMost "<=" 3, Greater ">" 3, AtLeast ">=" 3,
    BitOr "|" 4, BitXor "^" 5, BitAnd "&" 6, Left "<<" 7, Right ">>" 7, Add "+" 8, Subtract "-" 8,
    Multiply "*" 9, Divide "/" 9, Remainder "%" 9
);

/// The range of one of Rust's integers, or of `bool`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct IntType {
    pub(crate) bits: u32,
    pub(crate) is_signed: bool,
}

impl IntType {
    pub(crate) const BOOL: Self = Self {
        bits: 1,
        is_signed: false,
    };
    pub(crate) const USIZE: Self = Self::of(Width::U64);
    /// The type that counts are computed in.
    pub(crate) const WIDE: Self = Self {
        bits: 128,
        is_signed: true,
    };

    pub(crate) const fn of(width: Width) -> Self {
        Self {
            bits: 8 * width.bytes() as u32,
            is_signed: width.signed(),
        }
    }

    /// The type that Rust calls `name`, if it has at most 64 bits.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let bits = match name.strip_prefix(['u', 'i']) {
            None if name == "bool" => 1,
            Some("size") => 64,
            Some(bits @ ("8" | "16" | "32" | "64")) => bits.parse().ok()?,
            _ => return None,
        };
        Some(Self {
            bits,
            is_signed: name.starts_with('i'),
        })
    }

    pub(crate) fn min(self) -> i128 {
        if self.is_signed { !self.max() } else { 0 }
    }

    pub(crate) fn max(self) -> i128 {
        i128::MAX >> (127 + u32::from(self.is_signed) - self.bits)
    }

    pub(crate) fn holds(self, number: i128) -> bool {
        (self.min()..=self.max()).contains(&number)
    }

    pub(crate) fn wrap(self, number: i128) -> i128 {
        let spare = 128 - self.bits;
        if self.is_signed {
            number << spare >> spare
        } else {
            number & self.max()
        }
    }
}

type Operands<'r, 'a> = &'r dyn Fn(&Operand) -> Option<Scalar<'a>>;

impl Term {
    pub(crate) fn binary(operator: Operator, left: Self, right: Self, result: IntType) -> Self {
        Self::Binary(operator, Box::new([left, right]), result)
    }

    /// Returns `None` if it overflows, or divides by zero.
    pub(crate) fn number<'a: 't, 't>(&'t self, read: Operands<'_, 'a>) -> Option<i128> {
        match self.value(read)? {
            Scalar::Int(number) => Some(number),
            _ => None,
        }
    }

    fn value<'a: 't, 't>(&'t self, read: Operands<'_, 'a>) -> Option<Scalar<'t>> {
        Some(Scalar::Int(match self {
            Self::Float(number) => return Some(Scalar::Float(*number)),
            Self::Text(text) => return Some(Scalar::Text(text.as_bytes())),
            Self::Operand(operand) => return read(operand),
            Self::Int(number) => *number,
            Self::Not(inner) => (inner.number(read)? == 0).into(),
            Self::Wrapped(inner, ty) => ty.wrap(inner.number(read)?),
            Self::Bit(inner, bit) => i128::from(inner.number(read)? != 0) * bit,
            Self::Binary(operator, sides, ty) => {
                let [left, right] = &**sides;
                let result = operator.apply(left.value(read)?, || right.value(read))?;
                ty.holds(result).then_some(result)?
            }
        }))
    }
}

impl Operator {
    fn apply<'a>(
        self,
        left: Scalar<'a>,
        right: impl FnOnce() -> Option<Scalar<'a>>,
    ) -> Option<i128> {
        let right = match (self, left) {
            (Self::Or, Scalar::Int(1)) | (Self::And, Scalar::Int(0)) => left,
            _ => right()?,
        };
        match (self, left, right) {
            (Self::Equal, ..) => Some((left == right).into()),
            (Self::Unequal, ..) => Some((left != right).into()),
            (Self::Less, ..) => Some((left < right).into()),
            (Self::AtMost, ..) => Some((left <= right).into()),
            (Self::Greater, ..) => Some((left > right).into()),
            (Self::AtLeast, ..) => Some((left >= right).into()),
            (_, Scalar::Int(left), Scalar::Int(right)) => self.calculate(left, right),
            _ => None,
        }
    }

    pub(crate) fn calculate(self, left: i128, right: i128) -> Option<i128> {
        let shift = u32::try_from(right).ok().filter(|bits| *bits < 64);
        match self {
            Self::Or | Self::BitOr => Some(left | right),
            Self::And | Self::BitAnd => Some(left & right),
            Self::BitXor => Some(left ^ right),
            Self::Left => left.checked_mul(1 << shift?),
            Self::Right => Some(left >> shift?),
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide => left.checked_div(right),
            Self::Remainder => left.checked_rem(right),
            _ => None,
        }
    }
}
