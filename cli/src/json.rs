//! Writes JSON that is as safe for a terminal as the rest of the output.

use std::io::{self, Write};

use serde::Serialize;

use crate::text::is_unsafe;

pub fn write_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    write_escaped(out, &serde_json::to_string(value)?)
}

pub(crate) fn write_pretty(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    write_escaped(out, &serde_json::to_string_pretty(value)?)
}

/// JSON itself escapes only the characters below the space. The others can occur in strings alone.
fn write_escaped(out: &mut impl Write, json: &str) -> io::Result<()> {
    let mut written = 0;
    for (start, character) in json
        .char_indices()
        .filter(|&(_, c)| c > ' ' && is_unsafe(c))
    {
        write!(
            out,
            "{}\\u{:04x}",
            &json[written..start],
            u32::from(character)
        )?;
        written = start + character.len_utf8();
    }
    writeln!(out, "{}", &json[written..])
}
