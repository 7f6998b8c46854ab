//! Writes JSON that is as safe for a terminal as the rest of the output.

use std::io::{self, BufWriter, Write};

use serde::Serialize;

use crate::text::is_unsafe;

pub fn write_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    let mut json = BufWriter::new(Escaper(out));
    serde_json::to_writer(&mut json, value)?;
    writeln!(json)?;
    json.into_inner()?;
    Ok(())
}

/// Streams, since a buffer's JSON can be far larger than the buffer.
pub(crate) fn write_pretty(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    let mut json = BufWriter::with_capacity(1 << 17, Escaper(out));
    serde_json::to_writer_pretty(&mut json, value)?;
    writeln!(json)?;
    json.into_inner()?;
    Ok(())
}

/// Escapes the characters that are unsafe for a terminal. `serde_json` escapes only those below
/// U+0020, and the rest can occur only inside strings, where `\u` is valid.
///
/// Each write holds whole characters, as neither `serde_json` nor `BufWriter` splits one.
struct Escaper<W>(W);

impl<W: Write> Write for Escaper<W> {
    fn write(&mut self, json: &[u8]) -> io::Result<usize> {
        let mut written = 0;
        if !json.is_ascii() || memchr::memchr(0x7f, json).is_some() {
            let characters = str::from_utf8(json)
                .map_err(io::Error::other)?
                .char_indices();
            for (start, character) in characters.filter(|&(_, c)| c > ' ' && is_unsafe(c)) {
                self.0.write_all(&json[written..start])?;
                write!(self.0, "\\u{:04x}", u32::from(character))?;
                written = start + character.len_utf8();
            }
        }
        self.0.write_all(&json[written..])?;
        Ok(json.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
