//! Dumps that start each line with an offset: those of xxd, hexdump, od and gdb.

use super::{Form, hex, numbered_lines};

/// How far a `*` line may carry a dump, so that a small file cannot claim all memory.
const MAX_REPEATED_LEN: u64 = 64 << 20;

/// The lines that are the tool's output, without the prompts that get pasted along with them.
fn output_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_prompt = |line: &str| {
        ["(gdb)", "$", "#"]
            .iter()
            .any(|prompt| line.starts_with(prompt))
    };
    numbered_lines(text)
        .map(|(number, line)| (number, line.trim()))
        .filter(move |(_, line)| !line.is_empty() && !is_prompt(line))
}

pub(super) fn detect(text: &str) -> Option<Form> {
    let is_offset = |word: &str| word.len() >= 4 && word.bytes().all(|b| b.is_ascii_hexdigit());
    let mut lines = output_lines(text).map(|(_, line)| line);
    let first = lines.next()?;
    let (offset, rest) = first.split_once(char::is_whitespace)?;
    if offset.starts_with("0x") && (offset.ends_with(':') || rest.starts_with('<')) {
        return Some(Form::Gdb);
    }
    if offset.strip_suffix(':').is_some_and(is_offset) {
        return Some(Form::Xxd);
    }
    // Without a text column, only the closing offset tells a dump from spaced hex.
    let is_closed = offset.bytes().all(|digit| digit == b'0')
        && lines
            .last()
            .is_some_and(|last| last.len() == offset.len() && is_offset(last));
    (is_offset(offset) && (rest.ends_with(['|', '<']) || is_closed)).then_some(Form::Hexdump)
}

pub(super) fn read(form: Form, text: &str) -> Result<Vec<u8>, String> {
    let mut dump = Dump::default();
    for (number, line) in output_lines(text) {
        if line == "*" {
            dump.repeats = true;
            continue;
        }
        match form {
            Form::Gdb => gdb_row(line),
            Form::Xxd => xxd_row(line),
            _ => hexdump_row(line),
        }
        .and_then(|row| dump.push(row))
        .map_err(|problem| format!("line {number}: {problem}"))?;
    }
    if dump.repeats {
        return Err("the dump ends with `*`, so its length is unknown".into());
    }
    Ok(dump.bytes)
}

struct Row {
    offset: u64,
    bytes: Vec<u8>,
}

#[derive(Default)]
struct Dump {
    bytes: Vec<u8>,
    first_offset: Option<u64>,
    last_row: Vec<u8>,
    /// The line before was `*`: the last row repeats up to the next offset.
    repeats: bool,
}

impl Dump {
    fn push(&mut self, row: Row) -> Result<(), String> {
        let first = *self.first_offset.get_or_insert(row.offset);
        let position = row.offset.wrapping_sub(first);
        if std::mem::take(&mut self.repeats) && !self.last_row.is_empty() {
            if position > MAX_REPEATED_LEN {
                return Err("`*` stands for more than 64 MiB: dump it with -v".into());
            }
            let missing = (position as usize).saturating_sub(self.bytes.len());
            self.bytes
                .extend(self.last_row.repeat(missing / self.last_row.len()));
        }
        if position != self.bytes.len() as u64 {
            return Err(format!(
                "the offset is {:#x} where {:#x} was due: a line is missing, repeated or cut",
                row.offset,
                first.wrapping_add(self.bytes.len() as u64)
            ));
        }
        self.bytes.extend(&row.bytes);
        self.last_row = row.bytes;
        Ok(())
    }
}

/// `00000010: 0900 0000 01  .....`
fn xxd_row(line: &str) -> Result<Row, String> {
    let (offset, rest) = line
        .split_once(':')
        .ok_or("no offset and colon, as xxd writes")?;
    let groups = rest.trim_start().split("  ").next().unwrap_or_default();
    Ok(Row {
        offset: read_offset(offset, 16)?,
        bytes: hex::read_digits(groups)?,
    })
}

/// `00000010  09 00 00 00 01  |.....|`
fn hexdump_row(line: &str) -> Result<Row, String> {
    let mut words = line
        .split(['|', '>'])
        .next()
        .unwrap_or_default()
        .split_whitespace();
    let offset = words.next().unwrap_or_default();
    let bytes = single_bytes(words, "hexdump -C")?;
    // od writes seven octal digits unless told otherwise.
    let radix = if offset.len() == 7 { 8 } else { 16 };
    Ok(Row {
        offset: read_offset(offset, radix)?,
        bytes,
    })
}

/// `0x4052a0 <buffer+16>: 0x09 0x00`
fn gdb_row(line: &str) -> Result<Row, String> {
    let (label, rest) = line
        .rsplit_once(':')
        .ok_or("no address and colon, as gdb writes")?;
    let address = label.split_whitespace().next().unwrap_or_default();
    let words = rest.split_whitespace().map(|word| {
        word.strip_prefix("0x")
            .ok_or_else(|| format!("{word:?} is not a byte in hex: dump it with x/Nxb"))
    });
    Ok(Row {
        offset: read_offset(address.trim_start_matches("0x"), 16)?,
        bytes: single_bytes(words.collect::<Result<Vec<_>, _>>()?, "x/Nxb")?,
    })
}

fn single_bytes<'a>(
    words: impl IntoIterator<Item = &'a str>,
    remedy: &str,
) -> Result<Vec<u8>, String> {
    let byte = |word| match hex::read_digits(word)?[..] {
        [byte] => Ok(byte),
        _ => Err(format!(
            "{word:?} is a word, whose bytes may have been swapped: dump it with {remedy}"
        )),
    };
    words.into_iter().map(byte).collect()
}

fn read_offset(digits: &str, radix: u32) -> Result<u64, String> {
    u64::from_str_radix(digits, radix).map_err(|_| format!("{digits:?} is not an offset"))
}
