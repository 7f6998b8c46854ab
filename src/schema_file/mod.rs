//! A type's schema as a file: to commit, to check an upgrade against, to decode with, and to write C from.
//! [The manual](crate::manual::schemas) has the format and its limits.
//!
//! ```
//! use opal_dss::dynamic::Type;
//! use opal_dss::schema_file::SchemaFile;
//! use opal_dss::{Opal, Pack, Unpack};
//!
//! #[derive(Pack, Unpack)]
//! struct Old { host: String, port: u16 }
//!
//! #[derive(Pack, Unpack)]
//! struct New { host: String, port: u32 }
//!
//! let committed = Type::<Opal>::of::<Old>().to_json();
//!
//! let comparison = SchemaFile::from_json(&committed)?.compare(&Type::<Opal>::of::<New>().into());
//! assert_eq!(comparison.breaks[0].to_string(), "new.port (both ways): was uint16, is uint32");
//! # Ok::<(), opal_dss::schema_file::SchemaError>(())
//! ```

mod primitive;

mod model;
mod tokens;

mod formula;
mod json;
mod validate;

mod compare;
mod export;

mod built_in;

mod c;
mod load;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

pub use self::c::{CFiles, Refusal};
pub use self::compare::{Break, Comparison, Direction};
use self::model::Document;
use crate::dynamic::{Registry, Type};
use crate::wire::coding::{Coding, Rules};

/// A type and every type inside it, with all that decides their bytes and their meaning.
///
/// Convert a [`Type`] with `into`, or read a file with [`from_json`](Self::from_json).
#[derive(Clone, Debug, PartialEq)]
pub struct SchemaFile(Document);

/// Why a schema file cannot be used. The message says where in the file the fault is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SchemaError(String);

impl SchemaFile {
    /// The largest file that is read, in bytes.
    pub const MAX_LEN: usize = 4 << 20;

    /// How many bytes of different files one program may turn into [types](Self::root).
    pub const MAX_LOADED: usize = 64 << 20;

    /// Reads a file, which may come from anyone.
    pub fn from_json(json: &str) -> Result<Self, SchemaError> {
        if json.len() > Self::MAX_LEN {
            return Err(SchemaError(format!(
                "a schema file may have {} MiB at most",
                Self::MAX_LEN >> 20
            )));
        }
        let document = json::parse(json).map_err(SchemaError)?;
        validate::document(&document).map_err(SchemaError)?;
        Ok(Self(document))
    }

    /// Writes the file, with one line for each field. The same type always gives the same text.
    pub fn to_json(&self) -> String {
        json::print(&self.0)
    }

    /// Returns the name of the dialect, which is `opal` or `pmix`.
    pub fn dialect(&self) -> &'static str {
        self.0.dialect.name()
    }

    /// Finds all that keeps this version and a `newer` one from reading each other's bytes with the
    /// same meaning.
    pub fn compare(&self, newer: &Self) -> Comparison {
        compare::documents(&self.0, &newer.0)
    }

    /// Writes C code that packs and unpacks the types with the dialect's own C library. The header
    /// is to be saved as `NAME.h`, and all that it declares starts with `NAME_`.
    ///
    /// # Errors
    ///
    /// Each field that the C library's interface cannot express.
    pub fn to_c(&self, name: &str) -> Result<CFiles, Vec<Refusal>> {
        c::files(&self.0, name)
    }

    /// Returns the root as a dynamic type, which packs and unpacks as the Rust type's did.
    ///
    /// Like a derived schema, this one stays in memory until the program ends, because errors and
    /// values refer to it. Loading an equal file again takes no more.
    ///
    /// # Errors
    ///
    /// If `C` is a coding of another dialect, or past [`MAX_LOADED`](Self::MAX_LOADED).
    pub fn root<C: Coding>(&self) -> Result<Type<C>, SchemaError> {
        self.expect_dialect::<C>()?;
        Ok(Type::following(load::loaded(&self.0)?.root))
    }

    /// Adds all the file's types to a registry, in the place of any that have the same id or name.
    /// They stay in memory as the [`root`](Self::root) does, and it fails likewise.
    pub fn register<C: Coding>(&self, registry: &mut Registry<C>) -> Result<(), SchemaError> {
        let root = self.root()?;
        for schema in &load::loaded(&self.0)?.types {
            registry.replace(Type::following(schema));
        }
        registry.replace(root);
        Ok(())
    }

    fn expect_dialect<C: Coding>(&self) -> Result<(), SchemaError> {
        if C::Dialect::FAMILY != self.0.dialect.family() {
            return Err(SchemaError(format!(
                "the schema is of the {} dialect, not {}",
                self.dialect(),
                C::NAME
            )));
        }
        Ok(())
    }
}

impl<C: Coding> From<Type<C>> for SchemaFile {
    fn from(ty: Type<C>) -> Self {
        let exported = || export::document::<C::Dialect>(ty.schema());
        Self(load::document_of(ty.schema()).unwrap_or_else(exported))
    }
}

impl<C: Coding> Type<C> {
    /// Writes the type's [schema file](SchemaFile). It needs the feature `schema`.
    pub fn to_json(&self) -> String {
        SchemaFile::from(*self).to_json()
    }

    /// Reads a schema file, and returns its [root](SchemaFile::root). It needs the feature `schema`.
    pub fn from_json(json: &str) -> Result<Self, SchemaError> {
        SchemaFile::from_json(json)?.root()
    }
}
