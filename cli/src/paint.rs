//! Colour, for terminals that want it.

use std::fmt::{self, Display, Formatter};

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};

use crate::text::Escaped;

pub(crate) const HEADING: Style = Style::new().bold();
pub(crate) const FAINT: Style = Style::new().dimmed();
pub(crate) const NAME: Style = AnsiColor::Cyan.on_default();
pub(crate) const TEXT: Style = AnsiColor::Green.on_default();
pub(crate) const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const ERROR: Style = AnsiColor::Red.on_default().bold();

/// Applies styles, or by default does not.
#[derive(Clone, Copy, Default)]
pub struct Painter {
    enabled: bool,
}

impl Painter {
    pub(crate) fn for_stream(stream: &impl RawStream) -> Self {
        Self {
            enabled: AutoStream::choice(stream) != ColorChoice::Never,
        }
    }

    /// Adds a name to a line. Names are most of a large listing, so the usual ones skip the formatter.
    pub(crate) fn push(self, line: &mut String, style: Style, name: &str) {
        match self.enabled || !name.bytes().all(|byte| byte.is_ascii_graphic()) {
            true => *line += &self.paint(style, Escaped(name)).to_string(),
            false => *line += name,
        }
    }

    pub(crate) fn paint<T: Display>(self, style: Style, content: T) -> Painted<T> {
        Painted(if self.enabled { style } else { Style::new() }, content)
    }
}

pub(crate) struct Painted<T>(Style, T);

impl<T: Display> Display for Painted<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(style, content) = self;
        write!(f, "{style}")?;
        content.fmt(f)?;
        write!(f, "{style:#}")
    }
}
