//! Lists of numbers and strings with escapes, as programs and debuggers print them.

use super::output_lines;

/// How many bytes gdb's `<repeats N times>` may add, so that a small file cannot claim all memory.
const MAX_REPEATED_LEN: usize = 64 << 20;
const CUT: &str =
    "`...` stands for bytes that were left out: use `set print elements 0` in gdb, or -s in strace";

/// Whether the text is a string with escapes, or a list whose numbers could be decimal.
pub(super) fn resembles(text: &str) -> bool {
    let could_be_decimal = |item: &str| {
        let number = number_in(item);
        match (
            number.strip_prefix("0x"),
            number
                .trim_start_matches('-')
                .trim_end_matches('.')
                .as_bytes(),
        ) {
            (Some(digits), _) => digits.len() <= 2,
            (None, [b'0', _, ..]) => false,
            (None, digits) => digits.len() <= 3 && digits.iter().all(u8::is_ascii_digit),
        }
    };
    let code = code(text);
    string_in(&code).is_some()
        || list_in(&code).is_some_and(|list| items(list).all(could_be_decimal))
}

pub(super) fn read(text: &str) -> Result<Vec<u8>, String> {
    match string_in(&code(text)) {
        Some((before, string)) => {
            read_strings(string, before.ends_with('b') && string.starts_with('"'))
        }
        None => read_list(text, 10),
    }
}

/// Numbers with `0x` are hex, whatever the `radix`.
pub(super) fn read_list(text: &str, radix: u32) -> Result<Vec<u8>, String> {
    let (code, mut bytes) = (code(text), Vec::new());
    let list = list_in(&code).ok_or("expected one list of numbers, or a string in quotes")?;
    for item in items(list) {
        let number = number_in(item);
        let parsed = match number.strip_prefix("0x") {
            _ if item.ends_with("...") => return Err(CUT.into()),
            Some(digits) if digits.len() <= 2 => i16::from_str_radix(digits, 16).ok(),
            None if radix == 10 || number.len() <= 2 => i16::from_str_radix(number, radix).ok(),
            _ => None,
        };
        // Java and gdb print signed bytes.
        let byte = parsed.filter(|number| (-128..256).contains(number));
        bytes.push(
            byte.ok_or_else(|| format!("{number:?}, at index {}, is not a byte", bytes.len()))?
                as u8,
        );
        repeat_last(
            &mut bytes,
            item.rsplit_once(" <").map_or("", |(_, note)| note),
        )?;
    }
    Ok(bytes)
}

fn code(text: &str) -> String {
    Vec::from_iter(output_lines(text).map(|(_, line)| line)).join("\n")
}

/// What is between the brackets of the one list, after any name and type.
fn list_in(code: &str) -> Option<&str> {
    let stretches = || code.split(['[', ']', '{', '}', '(', ')']);
    let mut with_commas = stretches().filter(|stretch| stretch.contains(','));
    match (
        with_commas.next(),
        with_commas.next(),
        code.strip_prefix('[')
            .and_then(|inner| inner.strip_suffix(']')),
    ) {
        // gdb follows each number with its character, which may be a bracket.
        (Some(_), ..) if code.contains(" '") => Some(code.split_once('{')?.1.rsplit_once('}')?.0),
        (Some(list), None, _) => Some(list),
        // Go prints no commas.
        (None, _, Some(list)) => Some(list),
        _ => None,
    }
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    let (has_commas, has_characters) = (list.contains(','), list.contains(" '"));
    let lines = list.lines().map(move |line| match has_characters {
        true => line,
        false => line
            .split("//")
            .flat_map(|code| code.split('#'))
            .next()
            .unwrap_or_default(),
    });
    let items = lines.flat_map(move |line| {
        line.split(move |c: char| {
            if has_commas {
                c == ','
            } else {
                c.is_whitespace()
            }
        })
    });
    // A lone quote is what a split leaves of `44 ','`.
    items
        .map(str::trim)
        .filter(|item| !matches!(*item, "" | "'") && !item.starts_with("' <"))
}

/// The number in a list item, without the character or the repeat count that gdb adds.
fn number_in(item: &str) -> &str {
    item.split(['\'', '<'])
        .next()
        .unwrap_or_default()
        .trim_end()
}

/// Repeats the last byte if `note` is gdb's repeat count, such as `repeats 12 times>`.
fn repeat_last(bytes: &mut Vec<u8>, note: &str) -> Result<(), String> {
    let count = note
        .strip_prefix("repeats ")
        .and_then(|rest| rest.split(' ').next()?.parse::<usize>().ok());
    if let Some((count, &last)) = count.zip(bytes.last()) {
        let len = count.saturating_add(bytes.len() - 1);
        if len > MAX_REPEATED_LEN {
            return Err("`<repeats>` stands for more than 64 MiB".into());
        }
        bytes.resize(len, last);
    }
    Ok(())
}

/// Splits the text at its first quote, if it holds a string with escapes. A string with none is
/// left to be read as hex or base64.
fn string_in(code: &str) -> Option<(&str, &str)> {
    let (before, string) = code.split_at(code.find(['"', '\''])?);
    let is_character_of_list = before.contains('{') && string.starts_with('\'');
    (string.contains('\\') && !is_character_of_list).then_some((before, string))
}

/// Reads strings that stand side by side. Rust has no octal escapes, so there `\01` is two bytes.
fn read_strings(mut rest: &str, is_rust: bool) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    while let Some((&quote @ (b'"' | b'\''), mut inside)) = rest.as_bytes().split_first() {
        loop {
            match *inside {
                [] => return Err("the string has no closing quote".into()),
                [first, ..] if first == quote => break,
                [b'\\', b'\n', ref after @ ..] | [b'\n', ref after @ ..] => inside = after,
                [b'\\', ref escape @ ..] => {
                    let (byte, len) = unescape(escape, is_rust).ok_or_else(|| {
                        format!("the escape of byte {} is not known", bytes.len())
                    })?;
                    bytes.push(byte);
                    inside = &escape[len..];
                }
                [byte, ref after @ ..] => {
                    bytes.push(byte);
                    inside = after;
                }
            }
        }
        rest = &rest[rest.len() - inside.len() + 1..];
        if let Some((note, after)) = rest
            .strip_prefix(" <")
            .and_then(|note| note.split_once('>'))
        {
            repeat_last(&mut bytes, note)?;
            rest = after;
        }
        if rest.starts_with("...") {
            return Err(CUT.into());
        }
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || ",+b\\".contains(c));
    }
    match rest.contains(['"', '\'']) {
        true => Err("there is more than one string: keep only the buffer's".into()),
        false => Ok(bytes),
    }
}

/// Decodes the escape after a backslash. Returns its byte, and how many characters it takes.
fn unescape(escape: &[u8], is_rust: bool) -> Option<(u8, usize)> {
    let number = |digits: &[u8], radix, most| {
        let len = digits
            .iter()
            .take(most)
            .take_while(|&&digit| char::from(digit).is_digit(radix))
            .count();
        Some((
            u8::from_str_radix(str::from_utf8(&digits[..len]).ok()?, radix).ok()?,
            len,
        ))
    };
    match escape {
        [b'x', digits @ ..] => number(digits, 16, 2).map(|(byte, len)| (byte, len + 1)),
        [b'0'..=b'7', ..] => number(escape, 8, if is_rust { 1 } else { 3 }),
        [letter, ..] => {
            let index = b"abtnvfre\\\"'?".iter().position(|known| known == letter)?;
            Some((b"\x07\x08\t\n\x0b\x0c\r\x1b\\\"'?"[index], 1))
        }
        [] => None,
    }
}
