//! Spans and points of time: seconds, then nanoseconds.

use core::time::Duration;

use super::stand_in::sent_as;
use crate::error::Result;
use crate::traits::view::own_views;
use crate::wire::int::out_of_range;

const NANOSECONDS: u32 = 1_000_000_000;

sent_as!(Duration => (u64, u32), |span| Ok((span.as_secs(), span.subsec_nanos())), |(seconds, part)| duration(seconds, part));
own_views!(Duration);

#[inline]
fn duration(seconds: u64, nanoseconds: u32) -> Result<Duration> {
    if nanoseconds >= NANOSECONDS {
        return Err(out_of_range(
            nanoseconds.into(),
            "the nanoseconds of a Duration",
        ));
    }
    Ok(Duration::new(seconds, nanoseconds))
}

#[cfg(feature = "std")]
mod system {
    use std::time::{SystemTime, UNIX_EPOCH};

    use super::*;
    use crate::wire::int::fit;

    sent_as!(SystemTime => (i64, u32), since_epoch, from_epoch);
    own_views!(SystemTime);

    /// As in C's `timespec`, the seconds are rounded down, so the nanoseconds are never negative.
    #[inline]
    fn since_epoch(time: &SystemTime) -> Result<(i64, u32)> {
        let nanoseconds = match time.duration_since(UNIX_EPOCH) {
            Ok(after) => after.as_nanos() as i128,
            Err(before) => -(before.duration().as_nanos() as i128),
        };
        let second = NANOSECONDS.into();
        Ok((
            fit(nanoseconds.div_euclid(second))?,
            nanoseconds.rem_euclid(second) as u32,
        ))
    }

    #[inline]
    fn from_epoch((seconds, nanoseconds): (i64, u32)) -> Result<SystemTime> {
        let (whole, part) = (
            Duration::from_secs(seconds.unsigned_abs()),
            duration(0, nanoseconds)?,
        );
        let time = match seconds {
            0.. => UNIX_EPOCH.checked_add(whole),
            _ => UNIX_EPOCH.checked_sub(whole),
        };
        time.and_then(|time| time.checked_add(part))
            .ok_or_else(|| out_of_range(seconds.into(), "SystemTime"))
    }
}
