//! `dss encode`

use std::io::{self, IsTerminal, Write};

use opal_dss::{Buffer, Opal};

use crate::buffer::document::{Call, Document, Parsed};
use crate::buffer::{Dialect, Mode, Sealing, weight, with_dialect};
use crate::console::Console;
use crate::failure::{Failure, Outcome};
use crate::form::as_text;
use crate::input::Input;
use crate::schema::Schema;
use crate::text::Hex;

/// Turn the JSON of `dss decode --json` back into a buffer
///
/// The bytes go to standard output. A terminal is shown them as hex, unless they are sealed text.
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
    /// A schema file, whose types the JSON may name
    #[arg(long, value_name = "FILE")]
    schema: Option<Input>,
    /// The most JSON to take. Its values may take 11 times as much memory
    #[arg(long, value_name = "MB", default_value_t = 64)]
    max_size: u32,
    /// The JSON, or - for standard input
    file: Input,
}

type Json = Document<Vec<Call<Parsed>>>;

/// How many bytes of memory each byte of `--max-size` allows. The JSON of `dss decode` needs no
/// more, since it gives each value an indented line.
const MEMORY_PER_BYTE: u64 = 11;
const MB: u64 = 1_000_000;

impl Encode {
    pub(crate) fn run(&self, console: &mut Console) -> Outcome {
        let documents = self.documents()?;
        let schema = self.schema.as_ref().map(Schema::read).transpose()?;
        let is_line = |document: &Json| document.sealed == Some(Sealing::Text) && !document.framed;
        let (is_text, count) = (documents.iter().all(is_line), documents.len());
        let mut bytes = Vec::new();
        for (number, document) in (1..).zip(documents) {
            let end = if count > 1 && is_line(&document) {
                "\n"
            } else {
                ""
            };
            let place = if count > 1 {
                format!("buffer {number}: ")
            } else {
                String::new()
            };
            self.encode(document, schema.as_ref(), &place, &mut bytes)?;
            bytes.extend(end.as_bytes());
        }
        let out = &mut console.out;
        Ok(match (io::stdout().is_terminal(), is_text) {
            (false, _) => out.write_all(&bytes),
            (true, true) => writeln!(out, "{}", String::from_utf8_lossy(&bytes).trim_end()),
            (true, _) => bytes
                .chunks(16)
                .try_for_each(|row| writeln!(out, "{:#}", Hex(row))),
        }?)
    }

    fn encode(
        &self,
        document: Json,
        schema: Option<&Schema>,
        place: &str,
        into: &mut Vec<u8>,
    ) -> Outcome {
        let mode = self.mode.or(document.mode).unwrap_or_default();
        let dialect = self
            .dialect
            .or(document.dialect)
            .or_else(|| schema?.dialect());
        let (sealed, is_framed) = (document.sealed, document.framed);
        let bytes = with_dialect!(dialect.unwrap_or_default(), D => {
            schema.map(Schema::adopt::<D>).transpose()?;
            let packed = document.pack::<D>(mode);
            let buffer = packed.map_err(|problem| self.file.bad(format_args!("{place}{problem}")))?;
            drop(document);
            match sealed {
                Some(sealing) => sealing.apply(&buffer).into(),
                None => buffer.into_remaining(),
            }
        });
        if !is_framed {
            return Ok(into.write_all(&bytes)?);
        }
        let frame = Buffer::from_bytes(Opal, mode.into(), bytes).write_to(into, usize::MAX);
        frame.map_err(|error| self.file.bad(format_args!("{place}{error}")))
    }

    fn documents(&self) -> Result<Vec<Json>, Failure> {
        let limit = u64::from(self.max_size) * MB;
        let json = self.file.read_up_to(limit + 1)?;
        if json.len() as u64 > limit {
            return Err(self.file.bad(format_args!(
                "the JSON is larger than the limit of {} MB\nIf it fits in memory \
                 {MEMORY_PER_BYTE} times over, raise --max-size.",
                self.max_size
            )));
        }
        let weight = weight::of_json(as_text(&json).0.as_bytes());
        if weight > MEMORY_PER_BYTE * limit {
            return Err(self.file.bad(format_args!(
                "its values would take {} MB of memory, and the limit is {} MB\nIf they fit, \
                 give --max-size {}.",
                weight.div_ceil(MB),
                MEMORY_PER_BYTE * limit / MB,
                weight.div_ceil(MEMORY_PER_BYTE * MB)
            )));
        }
        Document::parse(&json).map_err(|problem| self.file.bad(problem))
    }
}
