//! Types that hold no generated type, and their values.

use std::fmt;

use fastrand::Rng;

use super::Choose;
use super::value::Value;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Integer {
    pub(crate) name: &'static str,
    pub(crate) min: i128,
    pub(crate) max: i128,
}

macro_rules! integer {
    ($ty:ty) => {
        integer!($ty, like $ty)
    };
    ($ty:ty, like $range:ty) => {
        Integer {
            name: stringify!($ty),
            min: <$range>::MIN as i128,
            max: <$range>::MAX as i128,
        }
    };
}

impl Integer {
    /// The signed and the unsigned type of each width are next to each other.
    pub(crate) const FIXED: &[Self] = &[
        integer!(u8),
        integer!(i8),
        integer!(u16),
        integer!(i16),
        integer!(u32),
        integer!(i32),
        integer!(u64),
        integer!(i64),
    ];
    pub(crate) const U8: Self = integer!(u8);
    pub(crate) const U32: Self = integer!(u32);
    pub(crate) const I128: Self = integer!(i128);
    pub(crate) const USIZE: Self = integer!(usize, like u32);
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Leaf {
    Int(Integer),
    Bool,
    F32,
    F64,
    String,
    Text,
    Bytes,
    Tail,
    /// `opal::Attributes`, as a list of a key and whether it is local.
    Attributes,
    /// A byte that notes each time that it is packed or unpacked.
    Counted,
    /// A type of the standard library, or one for serde. Its values are `u16`s, which
    /// `support::standard` converts.
    Standard(&'static str),
}

/// An expression for a rule, and what it comes to.
#[derive(Clone)]
pub(crate) struct Constant {
    pub(crate) source: String,
    pub(crate) value: Value,
}

impl Leaf {
    /// A random leaf that needs no rule, in either dialect.
    pub(crate) fn any(rng: &mut Rng) -> Self {
        match rng.below(100) {
            0..15 => Self::Int(Integer::U8),
            15..25 => Self::Counted,
            25..46 => Self::Int(rng.pick(Integer::FIXED)),
            46..48 => Self::Int(Integer::I128),
            48..53 => Self::Bool,
            53..60 => Self::F32,
            60..74 => Self::F64,
            74..82 => Self::String,
            82..88 => Self::Text,
            88..93 => Self::Bytes,
            _ => Self::Tail,
        }
    }

    /// A random type of the standard library.
    pub(crate) fn standard(rng: &mut Rng) -> Self {
        const TYPES: &[&str] = &[
            "char",
            "NonZero<usize>",
            "Wrapping<u16>",
            "IpAddr",
            "SocketAddr",
            "SystemTime",
            "CString",
            "RangeInclusive<u8>",
            "Bound<u16>",
            "std::result::Result<u16, u8>",
        ];
        match rng.percent(20) {
            true => Self::Int(Integer::USIZE),
            false => Self::Standard(rng.pick(TYPES)),
        }
    }

    /// A random type of `support::serde_types`.
    pub(crate) fn for_serde(rng: &mut Rng) -> Self {
        Self::Standard(rng.pick(&[
            "Ordinary",
            "Ordinary",
            "SkipsVariant",
            "SkipsOneWay",
            "SkipsIf",
        ]))
    }

    pub(crate) fn has_view(self) -> bool {
        self != Self::Tail
    }

    pub(crate) fn can_be_key(self) -> bool {
        !matches!(
            self,
            Self::F32 | Self::F64 | Self::Tail | Self::Attributes | Self::Standard(_)
        )
    }

    pub(crate) fn default_value(self) -> Option<Value> {
        Some(match self {
            Self::Standard(_) | Self::Counted => return None,
            Self::Int(_) | Self::Bool => Value::Int(0),
            Self::F32 | Self::F64 => Value::float(0.0),
            Self::String | Self::Bytes | Self::Tail => Value::Bytes(Vec::new()),
            Self::Text => Value::Absent,
            Self::Attributes => Value::List(Vec::new()),
        })
    }

    /// A value other than the default, for `default = ..`.
    pub(crate) fn constant(self) -> Option<Constant> {
        let (source, value) = match self {
            Self::Int(_) => ("2", Value::Int(2)),
            Self::Bool => ("true", Value::Int(1)),
            Self::F32 | Self::F64 => ("1.5", Value::float(1.5)),
            Self::String => ("String::from(\"new\")", Value::Bytes(b"new".into())),
            _ => return None,
        };
        let source = source.into();
        Some(Constant { source, value })
    }

    /// Expressions for `none = ..`, besides the default.
    pub(crate) fn reserved_values(self) -> &'static [&'static str] {
        match self {
            Self::Int(_) => &["0", "1", "!0"],
            Self::F32 => &["0.0", "-1.0", "f32::INFINITY"],
            Self::F64 => &["0.0", "-0.0", "1.5", "f64::NAN", "f64::MIN_POSITIVE"],
            _ => &[],
        }
    }

    /// A random value. Most come from a small set, so that keys collide and reserved values turn
    /// up.
    pub(crate) fn draw(self, rng: &mut Rng) -> Value {
        match self {
            Self::Int(Integer { min, max, .. }) => Value::Int(match rng.below(10) {
                0 => rng.pick(&[min, max]),
                1 => rng.i128(min..=max),
                2 => rng.pick(&[-1, 16, 17, 127, 128, 256]).clamp(min, max),
                _ => rng.i128(0..4),
            }),
            Self::Standard(_) => Value::Int(rng.u16(..).into()),
            Self::Counted => Value::Int(rng.i128(0..4)),
            Self::Bool => Value::Int(rng.bool().into()),
            Self::F32 => Value::float(match draw_float(rng) {
                // A cast need not keep the sign of a NaN.
                nan if nan.is_nan() => nan,
                number => (number as f32).into(),
            }),
            Self::F64 => Value::float(draw_float(rng)),
            Self::String if rng.percent(2) => Value::Bytes(b"a\0b".into()),
            Self::String => Value::Bytes(rng.pick(&["", "a", "é", "node001"]).into()),
            Self::Text if rng.percent(25) => Value::Absent,
            Self::Text => Value::Bytes(rng.pick(&[&b""[..], b"a", b"\xff\xfe"]).into()),
            Self::Bytes | Self::Tail => {
                Value::Bytes((0..rng.below(4)).map(|_| rng.u8(..3)).collect())
            }
            Self::Attributes => Value::List(
                (0..rng.below(4))
                    .map(|_| [rng.i128(1..5), rng.bool().into()].map(Value::Int))
                    .map(|fields| Value::Record(0, fields.into()))
                    .collect(),
            ),
        }
    }
}

fn draw_float(rng: &mut Rng) -> f64 {
    match rng.below(10) {
        0..3 => rng.pick(&[1e-9, -1e-9, 2e-9, f64::MIN_POSITIVE, 1.5 + 1e-7]),
        3 => rng.pick(&[f64::NAN, -f64::NAN, f64::INFINITY, f64::MIN, -0.0]),
        4 => (rng.f64() - 0.5) * 1e3,
        _ => rng.pick(&[0.0, 1.5, -1.0, 0.25]),
    }
}

impl fmt::Display for Leaf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Int(integer) => integer.name,
            Self::Counted => "Counted",
            Self::Bool => "bool",
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::String => "String",
            Self::Text => "Text",
            Self::Bytes => "Bytes",
            Self::Tail => "Tail",
            Self::Attributes => "Attributes",
            Self::Standard(name) => name,
        })
    }
}
