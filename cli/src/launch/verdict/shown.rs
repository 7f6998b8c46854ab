//! Causes that a frame, or the closing of a connection, shows outright.

use opal_dss::opal::ProcState;
use opal_dss::{Mode, Text};

use super::finding::{Cause, Finding, node, who};
use super::{Case, MAX_FINDINGS};
use crate::launch::course::{Daemon, End, Failure};
use crate::launch::ending::Ending;
use crate::net::Generation;
use crate::text::{Count, Escaped, clipped};

impl Case<'_> {
    /// The earliest cause, and others of its kind that cannot have followed from it.
    pub(super) fn shown_causes(self) -> Vec<Finding> {
        let mut findings = Vec::from_iter(self.refused_host_name());
        findings.extend(self.failed_rank());
        for rule in [
            Self::unanswered_handshake,
            Self::other_mode,
            Self::failed_daemon,
            Self::lost_daemon,
        ] {
            let daemons = self.run.daemons.iter().skip(1);
            findings.extend(daemons.filter_map(|(&number, daemon)| rule(self, number, daemon)));
        }
        findings.retain(|finding| finding.time <= self.horizon());
        // Daemons that outlive their jobs can be stopped through any one of them. So losing a
        // daemon after the last rank has ended is no failure.
        if let Some(done) = self.run.work.done() {
            findings.retain(|finding| finding.cause != Cause::DaemonLost || finding.time < done);
        }
        findings.sort_by_key(|finding| finding.time);
        match findings.first().map(|root| root.cause) {
            Some(
                root @ (Cause::VersionMismatch
                | Cause::HandshakeUnanswered
                | Cause::ModeMismatch
                | Cause::DaemonFailed),
            ) => findings.retain(|finding| finding.cause == root),
            _ => findings.truncate(1),
        }
        findings.truncate(MAX_FINDINGS);
        let findings = findings.into_iter();
        findings
            .map(|finding| finding.shown_by(self.end()))
            .collect()
    }

    fn unanswered_handshake(self, number: u32, daemon: &Daemon) -> Option<Finding> {
        let hello = daemon.hello.as_ref().filter(|hello| !hello.is_answered)?;
        // The answer may have been lost, or may still have been to come.
        if self.course.is_damaged || daemon.exited.is_none() && self.end().is_none() {
            return None;
        }
        let (own, peer) = (daemon.version.as_ref()?, who(self.run, hello.peer));
        let (cause, contrast) = match &self.run.daemons.get(&hello.peer)?.version {
            Some(expected) if expected == own => return None,
            Some(expected) => (
                Cause::VersionMismatch,
                format!("{peer} is of {}, and never answered it", shown(expected)),
            ),
            None if !self.is_complete() => return None,
            None => (
                Cause::HandshakeUnanswered,
                format!(
                    "{peer} never answered it. Either its own version differs, or it had stopped"
                ),
            ),
        };
        let text = format!(
            "The handshake of {} is of version {}; {contrast}.",
            who(self.run, number),
            shown(own)
        );
        let advice = format!(
            "which {} ssh finds on {} ({}). Every node needs mpirun's release; --prefix chooses it.",
            self.daemon_program(),
            node(self.run, number),
            hello.hop.from.ip()
        );
        Some(Finding::new(cause, number, &hello.sighting, text).check(advice))
    }

    fn other_mode(self, number: u32, daemon: &Daemon) -> Option<Finding> {
        let (own, sighting) = daemon.mode.as_ref()?;
        let (expected, _) = self.run.daemons[&0]
            .mode
            .as_ref()
            .filter(|(mode, _)| mode != own)?;
        let text = format!(
            "The buffers of {} are {own} and those of mpirun {expected}, so neither can read the other.",
            who(self.run, number)
        );
        let debug_build = if *own == Mode::Described { number } else { 0 };
        let setting = match self.run.mpirun.generation() {
            Generation::Orte => "dss_buffer_type",
            Generation::Prrte => "bfrops_base_default_type",
        };
        let advice = format!(
            "whether {} has a debug build, and whether the MCA parameter {setting} is the same on all nodes.",
            node(self.run, debug_build)
        );
        Some(Finding::new(Cause::ModeMismatch, number, sighting, text).check(advice))
    }

    fn failed_daemon(self, number: u32, daemon: &Daemon) -> Option<Finding> {
        let (ending, report) = daemon
            .reported
            .as_ref()
            .filter(|_| !daemon.has_shown_itself())?;
        let (host, program) = (node(self.run, number), self.daemon_program());
        let how = ending.map_or(String::new(), |ending| format!(": {ending}"));
        let advice = match ending {
            Some(Ending::Exit(126 | 127)) => format!(
                "that {program} and its libraries are on the paths of a non-interactive shell on \
                 {host}, or give mpirun --prefix."
            ),
            Some(Ending::Exit(255)) => format!(
                "that ssh reaches {host} with no prompt, from the other nodes as well as from mpirun's."
            ),
            _ => format!(
                "what {program} prints on {host}: run mpirun with --leave-session-attached."
            ),
        };
        let text = match (self.is_complete(), who(self.run, number)) {
            (true, who) => format!("The start of {who} failed{how}."),
            (false, who) => format!("At its start or later, {who} failed{how}."),
        };
        Some(Finding::new(Cause::DaemonFailed, number, report, text).check(advice))
    }

    fn lost_daemon(self, number: u32, daemon: &Daemon) -> Option<Finding> {
        let report = daemon.reported.as_ref().map(|(_, report)| report);
        let signs = daemon.left.iter().chain(report);
        let first = signs.clone().min_by_key(|sign| sign.time)?;
        if !daemon.has_shown_itself() || first.time > self.horizon() {
            return None;
        }
        // The order to exit may be among the frames that the capture lacks.
        if report.is_none() && !self.is_complete() && !matches!(self.run.end, Some((End::Halt, _)))
        {
            return None;
        }
        let stage = match (daemon.launched, &daemon.callback) {
            _ if !self.is_complete() => "",
            (Some(_), _) => " after it had started its ranks, and",
            (_, Some(_)) => " after it had called back, and",
            _ => " before it had called back, and",
        };
        let ending = daemon.reported.as_ref().and_then(|(ending, _)| *ending);
        let how = ending.map_or(String::new(), |ending| format!(" It ended with {ending}."));
        let text = format!(
            "The launch lost {}{stage} before any order to exit.{how}",
            who(self.run, number)
        );
        let advice = format!(
            "the logs of {} for a crash, a reboot or the OOM killer, and its network.",
            node(self.run, number)
        );
        Some(
            Finding::new(Cause::DaemonLost, number, first, text)
                .shown_by(signs)
                .check(advice),
        )
    }

    fn failed_rank(self) -> Option<Finding> {
        let work = &self.run.work;
        let stop = self
            .run
            .kill
            .as_ref()
            .map_or(self.horizon(), |kill| kill.time.min(self.horizon()));
        let mut failures = work
            .failures
            .iter()
            .filter(|failure| failure.sighting.time <= stop && !work.can_spare(&failure.rank));
        let Failure {
            rank,
            daemon,
            state,
            exit_code,
            sighting,
        } = failures.next()?;
        let host = node(self.run, *daemon);
        let mut advice =
            "what the rank wrote: `dss capture --full --tag iof_hnp` shows it.".to_owned();
        let what = match *state {
            ProcState::FAILED_TO_START | ProcState::FAILED_TO_LAUNCH => {
                advice = format!(
                    "that the program and the working directory exist on {host}, and that it may be run."
                );
                "could not be started".into()
            }
            ProcState::ABORTED_BY_SIG => {
                format!("died of {}", Ending::Signal(exit_code.saturating_sub(128)))
            }
            ProcState::CALLED_ABORT => format!("aborted the job with the code {exit_code}"),
            ProcState::TERM_WO_SYNC => "exited without calling MPI_Finalize".into(),
            ProcState::TERM_NON_ZERO | ProcState::TERMINATED => {
                format!("ended with exit {exit_code}")
            }
            other => format!("ended as {other}"),
        };
        let program = work
            .program_of(rank)
            .map(|path| format!(" of {}", shown(path)));
        let mut text = format!(
            "Rank {}{} {what}, under {}.",
            rank.number(),
            program.unwrap_or_default(),
            who(self.run, *daemon)
        );
        if let more @ 1.. = failures.count() {
            text += &format!(" {} failed after it.", Count(more, "more rank"));
        }
        Some(Finding::new(Cause::ProcFailed, *daemon, sighting, text).check(advice))
    }

    fn refused_host_name(self) -> Option<Finding> {
        let (_, sighting) = self
            .run
            .node_regex
            .as_ref()
            .filter(|(regex, _)| regex.as_bytes().is_empty())?;
        let text = "mpirun sent its daemons an empty list of nodes, as it does when it refuses a host's name.";
        let advice = "the host names for characters other than letters, digits, - and ., such as _. \
                      Rename the hosts, or give mpirun --mca regx naive.";
        Some(Finding::new(Cause::BadHostName, None, sighting, text.into()).check(advice))
    }

    /// Finds a host name that the node regex has garbled, by cutting a number in it to 32 bits.
    pub(super) fn garbled_host_name(self) -> Option<Finding> {
        let (_, regex) = self.run.node_regex.as_ref()?;
        let has_wide_number = |host: &Text| {
            let mut numbers = host
                .to_str()
                .unwrap_or_default()
                .split(|c: char| !c.is_ascii_digit());
            numbers.any(|digits| !digits.is_empty() && digits.parse::<i32>().is_err())
        };
        let (number, placed, callback) = self.run.daemons.iter().find_map(|(number, daemon)| {
            let (own, placed) = (daemon.host.as_ref()?, self.run.placed.get(number)?);
            let is_garbled = has_wide_number(own)
                && !own.as_bytes().starts_with(placed.as_bytes())
                && own.as_bytes().first() == placed.as_bytes().first();
            is_garbled.then_some((*number, placed, daemon.callback.as_ref()?))
        })?;
        let text = format!(
            "mpirun's list of nodes has {} for {}, since it cuts the numbers in a name to 32 bits.",
            shown(placed),
            who(self.run, number)
        );
        let advice = "whether the hosts can have shorter numbers, or give mpirun --mca regx naive. \
                      A daemon cannot start another under a wrong name.";
        Some(
            Finding::new(Cause::BadHostName, number, regex, text)
                .shown_by([callback])
                .check(advice),
        )
    }

    pub(super) fn daemon_program(self) -> &'static str {
        match self.run.mpirun.generation() {
            Generation::Orte => "orted",
            Generation::Prrte => "prted",
        }
    }
}

fn shown(text: &Text) -> String {
    clipped(Escaped(text.as_bytes()))
}
