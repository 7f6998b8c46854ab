//! Deadlines.

use std::time::{Duration, Instant};

/// The shortest time between two sweeps, each of which looks at every deadline.
const RESOLUTION: Duration = Duration::from_millis(50);

/// When something times out. The default is never.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Deadline(Option<Instant>);

/// Keeps the time and only the earliest deadline, so an unneeded deadline does not have to be cancelled.
#[derive(Debug)]
pub(super) struct Clock {
    now: Instant,
    pub alarm: Option<Instant>,
}

impl Clock {
    pub(super) fn new(now: Instant) -> Self {
        Self { now, alarm: None }
    }

    /// Sets the time, and returns whether a sweep is due. The sweep has to call
    /// [`has_passed`](Self::has_passed) on every deadline, which sets the alarm again.
    pub(super) fn advance(&mut self, now: Instant) -> bool {
        self.now = self.now.max(now);
        self.alarm.take_if(|alarm| *alarm <= now).is_some()
    }

    pub(super) fn after(&mut self, time: Option<Duration>) -> Deadline {
        let deadline = time.and_then(|time| self.now.checked_add(time));
        deadline.inspect(|&deadline| self.set_alarm(deadline));
        Deadline(deadline)
    }

    pub(super) fn has_passed(&mut self, Deadline(deadline): Deadline) -> bool {
        match deadline {
            Some(deadline) if deadline <= self.now => return true,
            Some(deadline) => self.set_alarm(deadline),
            None => {}
        }
        false
    }

    fn set_alarm(&mut self, deadline: Instant) {
        let due = deadline.max(self.now + RESOLUTION);
        self.alarm = Some(self.alarm.map_or(due, |alarm| alarm.min(due)));
    }
}
