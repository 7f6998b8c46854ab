//! The forms in which people save or paste a buffer.

mod dump;
pub mod hex;

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Form {
    /// The bytes themselves
    Binary,
    /// Hex digits in any spacing or case, with or without 0x or \x
    Hex,
    /// The output of xxd
    Xxd,
    /// The output of hexdump -C or od -tx1
    Hexdump,
    /// The output of gdb's x/8xb
    Gdb,
    /// Base64, standard or URL-safe
    Base64,
}

impl Form {
    /// The forms that a file could be in, likeliest first.
    ///
    /// There can be several: `AAAA` is both hex and base64, and a short PMIx buffer can consist of
    /// printable bytes alone.
    pub fn candidates(file: &[u8]) -> Vec<Self> {
        let (text, is_malformed) = as_text(file);
        let text = without_colour(&text);
        let is_binary = |c: char| c.is_control() && !c.is_whitespace();
        if file.is_empty() || is_malformed || text.contains(is_binary) {
            return vec![Self::Binary];
        }
        let mut forms = Vec::from_iter(dump::detect(&text));
        if hex::resembles(&text) {
            forms.extend([Self::Hex, Self::Base64]);
        } else {
            forms.extend([Self::Base64, Self::Hex]);
        }
        forms.push(Self::Binary);
        forms
    }

    /// The buffer that a file in this form holds.
    pub fn read(self, file: &[u8]) -> Result<Vec<u8>, String> {
        let text = || without_colour(&as_text(file).0);
        match self {
            Self::Binary => Ok(file.to_vec()),
            Self::Hex => hex::read(&text()),
            Self::Xxd | Self::Hexdump | Self::Gdb => dump::read(self, &text()),
            Self::Base64 => read_base64(&text()),
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Binary => "binary",
            Self::Hex => "hex",
            Self::Xxd => "xxd",
            Self::Hexdump => "hexdump",
            Self::Gdb => "gdb",
            Self::Base64 => "base64",
        }
    }
}

/// The text of a file: UTF-8, unless a byte order mark says UTF-16. Also whether any of it was malformed.
pub(crate) fn as_text(file: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(file);
    (text, is_malformed)
}

/// Text without the colour codes that a dump saved from a terminal has.
fn without_colour(text: &str) -> String {
    let mut parts = text.split("\x1b[");
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part
            .trim_start_matches(|c: char| c.is_ascii_digit() || c == ';')
            .strip_prefix('m')
        {
            Some(rest) => plain += rest,
            None => plain.extend(["\x1b[", part]),
        }
    }
    plain
}

/// Lines with their numbers, whichever system's line ends they have.
fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}

fn read_base64(text: &str) -> Result<Vec<u8>, String> {
    let mut digits = String::with_capacity(text.len());
    for (number, line) in numbered_lines(text) {
        for character in line.chars().filter(|c| !c.is_whitespace()) {
            digits.push(match character {
                '-' => '+',
                '_' => '/',
                'A'..='Z' | 'a'..='z' | '0'..='9' | '+' | '/' | '=' => character,
                _ => {
                    return Err(format!(
                        "line {number}: {character:?} is not a base64 digit"
                    ));
                }
            });
        }
    }
    STANDARD_NO_PAD
        .decode(digits.trim_end_matches('='))
        .map_err(|error| format!("the base64 is cut or altered: {error}"))
}
