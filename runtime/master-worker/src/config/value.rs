//! Reads the text of a setting as a number, a time, a boolean or a path.

use std::path::PathBuf;
use std::time::Duration;

/// A type that a setting can be read as.
pub trait Setting: Sized {
    /// The value that the text spells, if any.
    fn parse(text: &str) -> Option<Self>;
}

impl Setting for String {
    fn parse(text: &str) -> Option<Self> {
        Some(text.into())
    }
}

impl Setting for PathBuf {
    fn parse(text: &str) -> Option<Self> {
        Some(text.into())
    }
}

impl Setting for bool {
    fn parse(text: &str) -> Option<Self> {
        match text.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        }
    }
}

impl Setting for i64 {
    fn parse(text: &str) -> Option<Self> {
        let (number, scale) = split_suffix(text)?;
        // A fraction needs a unit that makes it whole, as in 1.5 GiB.
        let (whole, fraction) = number
            .split_once('.')
            .filter(|_| scale > 1)
            .unwrap_or((number, ""));
        if !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let digits: i128 = format!("{whole}{fraction}").parse().ok()?;
        let scaled = digits.checked_mul(scale.into())?;
        let divisor = 10_i128.checked_pow(fraction.len().try_into().ok()?)?;
        (scaled % divisor == 0)
            .then_some(scaled / divisor)?
            .try_into()
            .ok()
    }
}

impl Setting for f64 {
    fn parse(text: &str) -> Option<Self> {
        let (number, scale) = split_suffix(text)?;
        Some(number.parse::<Self>().ok()? * Self::from(scale))
    }
}

impl Setting for Duration {
    fn parse(text: &str) -> Option<Self> {
        Self::try_from_secs_f64(f64::parse(text)?).ok()
    }
}

fn split_suffix(text: &str) -> Option<(&str, u32)> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let scale = match text[number.len()..].to_ascii_lowercase().as_str() {
        "" | "s" | "sec" => 1,
        "kb" | "kib" => 1 << 10,
        "mb" | "mib" => 1 << 20,
        "gb" | "gib" => 1 << 30,
        "min" => 60,
        "h" | "hour" => 60 * 60,
        "day" => 24 * 60 * 60,
        _ => return None,
    };
    Some((number.trim(), scale))
}
