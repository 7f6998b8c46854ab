//! Floats, spelled so that `dss encode` gives them the same bits.

use std::fmt::{self, Display, Formatter};

use opal_dss::Pack;
use serde::ser::{Serialize, Serializer};

use super::HEX_KEY;

#[derive(Clone, Copy, Debug)]
pub enum Float {
    Single(f32),
    Double(f64),
}

impl Float {
    /// The bits in hex, for a NaN with a payload. No text packs to those.
    fn odd_nan(self) -> Option<String> {
        match self {
            Self::Single(nan) if nan.is_nan() && nan.abs().to_bits() != f32::NAN.to_bits() => {
                Some(format!("{:08x}", nan.to_bits()))
            }
            Self::Double(nan) if nan.is_nan() && nan.abs().to_bits() != f64::NAN.to_bits() => {
                Some(format!("{:016x}", nan.to_bits()))
            }
            _ => None,
        }
    }

    /// The number for JSON, in which a single-precision 0.1 is not 0.10000000149011612.
    fn number(self) -> f64 {
        match self {
            Self::Double(double) => double,
            // `dss encode` reads a double and rounds that, which for a few texts gives another `f32`.
            Self::Single(single) => (wire_text(single).parse::<f64>().ok())
                .filter(|&short| short as f32 == single)
                .unwrap_or(single.into()),
        }
    }
}

/// The text that a float is sent as, unless it is exact.
fn wire_text(number: impl Pack) -> String {
    let text = opal_dss::to_vec(&number).and_then(|bytes| opal_dss::from_slice(&bytes));
    text.expect("a float is packed as a string")
}

impl Display for Float {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match (self.odd_nan(), *self) {
            (Some(bits), _) => write!(f, "nan (0x{bits})"),
            (None, Self::Single(single)) => f.write_str(&wire_text(single)),
            (None, Self::Double(double)) => f.write_str(&wire_text(double)),
        }
    }
}

impl Serialize for Float {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        match (self.odd_nan(), self.number()) {
            (Some(bits), _) => json.collect_map([(HEX_KEY, bits)]),
            (None, number) if number.is_finite() => json.serialize_f64(number),
            (None, _) => json.collect_str(self),
        }
    }
}
