//! Finds the mistakes that would otherwise change a setting without a word.
//!
//! An application may have keys of its own, so an unknown key is an error only if it is nearly one
//! that is known.

use std::path::Path;
use std::time::Duration;

use super::{CLIENT, Config, MASTER, MAX_WORKERS, Setting};
use crate::id::InstanceId;

/// A key that the runtime itself reads.
struct Key {
    name: &'static str,
    /// How the name of its section begins. Empty if it may be in any.
    section: &'static str,
    expected: &'static str,
    accepts: fn(&str) -> bool,
}

const KEYS: [Key; 8] = [
    Key {
        name: "WorkingDirectory",
        section: MASTER,
        expected: "an absolute path with no quotes or comment",
        accepts: |text| Path::new(text).is_absolute() && is_bare_path(text),
    },
    Key {
        name: "InstanceUUID",
        section: MASTER,
        expected: "a UUID",
        accepts: |text| text.parse::<InstanceId>().is_ok(),
    },
    Key {
        name: "Workers",
        section: MASTER,
        expected: "from 1 to 1024",
        accepts: |text| matches!(text.parse(), Ok(1..=MAX_WORKERS)),
    },
    Key {
        name: "Executable",
        section: CLIENT,
        expected: "a path with no quotes or comment",
        accepts: is_bare_path,
    },
    Key {
        name: "DefaultPriority",
        section: "",
        expected: "a whole number",
        accepts: |text| i64::parse(text).is_some(),
    },
    Key {
        name: "SuspendGrace",
        section: "",
        expected: "a time, such as 30s or 2min",
        accepts: |text| Duration::parse(text).is_some(),
    },
    Key {
        name: "SendCfgKeys",
        section: "",
        expected: "a list of keys with no quotes or comment",
        accepts: |text| !text.contains(['"', '\'', '#']),
    },
    Key {
        name: "LogLevel",
        section: "",
        expected: "text",
        accepts: |_| true,
    },
];

impl Config {
    /// Says what is wrong with one of the settings, if anything is.
    pub(super) fn check_setting(
        &self,
        section: &str,
        key: &str,
        value: &str,
    ) -> Result<(), String> {
        if section != MASTER && !section.starts_with(CLIENT) {
            // An application may keep sections of its own in the same file.
            let kind = section
                .split(['-', '_', ' ', '.', ':'])
                .next()
                .unwrap_or_default();
            let is_ours = resembles(kind, MASTER) || resembles(kind, CLIENT);
            if !is_ours
                && KEYS
                    .iter()
                    .all(|known| known.name != key || key == "LogLevel")
            {
                return Ok(());
            }
            return Err(format!(
                "{key} is in [{section}], which is neither [Master] nor [Client-NAME]"
            ));
        }
        let sections = || self.sections.values();
        let lists = sections().filter_map(|settings| settings.get("SendCfgKeys"));
        let sent: Vec<&str> = lists.flat_map(|list| super::split_keys(list)).collect();

        match KEYS.iter().find(|known| known.name == key) {
            Some(known) if section.starts_with(known.section) => (known.accepts)(value)
                .then_some(())
                .ok_or_else(|| format!("{key} is {value:?}, not {}", known.expected)),
            _ if sent.contains(&key) => Ok(()),
            Some(_) => Err(format!("{key} has no effect in [{section}]")),
            None => {
                let unset = |name: &&str| !sections().any(|settings| settings.contains_key(*name));
                let known = KEYS.iter().map(|known| known.name);
                let mut names = known.chain(sent.into_iter().filter(unset));
                names.find(|name| resembles(key, name)).map_or(Ok(()), |name| {
                    Err(format!(
                        "{key} looks like a misspelling of {name}; if it is not, list it in SendCfgKeys"
                    ))
                })
            }
        }
    }
}

/// Quotes and a trailing comment would become part of the path, which is right only if it exists.
fn is_bare_path(text: &str) -> bool {
    let mut words = text.split_whitespace();
    let decorated = text.starts_with(['"', '\'']) || words.any(|word| word.starts_with(['#', ';']));
    !text.is_empty() && (!decorated || Path::new(text).exists())
}

/// Whether they differ only in case, punctuation and one typing slip, or two in a long name.
fn resembles(key: &str, name: &str) -> bool {
    let letters = |text: &str| {
        text.to_lowercase()
            .replace(|c: char| !c.is_alphanumeric(), "")
    };
    let slips = (name.len() / 5).min(2);
    strsim::osa_distance(&letters(key), &letters(name)) <= slips
}
