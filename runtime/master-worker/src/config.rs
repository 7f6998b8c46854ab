//! Settings, from an INI file or from code.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ini::{Ini, ParseOption};

use crate::error::{At, Error, Result};
use crate::id::InstanceId;

const MASTER: &str = "Master";

/// The settings of a master and of its clients, the programs that it runs.
#[derive(Clone, Debug)]
pub struct Config {
    pub(crate) directory: PathBuf,
    pub(crate) instance: Option<InstanceId>,
    sections: BTreeMap<String, BTreeMap<String, String>>,
}

impl Config {
    /// The customary name of the file.
    pub const DEFAULT_FILE: &str = "master-worker.conf";

    /// No settings but the working directory, which will remember an instance id of its own.
    pub fn new(directory: impl Into<PathBuf>) -> Self {
        Self {
            directory: directory.into(),
            instance: None,
            sections: BTreeMap::new(),
        }
    }

    /// Reads an INI file whose `[Master]` has an absolute `WorkingDirectory` and an `InstanceUUID`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bad = |cause: String| Error::Config(format!("{}: {cause}", path.display()));
        let verbatim = ParseOption {
            enabled_quote: false,
            enabled_escape: false,
            ..Default::default()
        };
        let ini = Ini::load_from_str_opt(&fs::read_to_string(path).at(path)?, verbatim)
            .map_err(|cause| bad(cause.to_string()))?;

        let mut config = Self::new("");
        for (section, settings) in &ini {
            for (key, value) in settings {
                let section = section.ok_or_else(|| bad(format!("{key} is in no section")))?;
                config = config.with(section, key, value);
            }
        }
        config.directory = config
            .master("WorkingDirectory")
            .filter(|directory: &PathBuf| directory.is_absolute())
            .ok_or_else(|| bad("[Master] needs an absolute WorkingDirectory".into()))?;
        let instance = config
            .master("InstanceUUID")
            .and_then(|id: String| id.parse().ok());
        config.instance =
            Some(instance.ok_or_else(|| bad("[Master] needs a UUID as InstanceUUID".into()))?);
        Ok(config)
    }

    /// Sets a key in the section `Master` or `Client-NAME`.
    #[must_use]
    pub fn with(mut self, section: &str, key: &str, value: &str) -> Self {
        self.sections
            .entry(section.into())
            .or_default()
            .insert(key.into(), value.into());
        self
    }

    /// A setting in `[Master]`, if it is there and is a `T`.
    pub fn master<T: Setting>(&self, key: &str) -> Option<T> {
        self.lookup(MASTER, key)
    }

    /// A setting in `[Client-NAME]`, if it is there and is a `T`.
    pub fn client<T: Setting>(&self, client: &str, key: &str) -> Option<T> {
        self.lookup(&format!("Client-{client}"), key)
    }

    /// A setting of a client, falling back on that of the master.
    pub fn get<T: Setting>(&self, client: &str, key: &str) -> Option<T> {
        self.client(client, key).or_else(|| self.master(key))
    }

    /// The settings that a client's program is told, as environment variables.
    pub(crate) fn environment(&self, client: &str) -> BTreeMap<String, String> {
        let keys: String = self.get(client, "SendCfgKeys").unwrap_or_default();
        let keys = keys.split([',', ';', ' ']).chain(["LogLevel"]);
        keys.filter_map(|key| Some((format!("MW_{key}"), self.get(client, key)?)))
            .collect()
    }

    fn lookup<T: Setting>(&self, section: &str, key: &str) -> Option<T> {
        T::parse(self.sections.get(section)?.get(key)?)
    }
}

/// A type that a setting can be read as.
pub trait Setting: Sized {
    /// The value that the text spells, if any.
    fn parse(text: &str) -> Option<Self>;
}

impl Setting for String {
    fn parse(text: &str) -> Option<Self> {
        Some(text.into())
    }
}

impl Setting for PathBuf {
    fn parse(text: &str) -> Option<Self> {
        Some(text.into())
    }
}

impl Setting for bool {
    fn parse(text: &str) -> Option<Self> {
        match text.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        }
    }
}

impl Setting for i64 {
    fn parse(text: &str) -> Option<Self> {
        let (number, scale) = split_suffix(text)?;
        number.parse::<Self>().ok()?.checked_mul(scale.into())
    }
}

impl Setting for f64 {
    fn parse(text: &str) -> Option<Self> {
        let (number, scale) = split_suffix(text)?;
        Some(number.parse::<Self>().ok()? * Self::from(scale))
    }
}

impl Setting for Duration {
    fn parse(text: &str) -> Option<Self> {
        Self::try_from_secs_f64(f64::parse(text)?).ok()
    }
}

fn split_suffix(text: &str) -> Option<(&str, u32)> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let scale = match text[number.len()..].to_ascii_lowercase().as_str() {
        "" => 1,
        "kb" | "kib" => 1 << 10,
        "mb" | "mib" => 1 << 20,
        "gb" | "gib" => 1 << 30,
        "min" => 60,
        "h" | "hour" => 60 * 60,
        "day" => 24 * 60 * 60,
        _ => return None,
    };
    Some((number.trim(), scale))
}
