//! What a frame says, in a few words, and the phrases that both generations use for that.

use std::fmt::Display;

use opal_dss::Text;
use opal_dss::opal::{ExitCode, IofTag, ProcState};
use opal_rml::frame::Handshake;

use super::ending::Ending;
use super::event::Body;
use crate::text::{Escaped, Quoted, clipped};

const MAX_ITEMS: usize = 4;
const MAX_TEXT_LEN: usize = 60;

pub(super) fn of(body: &Body) -> String {
    match body {
        Body::Empty => String::new(),
        Body::Handshake(Handshake::Hello { version }) => format!("version {}", Escaped(version)),
        Body::Handshake(_) => "declined".into(),
        Body::Message(message) => clipped(message.gist()),
        Body::Bad(fault) => format!("error: {}", Escaped(&fault.brief)),
    }
}

pub(super) fn output(flags: IofTag, source: Option<impl Display>, data: &[u8]) -> String {
    match source {
        Some(source) => format!("{flags} of {source} {}", excerpt(data)),
        None => flags.to_string(),
    }
}

pub(super) fn input(target: impl Display, data: &[u8]) -> String {
    match data {
        [] => format!("end of STDIN for {target}"),
        _ => format!("STDIN for {target} {}", excerpt(data)),
    }
}

pub(super) fn xcast(tag: impl Display, compressed: bool, inner: &str) -> String {
    format!("{tag}{}: {inner}", if compressed { " (zlib)" } else { "" })
}

pub(super) fn daemon(number: impl Display, host: &[u8]) -> String {
    format!("daemon {number} on {}", clipped(Escaped(host)))
}

/// Says only "failed", since a parent sends the same message whether its child never started, or
/// ran and then died.
pub(super) fn failure(daemon: impl Display, wait_status: i32) -> String {
    format!(
        "daemon {daemon} failed: {}",
        Ending::of_wait_status(wait_status)
    )
}

/// Both generations number the states of an ended rank alike.
pub(super) fn rank(
    rank: impl Display,
    state: impl Display + Into<u32> + Copy,
    exit_code: ExitCode,
) -> String {
    match ProcState(state.into()) > ProcState::UNTERMINATED {
        true => format!("rank {rank} {state} (exit {})", exit_code.0),
        false => format!("rank {rank} {state}"),
    }
}

pub(super) fn program(count: i32, path: &[u8]) -> String {
    format!("{count} x {}", clipped(Escaped(path)))
}

pub(crate) fn some_of(
    items: impl IntoIterator<Item: Display, IntoIter: ExactSizeIterator>,
) -> String {
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(MAX_ITEMS).map(clipped).collect();
    match items.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

pub(crate) fn excerpt(text: &[u8]) -> String {
    let ellipsis = if text.len() > MAX_TEXT_LEN { "..." } else { "" };
    format!(
        "{}{ellipsis}",
        Quoted(&text[..text.len().min(MAX_TEXT_LEN)])
    )
}

/// The lines of stack traces as one text.
pub(super) fn joined<'a>(lines: impl Iterator<Item = &'a Text>) -> Vec<u8> {
    let ended = lines.flat_map(|line| [line.as_bytes().trim_ascii_end(), b"\n"]);
    ended.flatten().copied().collect()
}

pub(super) fn stack_trace(rank: impl Display, host: &Text, lines: &[Text]) -> String {
    let first = lines.first().map_or(&[][..], Text::as_bytes);
    format!(
        "rank {rank} on {} {}",
        Escaped(host.as_bytes()),
        excerpt(first)
    )
}
