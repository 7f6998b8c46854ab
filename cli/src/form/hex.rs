//! Hex digits with no offsets: as typed, logged, or written in source code.

/// The words of a line, less the punctuation of lists and literals, and less any comment.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let code = line.split('#').next().unwrap_or_default();
    code.split(|c: char| c.is_whitespace() || ",;:-\"'{}[]\\".contains(c))
        .filter(|word| !word.is_empty())
}

fn strip_prefix(word: &str) -> Option<&str> {
    ["0x", "0X", "x"]
        .iter()
        .find_map(|prefix| word.strip_prefix(prefix))
}

/// Whether the text is mostly hex digits. A few typos are allowed.
pub(super) fn resembles(text: &str) -> bool {
    let (mut digits, mut others) = (0, 0);
    for word in super::numbered_lines(text).flat_map(|(_, line)| words(line)) {
        for character in strip_prefix(word).unwrap_or(word).chars() {
            // Zero bytes are `A` in base64, so that letter is no evidence for hex.
            digits += usize::from(character.is_ascii_hexdigit() && character != 'A');
            others += usize::from(!character.is_ascii_hexdigit());
        }
    }
    others * 4 <= digits
}

pub(super) fn read(text: &str) -> Result<Vec<u8>, String> {
    let mut digits = Vec::with_capacity(text.len());
    for (number, line) in super::numbered_lines(text) {
        for word in words(line) {
            let bare = strip_prefix(word);
            // `0x9` is a whole byte, whereas a bare digit may have its partner after a space.
            if bare.is_some_and(|bare| bare.len() == 1) {
                digits.push(0);
            }
            push_digits(bare.unwrap_or(word), &mut digits)
                .map_err(|problem| format!("line {number}: {problem}"))?;
        }
    }
    pair_up(&digits)
}

/// Parses hex digits that have nothing but white space among them.
pub fn read_digits(text: &str) -> Result<Vec<u8>, String> {
    let mut digits = Vec::new();
    text.split_whitespace()
        .try_for_each(|word| push_digits(word, &mut digits))?;
    pair_up(&digits)
}

fn push_digits(word: &str, digits: &mut Vec<u8>) -> Result<(), String> {
    for character in word.chars() {
        let digit = character.to_digit(16);
        digits.push(digit.ok_or_else(|| format!("{character:?} is not a hex digit"))? as u8);
    }
    Ok(())
}

fn pair_up(digits: &[u8]) -> Result<Vec<u8>, String> {
    match digits.as_chunks() {
        (pairs, []) => Ok(pairs.iter().map(|[high, low]| high << 4 | low).collect()),
        _ => Err(format!(
            "an odd number of hex digits ({}): half a byte is missing",
            digits.len()
        )),
    }
}
