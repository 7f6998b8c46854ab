//! Bytes from the wire as text that is safe to show.

use std::fmt::{self, Display, Formatter, Write};

use opal_dss::opal::JobId;

/// Whether a terminal could act on the character, or hide or reorder text because of it.
pub fn is_unsafe(character: char) -> bool {
    character.is_control()
        || matches!(character,
            '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// Text on one line, with control characters and bytes that are not UTF-8 escaped.
pub(crate) struct Escaped<T>(pub T);

impl<T: AsRef<[u8]>> Display for Escaped<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        escape(self.0.as_ref(), &[], f)
    }
}

/// Like [`Escaped`], as a string literal.
pub(crate) struct Quoted<T>(pub T);

impl<T: AsRef<[u8]>> Display for Quoted<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        escape(self.0.as_ref(), &['"', '\\'], f)?;
        f.write_char('"')
    }
}

fn escape(bytes: &[u8], special: &[char], f: &mut Formatter<'_>) -> fmt::Result {
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                _ if special.contains(&character) => write!(f, "\\{character}")?,
                _ if !is_unsafe(character) => f.write_char(character)?,
                '\0'..='\x7f' => write!(f, "{}", (character as u8).escape_ascii())?,
                _ => write!(f, "{}", character.escape_unicode())?,
            }
        }
        write!(f, "{}", chunk.invalid().escape_ascii())?;
    }
    Ok(())
}

/// The text, with `...` in place of whatever does not fit on a few lines.
pub(crate) fn clipped(text: impl Display) -> String {
    const MAX_LEN: usize = 1024;
    struct Start(String);

    impl Write for Start {
        fn write_str(&mut self, more: &str) -> fmt::Result {
            more.chars().try_for_each(|character| match self.0.len() {
                ..MAX_LEN => self.0.write_char(character),
                _ => Err(fmt::Error),
            })
        }
    }

    let mut start = Start(String::new());
    match write!(start, "{text}") {
        Ok(()) => start.0,
        Err(_) => start.0 + "...",
    }
}

/// Bytes as hex digits; `{:#}` puts a space between bytes.
pub(crate) struct Hex<'a>(pub &'a [u8]);

impl Display for Hex<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (index, byte) in self.0.iter().enumerate() {
            if index > 0 && f.alternate() {
                f.write_char(' ')?;
            }
            write!(f, "{byte:02x}")?;
        }
        Ok(())
    }
}

/// A number and a noun that takes an `s` in the plural.
pub(crate) struct Count<N>(pub N, pub &'static str);

impl<N: Display + PartialEq + From<u8>> Display for Count<N> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let plural = if self.0 == N::from(1) { "" } else { "s" };
        write!(f, "{} {}{plural}", self.0, self.1)
    }
}

/// A job as Open MPI's logs spell it.
pub(crate) fn job_name(job: JobId) -> String {
    match job {
        JobId::WILDCARD | JobId::INVALID => job.to_string(),
        _ => format!("[{},{}]", job.family(), job.local()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_a_terminal_acts_on_gets_through() {
        let text = b"a\x1b[2J\r\n\x7f\xc2\x9b\xe2\x80\xae\xff\"\\ \xc3\xa9";
        assert_eq!(
            Quoted(text).to_string(),
            r#""a\x1b[2J\r\n\x7f\u{9b}\u{202e}\xff\"\\ é""#
        );
    }
}
