//! Keeps the values of environment variables out of output that gets pasted into public reports.

use super::{Key, Shape, Tree};

const HIDDEN: &[u8] = b"<hidden>";
/// The keys whose value is a program's arguments in one string.
const COMMAND_LINES: [&str; 2] = ["pmix.app.argv", "pmix.cmd.line"];
/// The keys whose value is a transport key or a credential.
const SECRETS: [&str; 4] = [
    "JOB_TRANSPORT_KEY",
    "pmix.alloc.nsec",
    "pmix.sec.key",
    "pmix.cred",
];

/// Whether output has the values of environment variables, and the bytes that may hold some.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Env {
    /// The names alone, and the length of such bytes.
    #[default]
    Hidden,
    /// Everything.
    Shown,
}

impl Env {
    pub(crate) fn apply(self, mut tree: Tree) -> Tree {
        if self == Self::Hidden {
            hide(&mut tree, Content::Other);
        }
        tree
    }
}

/// What the strings in a part of a message are.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    /// `NAME=value`
    Assignment,
    /// It can set a variable too, as in `env NAME=value program`.
    CommandLine,
    Secret,
    Other,
}

fn hide(tree: &mut Tree, content: Content) {
    match &mut tree.shape {
        // Jobs travel packed, environment and all, in published values and in PMIx's blobs.
        Shape::Bytes(bytes) if !bytes.is_empty() && content != Content::Assignment => {
            tree.shape = Shape::Hidden(bytes.len());
        }
        Shape::Text(text) | Shape::Bytes(text) => {
            if let Some(start) = content.start_of_value(text) {
                tree.shape = Shape::Text([&text[..start], HIDDEN].concat());
            }
        }
        Shape::List(elements) => elements.iter_mut().for_each(|each| hide(each, content)),
        Shape::Variant(_, inner) => hide(inner, content),
        Shape::Record(fields) => {
            let value = Content::of_value_among(fields).unwrap_or(content);
            for (name, field) in fields {
                match (&**name, &field.shape) {
                    ("env", _) => hide(field, Content::Assignment),
                    ("argv", _) => hide(field, Content::CommandLine),
                    ("value" | "data", _) => hide(field, value),
                    ("credential", Shape::List(bytes)) => field.shape = Shape::Hidden(bytes.len()),
                    // The flags of a topology.
                    ("support", Shape::Bytes(_)) => {}
                    _ => hide(field, content),
                }
            }
        }
        _ => {}
    }
}

impl Content {
    /// What a record's value is, if the record's other fields tell.
    fn of_value_among(fields: &[(Key, Tree)]) -> Option<Self> {
        let (name, first) = fields.first()?;
        let key = match (&**name, &first.shape) {
            ("envar", _) => return Some(Self::Secret),
            ("key", Shape::Text(key)) => str::from_utf8(key).ok()?,
            ("key", _) => first.label.as_deref()?,
            _ => return None,
        };
        match key {
            _ if SECRETS.contains(&key) => Some(Self::Secret),
            _ if COMMAND_LINES.contains(&key) => Some(Self::CommandLine),
            _ => key.starts_with("pmix.envar.").then_some(Self::Assignment),
        }
    }

    fn start_of_value(self, text: &[u8]) -> Option<usize> {
        let ends_a_name = |&equals: &usize| {
            let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
            let word = text[..equals].rsplit(|byte| !is_in_name(byte)).next();
            // An option, such as `--size=10`, starts with a dash.
            matches!(word, Some([b'A'..=b'Z' | b'a'..=b'z' | b'_', ..]))
        };
        let mut signs = memchr::memchr_iter(b'=', text);
        match self {
            Self::Assignment => signs.next().map(|equals| equals + 1),
            Self::CommandLine => signs.find(ends_a_name).map(|equals| equals + 1),
            Self::Secret => Some(0),
            Self::Other => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use opal_dss::opal::{self, AttributeKey};
    use opal_dss::pmix::{Info, Value};
    use opal_dss::{AttributeScope, Text};
    use serde::Serialize;

    use super::*;

    fn hidden(value: &impl Serialize) -> String {
        serde_json::to_string(&Env::Hidden.apply(Tree::of(value))).unwrap()
    }

    #[test]
    fn a_command_line_is_kept_up_to_its_first_assignment() {
        for (line, shown) in [
            ("ring --size=10 -n=2", "ring --size=10 -n=2"),
            ("[ $A = 1 ]", "[ $A = 1 ]"),
            ("mpirun -x A=b=c ring", "mpirun -x A=<hidden>"),
            ("run --env=A_1='b c'", "run --env=A_1=<hidden>"),
        ] {
            let json = hidden(&Info::new("pmix.cmd.line", Value::String(line.into())));
            assert!(json.contains(&format!("{shown:?}")), "{json}");
        }
    }

    #[test]
    fn a_value_that_is_not_utf8_leaves_its_name() {
        let mut app = opal::AppContext::default();
        app.env.push(Text::from(&b"PLACE=caf\xe9"[..]));
        assert!(hidden(&app).contains(r#""env":["PLACE=<hidden>"]"#));
    }

    #[test]
    fn a_transport_key_outside_the_environment_is_hidden() {
        let mut job = opal::Job::default();
        let key = AttributeKey::JOB_TRANSPORT_KEY;
        job.attributes.set(key, "12ab-34cd", AttributeScope::Global);
        let info = Info::new("pmix.alloc.nsec", Value::String("12ab-34cd".into()));
        for json in [hidden(&job), hidden(&info)] {
            assert!(json.contains(r#"{"string":"<hidden>"}"#), "{json}");
        }
    }
}
