//! Settings, from an INI file or from code.

mod check;
mod file;
mod value;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

pub use self::value::Setting;
use crate::error::{At, Error, Result};
use crate::id::InstanceId;

const MASTER: &str = "Master";
/// How the name of a client's section begins.
const CLIENT: &str = "Client-";
pub(crate) const MAX_WORKERS: u16 = 1024;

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
    ///
    /// A bad value, or a misspelt or misplaced key, is an error that names its line.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bad = |cause: String| Error::Config(format!("{}: {cause}", path.display()));
        let entries = file::parse(&fs::read_to_string(path).at(path)?).map_err(bad)?;
        let mut config = entries.iter().fold(Self::new(""), |config, entry| {
            config.with(&entry.section, &entry.key, &entry.value)
        });
        for entry in &entries {
            config
                .check_setting(&entry.section, &entry.key, &entry.value)
                .map_err(|cause| bad(format!("line {}: {cause}", entry.line)))?;
        }
        let required = |key| {
            let value = config.master::<String>(key);
            value.ok_or_else(|| bad(format!("[Master] has no {key}")))
        };
        let (directory, instance) = (required("WorkingDirectory")?, required("InstanceUUID")?);
        (config.directory, config.instance) = (directory.into(), instance.parse().ok());
        Ok(config)
    }

    /// Sets a key in the section `Master` or `Client-NAME`. Opening a master checks it.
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
        self.lookup(&format!("{CLIENT}{client}"), key)
    }

    /// A setting of a client, or of the master if the client has no such key. It is `None` if the
    /// value that applies is not a `T`.
    pub fn get<T: Setting>(&self, client: &str, key: &str) -> Option<T> {
        let text: String = self.client(client, key).or_else(|| self.master(key))?;
        T::parse(&text)
    }

    /// The settings that a client's program is told, as environment variables.
    pub(crate) fn environment(&self, client: &str) -> BTreeMap<String, String> {
        let keys: String = self.get(client, "SendCfgKeys").unwrap_or_default();
        let keys = split_keys(&keys).chain(["LogLevel"]);
        keys.filter_map(|key| Some((format!("MW_{key}"), self.get(client, key)?)))
            .collect()
    }

    pub(crate) fn check(&self) -> Result<()> {
        for (section, settings) in &self.sections {
            for (key, value) in settings {
                self.check_setting(section, key, value)
                    .map_err(Error::Config)?;
            }
        }
        Ok(())
    }

    fn lookup<T: Setting>(&self, section: &str, key: &str) -> Option<T> {
        T::parse(self.sections.get(section)?.get(key)?)
    }
}

fn split_keys(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', ';', ' ', '\t'])
        .filter(|key| !key.is_empty())
}
