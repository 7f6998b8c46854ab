//! `dss decode`

use opal_dss::dynamic::Type;
use opal_dss::seal::{self, OpenError};
use opal_dss::{Buffer, Opal, Pmix};

use crate::buffer::document::Document;
use crate::buffer::{Dialect, Mode, Reading, Speech, diagnosis, listing};
use crate::console::Console;
use crate::failure::{Failure, Outcome};
use crate::form::{Form, as_text};
use crate::input::Input;
use crate::json;

/// Print a buffer as a tree, or as JSON
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dss decode message.bin
  dss decode --types daemon_cmd,job launch.hex
  echo 09 00000001 09 0000002a | dss decode --hex -
  dss decode --dialect pmix --types proc,info --json gdb.txt")]
pub(crate) struct Decode {
    /// The wire format [default: opal, or what a sealed buffer says]
    #[arg(long, value_enum, ignore_case = true)]
    dialect: Option<Dialect>,
    /// The buffer's mode [default: detected]
    #[arg(long, value_enum, ignore_case = true)]
    mode: Option<Mode>,
    /// The type of each pack call, as `dss types` lists them: needed for a plain buffer, checked
    /// for a described one
    #[arg(long, value_name = "T,T,...", value_delimiter = ',')]
    types: Option<Vec<String>>,
    /// How the file spells the bytes [default: detected]
    #[arg(long, value_enum, ignore_case = true)]
    form: Option<Form>,
    /// The bytes after the XML of a PMIx topology: 32 with hwloc 2.9, 33 with hwloc 2.12
    #[arg(long, value_name = "BYTES")]
    topology_tail: Option<u8>,
    /// Print JSON that `dss encode` turns back into the buffer
    #[arg(long)]
    json: bool,
    /// Show each field beside its offset and bytes
    #[arg(long, conflicts_with = "json")]
    hex: bool,
    /// The buffer, bare or sealed, or - for standard input
    file: Input,
}

/// What came of taking the file to be in one form.
struct Attempt<D: Speech> {
    buffer: Buffer<D>,
    reading: Reading<D>,
}

impl Decode {
    pub(crate) fn run(&self, console: &mut Console) -> Outcome {
        let file = self.file.read()?;
        let mut readings = self.readings(&file);
        let first = readings.next().expect("any file can be read as binary");
        let is_sealed_pmix = || {
            let opened = first.1.as_ref().map(|bytes| seal::open(Opal, bytes));
            matches!(opened, Ok(Err(OpenError::WrongDialect { .. })))
        };
        match self.dialect {
            Some(Dialect::Pmix) => self.decode::<Pmix>(first, readings, console),
            None if is_sealed_pmix() => self.decode::<Pmix>(first, readings, console),
            Some(Dialect::Opal) | None => self.decode::<Opal>(first, readings, console),
        }
    }

    /// The bytes that the file could stand for, likeliest first.
    fn readings<'a>(
        &self,
        file: &'a [u8],
    ) -> impl Iterator<Item = (Form, Result<Vec<u8>, String>)> + use<'a> {
        let (text, _) = as_text(file);
        let is_sealed_text = self.form.is_none() && text.trim_start().starts_with("dss:");
        // Mail and editors wrap the sealed line.
        let line = is_sealed_text.then(|| text.split_whitespace().collect::<String>());
        let forms = match self.form {
            _ if is_sealed_text => Vec::new(),
            Some(form) => vec![form],
            None => Form::candidates(file),
        };
        let sealed = line.map(|line| (Form::Binary, Ok(line.into_bytes())));
        sealed
            .into_iter()
            .chain(forms.into_iter().map(|form| (form, form.read(file))))
    }

    fn decode<D: Speech>(
        &self,
        (likeliest, bytes): (Form, Result<Vec<u8>, String>),
        mut others: impl Iterator<Item = (Form, Result<Vec<u8>, String>)>,
        console: &mut Console,
    ) -> Outcome {
        let types = self.types::<D>()?;
        let attempt = |bytes| self.attempt(bytes, types.as_deref());
        let is_good = |attempt: &Attempt<D>| attempt.reading.fault.is_none();
        let mut outcome = bytes
            .map_err(|problem| self.unreadable(likeliest, &problem))
            .and_then(attempt);
        if !outcome.as_ref().is_ok_and(is_good)
            && let Some((form, good)) = others.find_map(|(form, bytes)| {
                // Nothing is not a better reading of a file that holds something.
                let bytes = bytes.ok().filter(|bytes| !bytes.is_empty())?;
                Some((form, attempt(bytes).ok().filter(is_good)?))
            })
        {
            let (likeliest, form) = (likeliest.name(), form.name());
            console.warn(&format!(
                "{} looks like {likeliest} but decodes only as {form}: --form settles it",
                self.file
            ))?;
            outcome = Ok(good);
        }
        self.show(&outcome?, console)
    }

    fn types<D: Speech>(&self) -> Result<Option<Vec<Type<D>>>, Failure> {
        let find_all = |names: &Vec<String>| {
            names
                .iter()
                .flat_map(|name| name.split_whitespace())
                .map(D::find)
                .collect::<Result<_, _>>()
        };
        self.types
            .as_ref()
            .map(find_all)
            .transpose()
            .map_err(Failure::Usage)
    }

    fn unreadable(&self, form: Form, problem: &str) -> Failure {
        let advice = if self.form.is_none() {
            "\nIf it is in another form, name that with --form."
        } else {
            ""
        };
        self.file
            .bad(format_args!("read as {}: {problem}{advice}", form.name()))
    }

    fn attempt<D: Speech>(
        &self,
        bytes: Vec<u8>,
        types: Option<&[Type<D>]>,
    ) -> Result<Attempt<D>, Failure> {
        let mut buffer = if seal::is_sealed(&bytes) {
            self.unseal(&bytes)?
        } else {
            self.bare(bytes, types.is_some())
        };
        if let Some(len) = self.topology_tail {
            buffer = D::with_topology_tail(buffer, len);
        }
        if types.is_none() && buffer.mode() == opal_dss::Mode::Plain && !buffer.is_empty() {
            return Err(Failure::Usage(format!(
                "{} is a plain buffer, which does not say what types it holds\nName each pack call with \
                 --types, as in --types jobid,string; `dss types` lists the names.",
                self.file
            )));
        }
        Ok(Attempt {
            reading: Reading::of(buffer.reader(), types),
            buffer,
        })
    }

    fn unseal<D: Speech>(&self, sealed: &[u8]) -> Result<Buffer<D>, Failure> {
        let buffer = seal::open(D::default(), sealed).map_err(|error| self.file.bad(error))?;
        match self.mode.map(opal_dss::Mode::from) {
            Some(asked) if asked != buffer.mode() => Err(self.file.bad(format_args!(
                "the sealed buffer is {}, not {asked}",
                buffer.mode()
            ))),
            _ => Ok(buffer),
        }
    }

    fn bare<D: Speech>(&self, bytes: Vec<u8>, has_types: bool) -> Buffer<D> {
        let detected = match D::detect_mode(&bytes) {
            // Without types, only the described reading can say what is wrong with such bytes.
            _ if !has_types && diagnosis::mistaken_identity::<D>(&bytes).is_some() => {
                Mode::Described
            }
            None if !has_types && !bytes.is_empty() => Mode::Described,
            mode => mode.map_or(Mode::Plain, Mode::from),
        };
        Buffer::from_bytes(D::default(), self.mode.unwrap_or(detected).into(), bytes)
    }

    fn show<D: Speech>(
        &self,
        Attempt { buffer, reading }: &Attempt<D>,
        console: &mut Console,
    ) -> Outcome {
        if self.json {
            json::write_pretty(
                &mut console.out,
                &Document::of(reading, buffer.mode().into(), self.topology_tail),
            )?;
        } else {
            listing::write(&mut console.out, console.painter, buffer, reading, self.hex)?;
        }
        if let Some(error) = &reading.fault {
            let cause = diagnosis::likely_cause(error, buffer, self.types.is_some());
            return Err(self
                .file
                .bad(diagnosis::explain(error, buffer.as_bytes(), &cause)));
        }
        if self.json && !reading.repacks_to(buffer) {
            console.warn(
                "`dss encode` will write these values in their usual spelling, which this buffer departs \
                 from: by a peer's integer width, a decimal comma or the fields of a later version, say",
            )?;
        }
        Ok(())
    }
}
