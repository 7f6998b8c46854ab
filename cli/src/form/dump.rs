//! Rows that start with an offset, as xxd, hexdump, od, gdb, lldb, tcpdump, strace and Wireshark write.
//!
//! A row is an offset, perhaps a `<label>`, groups of hex digits, and perhaps the same bytes as text.

use super::{hex, output_lines};

/// The longest dump that a `*` line may expand to, so that a small file cannot claim all memory.
const MAX_REPEATED_LEN: u64 = 64 << 20;

/// Whether the first word is more likely an offset than data.
pub(super) fn resembles(text: &str) -> bool {
    let mut lines = output_lines(text).map(|(_, line)| Line::of(line));
    let Some(first) = lines.next().filter(Line::has_offset) else {
        return false;
    };
    let row = first.read().ok();
    let starts_at_zero = first.offset.bytes().all(|digit| digit == b'0');
    let is_continued = |next: Line<'_>| match &row {
        _ if !next.has_offset() => next.offset == "*",
        Some(row) => next
            .position()
            .is_ok_and(|next| next.wrapping_sub(row.offset) == row.bytes.len() as u64),
        // A row of multi-byte words is refused, but must still be recognised as a dump and not as
        // plain hex.
        None => starts_at_zero && next.offset.len() == 7,
    };
    let is_set_apart = starts_at_zero && first.rest.starts_with("  ");
    !first.rest.is_empty()
        && (first.is_marked
            || row.as_ref().is_some_and(|row| row.has_text || is_set_apart)
            || lines.next().is_some_and(is_continued))
}

pub(super) fn read(text: &str) -> Result<Vec<u8>, String> {
    let mut dump = Dump::default();
    for (number, line) in output_lines(text) {
        match line {
            "*" => dump.repeats = true,
            _ => Line::of(line)
                .read()
                .and_then(|row| dump.push(row))
                .map_err(|problem| format!("line {number}: {problem}"))?,
        }
    }
    if dump.repeats {
        return Err("the dump ends with `*`, so its length is unknown".into());
    }
    Ok(dump.bytes)
}

/// A line, split after its offset.
struct Line<'a> {
    offset: &'a str,
    /// Whether a colon follows the offset. Only the tools that write a colon keep the bytes of a
    /// group in order.
    is_marked: bool,
    rest: &'a str,
}

struct Row {
    offset: u64,
    bytes: Vec<u8>,
    has_text: bool,
}

impl<'a> Line<'a> {
    fn of(line: &'a str) -> Self {
        // strace puts each row between `|` characters.
        let line = line
            .strip_prefix("| ")
            .map_or(line, |inner| inner.trim_end_matches(" |"));
        let (first, rest) = line.split_at(line.find(char::is_whitespace).unwrap_or(line.len()));
        let after_label = rest
            .strip_prefix(" <")
            .and_then(|label| label.split_once(">:"));
        Self {
            offset: first.trim_start_matches("0x").trim_end_matches(':'),
            is_marked: first.ends_with(':') || after_label.is_some(),
            rest: after_label.map_or(rest, |(_, rest)| rest),
        }
    }

    fn has_offset(&self) -> bool {
        self.offset.len() >= 4 && is_hex(self.offset)
    }

    fn position(&self) -> Result<u64, String> {
        // od writes seven octal digits unless told otherwise.
        let radix = if self.offset.len() == 7 && !self.is_marked {
            8
        } else {
            16
        };
        u64::from_str_radix(self.offset, radix)
            .map_err(|_| format!("{:?} is not an offset", self.offset))
    }

    fn read(&self) -> Result<Row, String> {
        let (mut bytes, mut rest, mut width) = (Vec::new(), self.rest.trim_end(), None);
        while let Some(word) = rest.split_whitespace().next() {
            let digits = word.strip_prefix("0x").unwrap_or(word);
            let is_group = is_hex(digits)
                && digits.len() % 2 == 0
                && digits.len() <= *width.get_or_insert(digits.len());
            let after_gap = rest.starts_with("  ") && !bytes.is_empty();
            let text = rest.trim_start();
            if after_gap
                && (spells(text, &bytes) || !is_group && text.chars().count() <= bytes.len() + 3)
            {
                break;
            }
            if !is_group {
                return Err(format!(
                    "{word:?} is not a byte in hex; in gdb, dump it with x/Nxb"
                ));
            }
            if digits.len() > 2 && (!self.is_marked || digits != word) {
                let remedy = if self.is_marked {
                    "x/Nxb"
                } else {
                    "hexdump -C"
                };
                return Err(format!(
                    "{word:?} is a word, whose bytes may have been swapped: dump it with {remedy}"
                ));
            }
            bytes.extend(hex::read_digits(digits)?);
            rest = &text[word.len()..];
        }
        Ok(Row {
            offset: self.position()?,
            bytes,
            has_text: !rest.is_empty(),
        })
    }
}

fn is_hex(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether `text` is the ASCII column that a dump prints for `bytes`. That column can look like
/// hex.
fn spells(text: &str, bytes: &[u8]) -> bool {
    let shown = |&byte: &u8| {
        if matches!(byte, b' '..=b'~') {
            byte
        } else {
            b'.'
        }
    };
    text.len() <= bytes.len()
        && Vec::from_iter(bytes.iter().map(shown)).trim_ascii() == text.as_bytes()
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
