//! `Build` and `Describe` for types of the standard library. A `u16` stands for each value.

use std::ffi::{CStr, CString};
use std::net::{IpAddr, SocketAddr, SocketAddrV6};
use std::num::{NonZero, Wrapping};
use std::ops::{Bound, RangeInclusive};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::{Build, Describe, Value};

/// `$code` only has to recover the number. A value that differs from the one built from that number
/// is described as absent, so no part of it can be lost unnoticed.
macro_rules! coded {
    ($($ty:ty: |$n:ident| $make:expr, |$it:ident| $code:expr;)*) => {$(
        impl Build for $ty {
            fn build(value: &Value) -> Self {
                let $n = u16::build(value);
                $make
            }
        }

        impl Describe for $ty {
            fn describe(&self) -> Value {
                let $it = self;
                let code = u16::describe(&$code);
                if Self::build(&code) == *self { code } else { Value::Absent }
            }
        }
    )*};
}
pub(super) use coded;

const STEP: Duration = Duration::from_millis(1250);

fn long_ago() -> SystemTime {
    UNIX_EPOCH - STEP * 30_000
}

fn address(n: u16) -> IpAddr {
    match n.to_be_bytes() {
        [high, low] if low % 2 == 0 => [10, 1, high, low].into(),
        _ => [0xfe80, 0, 0, 0, 0, 0, 1, n].into(),
    }
}

coded! {
    char: |n| char::from_u32(0x1_0000 + u32::from(n)).unwrap(), |it| *it as u16;
    NonZero<usize>: |n| Self::MIN.saturating_add(n.into()), |it| (it.get() - 1) as u16;
    Wrapping<u16>: |n| Self(n), |it| it.0;
    IpAddr: |n| address(n), |it| match it {
        Self::V4(it) => it.to_bits() as u16,
        Self::V6(it) => it.to_bits() as u16,
    };
    SocketAddr: |n| match address(n) {
        IpAddr::V6(ip) => SocketAddrV6::new(ip, n, 7, 9).into(),
        ip => Self::new(ip, n),
    }, |it| it.port();
    SystemTime: |n| long_ago() + STEP * n.into(),
        |it| it.duration_since(long_ago()).unwrap_or_default().div_duration_f64(STEP).round() as u16;
    CString: |n| Self::new(n.to_string()).unwrap(), |it| it.to_string_lossy().parse().unwrap_or_default();
    RangeInclusive<u8>: |n| (n >> 8) as u8..=n as u8, |it| u16::from_be_bytes([*it.start(), *it.end()]);
    Bound<u16>: |n| match n {
        0..9000 => Self::Excluded(n),
        u16::MAX => Self::Unbounded,
        _ => Self::Included(n),
    }, |it| match *it {
        Self::Included(n) | Self::Excluded(n) => n,
        Self::Unbounded => u16::MAX,
    };
    Result<u16, u8>: |n| if n % 2 == 0 || n > 255 { Ok(n) } else { Err(n as u8) }, |it| it.unwrap_or_else(u16::from);
}

impl Describe for &CStr {
    fn describe(&self) -> Value {
        CString::from(*self).describe()
    }
}
