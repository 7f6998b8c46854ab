//! `dss decode`

use std::thread;

use clap::ValueEnum;
use opal_dss::seal::{self, OpenError};
use opal_dss::{Bytes, Opal};

use crate::buffer::document::Document;
use crate::buffer::unsaid::{ArrayForm, Unsaid};
use crate::buffer::{
    Buffer, Dialect, Mode, Reading, Speech, Type, diagnosis, listing, with_dialect,
};
use crate::console::Console;
use crate::failure::{Failure, Outcome};
use crate::form::{Form, plain_text};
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
    /// The bytes after the XML of a PMIx topology: 32 with hwloc 2.4 to 2.10, 33 with later ones
    /// [default: what fits the buffer]
    #[arg(long, value_name = "BYTES")]
    topology_tail: Option<u8>,
    /// What follows the tag of an untyped PMIx data array [default: sized]
    #[arg(long, value_enum, ignore_case = true, value_name = "FORM")]
    untyped_array: Option<ArrayForm>,
    /// Print JSON that `dss encode` turns back into the buffer
    #[arg(long)]
    json: bool,
    /// Show each field beside its offset and bytes
    #[arg(long, conflicts_with = "json")]
    hex: bool,
    /// The buffer, bare or sealed, or - for standard input
    file: Input,
}

/// As large as the main thread's stack. The deepest values need that much in a debug build.
const STACK_LEN: usize = 8 << 20;

/// A form of input, and the result of reading the file in that form.
type Spelling = (Form, Result<Bytes, String>);

/// The result of decoding the file in one form.
struct Attempt<D: Speech> {
    reading: Reading<D>,
    unsaid: Unsaid,
    /// If there is a fault, the settings that would avoid it.
    mended: Option<Unsaid>,
}

impl<D: Speech> Attempt<D> {
    fn of(buffer: Buffer<D>, unsaid: Unsaid, types: Option<&[Type<D>]>) -> Self {
        Self {
            reading: Reading::of(D::configure(buffer, unsaid), types),
            unsaid,
            mended: None,
        }
    }
}

impl Decode {
    pub(crate) fn run(&self, console: &mut Console) -> Outcome {
        let file = Bytes::from(self.file.read()?);
        let mut readings = self.readings(&file);
        let first = readings.next().expect("any file can be read as binary");
        let sealed_in = || match seal::open(Opal, first.1.as_ref().ok()?) {
            Err(OpenError::WrongDialect { found, .. }) => Dialect::from_str(found, false).ok(),
            _ => None,
        };
        let dialect = self.dialect.or_else(sealed_in).unwrap_or_default();
        with_dialect!(dialect, D => self.decode::<D>(first, readings, console))
    }

    /// The bytes that the file could stand for, likeliest first.
    fn readings<'a>(&self, file: &'a Bytes) -> impl Iterator<Item = Spelling> + use<'a> {
        let text = plain_text(file).unwrap_or_default();
        let is_sealed_text = self.form.is_none() && text.trim_start().starts_with("dss:");
        // Mail and editors wrap the sealed line.
        let line = is_sealed_text.then(|| text.split_whitespace().collect::<String>());
        let forms = match self.form {
            _ if is_sealed_text => Vec::new(),
            Some(form) => vec![form],
            None => Form::candidates(file),
        };
        let sealed = line.map(|line| (Form::Binary, Ok(line.into())));
        sealed
            .into_iter()
            .chain(forms.into_iter().map(|form| (form, form.read(file))))
    }

    fn decode<D: Speech>(
        &self,
        (likeliest, bytes): Spelling,
        mut others: impl Iterator<Item = Spelling>,
        console: &mut Console,
    ) -> Outcome {
        let types = self.types::<D>()?;
        let attempt = |bytes| self.attempt(bytes, types.as_deref());
        let is_good = |attempt: &Attempt<D>| attempt.reading.fault.is_none();
        let first = bytes.map_err(|problem| self.unreadable(likeliest, &problem));
        let first_bytes = first.as_ref().ok().cloned();
        let mut outcome = first.and_then(attempt);
        // Another form is worth trying only if it gives other bytes. An empty buffer always
        // decodes, so it does not count.
        let differs = |bytes: &Bytes| !bytes.is_empty() && Some(bytes) != first_bytes.as_ref();
        let decoded =
            |bytes: Result<Bytes, _>| attempt(bytes.ok().filter(differs)?).ok().filter(is_good);
        let (file, name) = (&self.file, likeliest.name());

        if outcome.as_ref().is_ok_and(is_good) {
            if likeliest.can_pass_for_hex()
                && others.any(|(form, bytes)| form == Form::Hex && decoded(bytes).is_some())
            {
                console.warn(&format!(
                    "{file} is ambiguous: it was read as a {name}, and decodes as hex too, \
                     to other values: --form settles it"
                ))?;
            }
        } else if let Some((form, good)) =
            others.find_map(|(form, bytes)| Some((form.name(), decoded(bytes)?)))
        {
            console.warn(&format!(
                "{file} looks like {name} but decodes only as {form}: --form settles it"
            ))?;
            outcome = Ok(good);
        } else if outcome.is_ok() && self.form.is_none() && likeliest.can_pass_for_hex() {
            console.warn(&format!(
                "{file} was read as a {name}: if it is in another form, name that with --form"
            ))?;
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
        bytes: Bytes,
        types: Option<&[Type<D>]>,
    ) -> Result<Attempt<D>, Failure> {
        let buffer = if seal::is_sealed(&bytes) {
            self.unseal(&bytes)?
        } else {
            self.bare(bytes, types.is_some())
        };
        if types.is_none() && buffer.mode() == opal_dss::Mode::Plain && !buffer.is_empty() {
            return Err(Failure::Usage(format!(
                "{} is a plain buffer, which does not say what types it holds\nName each pack call with \
                 --types, as in --types jobid,string; `dss types` lists the names.",
                self.file
            )));
        }
        let given = Unsaid {
            topology_tail: self.topology_tail,
            untyped_array: self.untyped_array,
        };
        let mut attempt = Attempt::of(buffer, given, types);
        if attempt.reading.fault.is_some() {
            attempt.mended = given.mend(&attempt.reading.buffer, types);
        }
        Ok(match attempt.mended {
            // A topology tail that fits is almost certainly right, so it is used without asking.
            // The form of an untyped array changes what the values mean, so it is only suggested.
            Some(mended)
                if given.topology_tail.is_none() && mended.untyped_array == given.untyped_array =>
            {
                Attempt::of(attempt.reading.buffer, mended, types)
            }
            _ => attempt,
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

    fn bare<D: Speech>(&self, bytes: Bytes, has_types: bool) -> Buffer<D> {
        let detected = match D::mode_of(&bytes) {
            // A plain buffer cannot be read without `--types`. Reading it as described at least
            // leads to a diagnosis.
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
        Attempt {
            reading,
            unsaid,
            mended,
        }: &Attempt<D>,
        console: &mut Console,
    ) -> Outcome {
        let (Console { out, painter }, buffer) = (&mut *console, &reading.buffer);
        let repacks = match self.json {
            // For a large buffer, `repacks` takes as long as writing the JSON, so they run side by
            // side.
            true => thread::scope(|scope| {
                let check = thread::Builder::new()
                    .stack_size(STACK_LEN)
                    .spawn_scoped(scope, || reading.fault.is_some() || reading.repacks())?;
                json::write_pretty(out, &Document::of(reading, *unsaid))?;
                Ok(check
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            }),
            false => listing::write(out, *painter, reading, self.hex).map(|()| true),
        }?;
        if let Some(error) = &reading.fault {
            let cause = match *mended {
                Some(mended) => unsaid.advice(mended),
                None => diagnosis::likely_cause(error, buffer, self.types.is_some()),
            };
            return Err(self
                .file
                .bad(diagnosis::explain(error, buffer.as_bytes(), &cause)));
        }
        if !repacks {
            console.warn(
                "`dss encode` will write these values in their usual spelling, which this buffer departs \
                 from: by a peer's integer width, a decimal comma or the fields of a later version, say",
            )?;
        }
        Ok(())
    }
}
