//! Floats that travel as their bits.

use std::fmt::{self, Display, Formatter};

use opal_dss::dynamic::{Node, Value};
use serde::ser::{Serialize, Serializer};

use super::HEX_KEY;

#[derive(Clone, Debug, PartialEq)]
pub struct ExactFloat {
    /// The number with the fewest digits that packs to the same bits.
    value: f64,
    /// For a NaN with a sign or a payload, its bits in hex, since no number packs to them.
    odd_nan: Option<String>,
}

impl ExactFloat {
    pub(super) fn of(node: &Node) -> Option<Self> {
        let (value, &Value::Int(bits)) = (node.exact_float()?, &node.value) else {
            return None;
        };
        let (digits, usual_nan, shortest) =
            if bits >> 32 != 0 || i128::from(value.to_bits()) == bits {
                (16, f64::NAN.to_bits(), None)
            } else {
                (
                    8,
                    f32::NAN.to_bits().into(),
                    (value as f32).to_string().parse::<f64>().ok(),
                )
            };
        Some(Self {
            value: shortest
                .filter(|&short| f64::from(short as f32) == value)
                .unwrap_or(value),
            odd_nan: (value.is_nan() && bits != usual_nan.into())
                .then(|| format!("{bits:0digits$x}")),
        })
    }
}

impl Display for ExactFloat {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.odd_nan {
            Some(bits) => write!(f, "nan (0x{bits})"),
            None if self.value.is_nan() => f.write_str("nan"),
            None => write!(f, "{:?}", self.value),
        }
    }
}

impl Serialize for ExactFloat {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        match &self.odd_nan {
            Some(bits) => json.collect_map([(HEX_KEY, bits)]),
            None if self.value.is_finite() => json.serialize_f64(self.value),
            None => json.collect_str(self),
        }
    }
}
