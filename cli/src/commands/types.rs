//! `dss types`

use std::io::Write;

use opal_dss::TypeId;

use crate::buffer::{Dialect, Speech, with_dialect};
use crate::console::Console;
use crate::failure::{Failure, Outcome};
use crate::table::Table;

/// List the registered types, or show the wire layout of one
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dss types
  dss types job
  dss types --dialect pmix 24")]
pub(crate) struct Types {
    /// The wire format
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    dialect: Dialect,
    /// A type's name or id
    name: Option<String>,
}

impl Types {
    pub(crate) fn run(&self, console: &mut Console) -> Outcome {
        with_dialect!(self.dialect, D => self.show::<D>(console))
    }

    fn show<D: Speech>(&self, console: &mut Console) -> Outcome {
        let registry = D::registry();
        let Some(name) = &self.name else {
            let mut table = Table::new(["ID", "NAME"]);
            for ty in registry.iter() {
                table.push([
                    ty.id().map_or("-".into(), |id| id.to_string()),
                    ty.name().into(),
                ]);
            }
            return Ok(table.write(&mut console.out, console.painter)?);
        };
        let by_id = name.parse().ok().and_then(|id| registry.by_id(TypeId(id)));
        let ty = by_id
            .map_or_else(|| D::find(name), Ok)
            .map_err(Failure::Usage)?;
        Ok(writeln!(console.out, "{}", ty.schema())?)
    }
}
