//! `dss schema`

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::console::Console;
use crate::failure::{Failure, Outcome};
use crate::input::Input;
use crate::schema::Schema;
use crate::text::Count;

/// Check an upgrade, or write C code, from the schema files that `Type::to_json` writes
#[derive(clap::Subcommand)]
#[command(after_help = "\
Examples:
  dss schema check released.json wire.json
  dss schema c wire.json --out src/wire")]
pub(crate) enum SchemaCommand {
    /// Succeed only if each version reads what the other writes, with the same meaning
    #[command(after_help = "\
Examples:
  dss schema check released.json current.json
  git show v1.4:wire.json | dss schema check - wire.json")]
    Check {
        /// A path whose breaks you vouch for, such as a field that is packed by hand
        #[arg(long, value_name = "PATH")]
        except: Vec<String>,
        /// The older version's schema file, or - for standard input
        old: Input,
        /// The newer version's
        new: Input,
    },
    /// Write a C header and source file that pack and unpack the types
    #[command(after_help = "\
Examples:
  dss schema c wire.json --out src/wire")]
    C {
        /// Where to write, without .h and .c. Its last part starts every name in the code
        #[arg(long, value_name = "PATH")]
        out: PathBuf,
        /// The schema file, or - for standard input
        file: Input,
    },
}

impl SchemaCommand {
    pub(crate) fn run(&self, console: &mut Console) -> Outcome {
        match self {
            Self::Check { except, old, new } => check(old, new, except, console),
            Self::C { out, file } => write_c(file, out),
        }
    }
}

fn check(old: &Input, new: &Input, except: &[String], console: &mut Console) -> Outcome {
    let mut comparison = Schema::read(old)?.file.compare(&Schema::read(new)?.file);
    comparison
        .breaks
        .retain(|found| !except.contains(&found.path));
    let verdict = match comparison.breaks.len() {
        0 => "Each version reads what the other writes.".into(),
        breaks => format!(
            "The versions are not compatible: {}.",
            Count(breaks, "break")
        ),
    };
    let written = writeln!(console.out, "{comparison}{verdict}").and_then(|()| console.out.flush());
    // The verdict stands even if nobody reads the output.
    if comparison.is_compatible() {
        Ok(written?)
    } else {
        Err(Failure::Verdict)
    }
}

fn write_c(input: &Input, out: &Path) -> Outcome {
    let name = out.file_name().unwrap_or_default().to_string_lossy();
    let name = name
        .strip_suffix(".c")
        .or(name.strip_suffix(".h"))
        .unwrap_or(&name);
    let files = Schema::read(input)?.file.to_c(name).map_err(|refusals| {
        let lines = refusals.iter().map(|refusal| format!("\n  {refusal}"));
        input.bad(format_args!(
            "no C code can be written for it:{}",
            String::from_iter(lines)
        ))
    })?;
    let outputs = [("h", files.header), ("c", files.source)]
        .map(|(ending, text)| (out.with_file_name(format!("{name}.{ending}")), text));
    for (path, text) in &outputs {
        let notice = text.lines().next().unwrap_or_default();
        if fs::read(path)
            .is_ok_and(|there| !there.is_empty() && !there.starts_with(notice.as_bytes()))
        {
            return Err(Failure::Data(format!(
                "{} was not generated, so it is left alone: move it, or choose another --out",
                path.display()
            )));
        }
    }
    outputs.iter().try_for_each(|(path, text)| {
        fs::write(path, text)
            .map_err(|error| Failure::Data(format!("cannot write {}: {error}", path.display())))
    })
}
