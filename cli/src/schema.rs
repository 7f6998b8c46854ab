//! A schema file that is named on the command line.

use clap::ValueEnum;
use opal_dss::dynamic::Type;
use opal_dss::schema_file::SchemaFile;

use crate::buffer::{Dialect, Speech};
use crate::failure::Failure;
use crate::form::as_text;
use crate::input::Input;
use crate::registries;

pub(crate) struct Schema {
    pub file: SchemaFile,
    input: Input,
}

impl Schema {
    pub(crate) fn read(input: &Input) -> Result<Self, Failure> {
        // UTF-16 takes two bytes for each one of the limit.
        let bytes = input.read_up_to(2 * SchemaFile::MAX_LEN as u64 + 4)?;
        let (text, is_malformed) = as_text(&bytes);
        if is_malformed && text.len() <= SchemaFile::MAX_LEN {
            return Err(
                input.bad("it is not UTF-8, so it is no schema file as `Type::to_json` writes")
            );
        }
        let file = SchemaFile::from_json(&text).map_err(|error| input.bad(error))?;
        Ok(Self {
            file,
            input: input.clone(),
        })
    }

    pub(crate) fn dialect(&self) -> Option<Dialect> {
        Dialect::from_str(self.file.dialect(), false).ok()
    }

    /// Makes its types known to the command, and returns its root.
    pub(crate) fn adopt<D: Speech>(&self) -> Result<Type<D>, Failure> {
        let (mut registry, mut all) = (D::registry(), registries::current());
        let registered = self
            .file
            .register(&mut registry)
            .and_then(|()| self.file.root());
        *D::registry_in(&mut all) = registry;
        registries::choose(all);
        registered.map_err(|error| Failure::Usage(format!("{}: {error}", self.input)))
    }
}
