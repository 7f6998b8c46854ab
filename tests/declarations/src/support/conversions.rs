//! Modules for `with`, neither of which loses anything, and a type for `try_from`.

use opal_dss::{Pack, Unpack};

/// A float that is refused if it is 0.
#[derive(Pack, Unpack)]
pub struct NotZero(f64);

impl From<f64> for NotZero {
    fn from(number: f64) -> Self {
        Self(number)
    }
}

impl TryFrom<NotZero> for f64 {
    type Error = &'static str;

    fn try_from(NotZero(number): NotZero) -> Result<Self, Self::Error> {
        if number == 0.0 {
            Err("zero")
        } else {
            Ok(number)
        }
    }
}

/// A number as its digits.
pub mod decimal {
    use opal_dss::{Error, Result};

    /// Never fails.
    pub fn to_wire(number: &u32) -> Result<String> {
        Ok(number.to_string())
    }

    /// Refuses what is no number.
    pub fn from_wire(digits: String) -> Result<u32> {
        digits.parse().map_err(Error::invalid)
    }
}

/// Bytes that run to the end, although the field's own type does not say so.
pub mod unframed {
    use opal_dss::{Bytes, Result, Tail};

    /// Never fails.
    pub fn to_wire(bytes: &Bytes) -> Result<Tail> {
        Ok(Tail(bytes.clone()))
    }

    /// Never fails.
    pub fn from_wire(tail: Tail) -> Result<Bytes> {
        Ok(tail.0)
    }
}
