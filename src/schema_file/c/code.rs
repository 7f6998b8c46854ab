//! Lines of C, and the pieces that they are made of.

use alloc::format;
use alloc::string::{String, ToString};
use core::fmt::{self, Display};

/// Statements, which are indented as their braces open and close.
#[derive(Default)]
pub(super) struct Code {
    pub(super) text: String,
    depth: usize,
    /// How many loops and variables have been named.
    names: usize,
}

/// `emit!(code, "..")` adds a line, as `format!` would make it.
macro_rules! emit {
    ($code:expr, $($line:tt)+) => {{
        let line = alloc::format!($($line)+);
        $code.add(&line)
    }};
}
pub(super) use emit;

impl Code {
    /// The body of a function.
    pub(super) fn body() -> Self {
        Self {
            depth: 1,
            ..Self::default()
        }
    }

    pub(super) fn add(&mut self, line: &str) {
        self.depth -= usize::from(line.starts_with('}'));
        let indent = 4 * self.depth;
        self.text += &format!("{:indent$}{line}\n", "");
        self.depth += usize::from(line.ends_with('{'));
    }

    /// A name for a variable, which no other in the function has.
    pub(super) fn variable(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// Opens a loop, and returns its index.
    pub(super) fn repeat(&mut self, count: &str) -> String {
        let index = self.variable("i");
        emit!(
            self,
            "for (size_t {index} = 0; {index} < {count}; {index}++) {{"
        );
        index
    }
}

/// An expression that has an address.
#[derive(Clone)]
pub(super) enum Place {
    Direct(String),
    /// What this pointer points to.
    Behind(String),
}

impl Place {
    pub(super) fn member(&self, name: &str) -> Self {
        Self::Direct(match self {
            Self::Direct(place) => format!("{place}.{name}"),
            Self::Behind(pointer) if pointer.starts_with('*') => format!("({pointer})->{name}"),
            Self::Behind(pointer) => format!("{pointer}->{name}"),
        })
    }

    pub(super) fn item(&self, index: &str) -> Self {
        Self::Direct(format!("{}[{index}]", self.member("items")))
    }

    pub(super) fn target(&self) -> Self {
        Self::Behind(self.to_string())
    }

    pub(super) fn address(&self) -> String {
        match self {
            Self::Direct(place) => format!("&{place}"),
            Self::Behind(pointer) => pointer.clone(),
        }
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Direct(place) => f.write_str(place),
            Self::Behind(pointer) => write!(f, "*{pointer}"),
        }
    }
}

/// `int x`, or `char *x`.
pub(super) fn declaration(ty: &str, name: &str) -> String {
    let space = if ty.ends_with('*') { "" } else { " " };
    format!("{ty}{space}{name}")
}

pub(super) fn integer(number: i128) -> String {
    match i64::try_from(number) {
        Ok(i64::MIN) => "INT64_MIN".into(),
        Ok(_) => number.to_string(),
        Err(_) => format!("{number}u"),
    }
}

pub(super) fn float(number: f64) -> String {
    let sign = if number.is_sign_negative() { "-" } else { "" };
    match number {
        _ if number.is_nan() => format!("{sign}NAN"),
        _ if number.is_infinite() => format!("{sign}INFINITY"),
        _ => format!("{number:?}"),
    }
}

/// A string literal. A `?` is escaped too, since two start a trigraph, and so is a parenthesis,
/// so that the text never looks like a call.
pub(super) fn string(text: &[u8]) -> String {
    let each = text.iter().map(|&byte| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' if !matches!(byte, b'(' | b')') => char::from(byte).into(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", String::from_iter(each))
}

/// A comment that no text can end or nest.
pub(super) fn comment(text: &str) -> String {
    let ascii = text.replace(|letter: char| !matches!(letter, ' '..='~'), "_");
    format!(
        "/* {} */",
        ascii
            .replace("*/", "* /")
            .replace("/*", "/ *")
            .replace("??", "? ?")
    )
}

/// The names in some code.
pub(super) fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
}
