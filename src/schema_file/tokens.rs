//! The Rust code that a schema keeps as text.

use alloc::string::String;
use alloc::vec::Vec;

const PAIRS: &[&str] = &[
    "==", "!=", "<=", ">=", "&&", "||", "<<", ">>", "::", "->", "=>", "..",
];

/// Splits code into names, literals and punctuation.
pub(super) fn split(code: &str) -> Vec<&str> {
    let (mut tokens, mut rest) = (Vec::new(), code.trim_start());
    while !rest.is_empty() {
        let (token, after) = rest.split_at(token_len(rest, tokens.last() == Some(&".")));
        tokens.push(token);
        rest = after.trim_start();
    }
    tokens
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn token_len(code: &str, is_member: bool) -> usize {
    let word_from = |start: usize| {
        code[start..]
            .find(|letter| !is_word(letter))
            .map_or(code.len(), |len| start + len)
    };
    match code.as_bytes() {
        [b'"', ..] => quoted_len(code),
        [b'\'', _, b'\'', ..] => 3,
        [b'b', b'\'', _, b'\'', ..] => 4,
        [b'r', b'#', ..] => word_from(2),
        [b'0'..=b'9', ..] if !is_member => {
            let mut end = word_from(0);
            if let [b'.', b'0'..=b'9', ..] = code.as_bytes()[end..] {
                end = word_from(end + 1);
            }
            let has_exponent = code[..end].ends_with(['e', 'E']) && !code.starts_with("0x");
            if has_exponent && code[end..].starts_with(['-', '+']) {
                word_from(end + 1)
            } else {
                end
            }
        }
        _ if PAIRS.iter().any(|pair| code.starts_with(pair)) => 2,
        _ => word_from(0).max(code.chars().next().map_or(0, char::len_utf8)),
    }
}

fn quoted_len(code: &str) -> usize {
    let mut is_escaped = true;
    let end = code.bytes().position(|byte| {
        let is_end = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_end
    });
    end.map_or(code.len(), |end| end + 1)
}

/// Spaces code as rustfmt would, nearly. Compilers differ in how they print it.
pub(super) fn tidy(code: &str) -> String {
    let (mut text, mut follows_value, mut wants_space, mut in_parameters) =
        (String::new(), false, false, false);
    for token in split(code) {
        let is_value =
            token.ends_with(|last| is_word(last) || matches!(last, '"' | '\'')) && token != "as";
        let (may_have_space, then_space) = match token {
            "(" | "[" => (!follows_value, false),
            ")" | "]" | "?" => (false, true),
            "." | "::" | ".." => (false, false),
            "," | ";" | ":" => (false, true),
            "!" => (!follows_value, false),
            "|" if in_parameters => (false, true),
            "*" | "&" | "-" | "|" => (true, follows_value),
            _ => (true, true),
        };
        if token == "|" {
            in_parameters = !in_parameters && !follows_value;
        }
        text.extend((wants_space && may_have_space).then_some(' '));
        text += token;
        (follows_value, wants_space) = (is_value || matches!(token, ")" | "]" | "?"), then_space);
    }
    printable(&text)
}

/// Escapes the characters that would act on a terminal, or hide others.
pub(super) fn printable(text: &str) -> String {
    let mut safe = String::new();
    for letter in text.chars() {
        match letter {
            '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                safe.extend(letter.escape_unicode())
            }
            _ if letter.is_control() => safe.extend(letter.escape_default()),
            _ => safe.push(letter),
        }
    }
    safe
}

/// A token of code. A field of the record stands as its index, so that a new name changes nothing.
#[derive(PartialEq)]
pub(super) enum Word<'a> {
    Field(usize),
    Other(&'a str),
}

pub(super) fn words<'a>(code: &'a str, index_of: impl Fn(&str) -> Option<usize>) -> Vec<Word<'a>> {
    let tokens = split(code);
    let word = |(at, token): (usize, &&'a str)| {
        let is_qualified = matches!(tokens[..at].last(), Some(&("." | "::")));
        let is_head = matches!(tokens.get(at + 1), Some(&("(" | "::")));
        let index = index_of(token.trim_start_matches("r#")).filter(|_| !is_qualified && !is_head);
        index.map_or(Word::Other(token), Word::Field)
    };
    tokens.iter().enumerate().map(word).collect()
}
