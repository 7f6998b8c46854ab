//! `dss encode`

use std::io::{self, IsTerminal, Write};

use crate::buffer::document::Document;
use crate::buffer::{Buffer, Dialect, Mode, with_dialect};
use crate::console::Console;
use crate::failure::Outcome;
use crate::input::Input;
use crate::text::Hex;

/// Turn the JSON of `dss decode --json` back into a buffer
///
/// The bytes go to standard output. A terminal is shown them as hex.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dss encode edited.json > message.bin
  dss decode --json debug.bin | dss encode --mode plain - > release.bin")]
pub(crate) struct Encode {
    /// The wire format [default: what the JSON says, or opal]
    #[arg(long, value_enum, ignore_case = true)]
    dialect: Option<Dialect>,
    /// The mode to write [default: what the JSON says, or plain]
    #[arg(long, value_enum, ignore_case = true)]
    mode: Option<Mode>,
    /// The most JSON to take. It is held as a tree, in several times as much memory
    #[arg(long, value_name = "MB", default_value_t = 64)]
    max_size: u32,
    /// The JSON, or - for standard input
    file: Input,
}

impl Encode {
    pub(crate) fn run(&self, console: &mut Console) -> Outcome {
        let limit = u64::from(self.max_size) * 1_000_000;
        let json = self.file.read_up_to(limit + 1)?;
        if json.len() as u64 > limit {
            return Err(self.file.bad(format_args!(
                "the JSON is larger than the limit of {} MB\nIt has to fit in memory several \
                 times over. If it does, raise --max-size.",
                self.max_size
            )));
        }
        let document = Document::parse(&json).map_err(|problem| self.file.bad(problem))?;
        let mode = self.mode.or(document.mode).unwrap_or_default();
        let dialect = self.dialect.or(document.dialect).unwrap_or_default();
        let bytes = with_dialect!(dialect, D => document.pack::<D>(mode).map(Buffer::into_bytes));
        let bytes = bytes.map_err(|problem| self.file.bad(problem))?;
        if io::stdout().is_terminal() {
            bytes
                .chunks(16)
                .try_for_each(|row| writeln!(console.out, "{:#}", Hex(row)))?;
        } else {
            console.out.write_all(&bytes)?;
        }
        Ok(())
    }
}
