//! The forms in which people save or paste a buffer.

mod dump;
pub mod hex;
mod literal;

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use opal_dss::Bytes;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Form {
    /// The bytes themselves
    Binary,
    /// Hex digits in any spacing or case, with or without 0x or \x
    Hex,
    /// Rows that start with an offset, from xxd, hexdump -C, od, gdb, lldb, tcpdump, strace or Wireshark
    #[value(aliases = ["xxd", "hexdump", "gdb"])]
    Dump,
    /// A list of decimal numbers, or a string with escapes
    Literal,
    /// Base64, standard or URL-safe
    Base64,
}

impl Form {
    /// The forms that a file could be in, likeliest first.
    ///
    /// There can be several: `AAAA` is both hex and base64, and a short PMIx buffer can consist of
    /// printable bytes alone.
    pub fn candidates(file: &[u8]) -> Vec<Self> {
        let Some(text) = plain_text(file) else {
            return vec![Self::Binary];
        };
        let mut forms = Vec::from_iter(dump::resembles(&text).then_some(Self::Dump));
        forms.extend((forms.is_empty() && literal::resembles(&text)).then_some(Self::Literal));
        if hex::resembles(&text) {
            forms.extend([Self::Hex, Self::Base64]);
        } else {
            forms.extend([Self::Base64, Self::Hex]);
        }
        forms.push(Self::Binary);
        forms
    }

    /// Whether a file in this form could also be read as plain hex, giving different bytes.
    pub(crate) fn can_pass_for_hex(self) -> bool {
        matches!(self, Self::Dump | Self::Literal)
    }

    /// The buffer that a file in this form holds.
    pub fn read(self, file: &Bytes) -> Result<Bytes, String> {
        let text = || without_colour(&as_text(file).0);
        match self {
            Self::Binary => return Ok(file.clone()),
            Self::Hex => literal::read_list(&text(), 16).or_else(|_| hex::read(&text())),
            Self::Dump => dump::read(&text()),
            Self::Literal => literal::read(&text()),
            Self::Base64 => read_base64(&text()),
        }
        .map(Bytes::from)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Binary => "binary",
            Self::Hex => "hex",
            Self::Dump => "dump",
            Self::Literal => "literal",
            Self::Base64 => "base64",
        }
    }
}

/// The text of a file, unless it is binary.
pub(crate) fn plain_text(file: &[u8]) -> Option<String> {
    let (encoding, mark_len) =
        encoding_rs::Encoding::for_bom(file).unwrap_or((encoding_rs::UTF_8, 0));
    let text = encoding.decode_without_bom_handling_and_without_replacement(&file[mark_len..])?;
    let is_binary = |c: char| c.is_control() && !c.is_whitespace();
    let is_text = !file.is_empty() && !text.contains('\0');
    is_text
        .then(|| without_colour(&text))
        .filter(|text| !text.contains(is_binary))
}

/// The text of a file: UTF-8, unless a byte order mark says UTF-16. Also whether any of it was malformed.
pub(crate) fn as_text(file: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(file);
    (text, is_malformed)
}

/// Text without the colour codes that a dump saved from a terminal has.
fn without_colour(text: &str) -> String {
    // Stripping drops other control characters too, which tell a binary file from a dump.
    match text.contains("\x1b[") {
        true => anstream::adapter::strip_str(text).collect(),
        false => text.into(),
    }
}

/// Lines with their numbers, whichever system's line ends they have.
fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}

/// The lines that are a tool's output, without the prompts and fences that get pasted along with them.
fn output_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_prompt = |line: &str| {
        ["(gdb)", "(lldb)", ">>>", "$ ", "#", "```"]
            .iter()
            .any(|prompt| line.starts_with(prompt))
    };
    numbered_lines(text)
        .map(|(number, line)| (number, line.trim()))
        .filter(move |&(_, line)| !matches!(line, "" | "$") && !is_prompt(line))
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
