//! `dss decode`

mod series;

use std::{io, thread};

use clap::ValueEnum;
use opal_dss::dynamic::Type;
use opal_dss::seal::{self, Journal, JournalError, OpenError};
use opal_dss::{Buffer, Bytes, Opal};

use crate::buffer::document::Document;
use crate::buffer::unsaid::{ArrayForm, Unsaid};
use crate::buffer::{Dialect, Mode, Reading, Sealing, Speech, diagnosis, listing, with_dialect};
use crate::console::Console;
use crate::failure::{Failure, Outcome};
use crate::form::{Form, plain_text};
use crate::input::Input;
use crate::json;
use crate::paint::Painter;
use crate::schema::Schema;
use crate::text::clipped;
use crate::tree::Env;

/// Print a buffer as a tree, or as JSON
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dss decode message.bin
  dss decode --schema wire.json message.bin
  dss decode --schema wire.json --frames stream.bin
  dss decode --types daemon_cmd,job launch.hex
  echo 09 00000001 09 0000002a | dss decode --hex -
  dss decode --dialect pmix --types proc,info --json gdb.txt")]
pub(crate) struct Decode {
    /// The wire format [default: opal, or what a sealed buffer or the schema says]
    #[arg(long, value_enum, ignore_case = true)]
    dialect: Option<Dialect>,
    /// The buffer's mode [default: detected]
    #[arg(long, value_enum, ignore_case = true)]
    mode: Option<Mode>,
    /// The type of each pack call, as `dss types` lists them: needed for a plain buffer, checked
    /// for a described one
    #[arg(long, value_name = "T,T,...", value_delimiter = ',')]
    types: Option<Vec<String>>,
    /// A schema file. The buffer holds its root, unless --types names others of its types
    #[arg(long, value_name = "FILE")]
    schema: Option<Input>,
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
    /// The file is a stream of buffers, each after its size as a big-endian 32-bit number
    #[arg(long)]
    frames: bool,
    /// Print JSON that `dss encode` turns back into the buffer, sealed if it was
    #[arg(long)]
    json: bool,
    /// Show each field beside its offset and bytes
    #[arg(long, conflicts_with = "json")]
    hex: bool,
    /// A bare buffer or any number of sealed ones, or - for standard input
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
    sealed: Option<Sealing>,
    /// If there is a fault, the settings that would avoid it.
    mended: Option<Unsaid>,
}

impl<D: Speech> Attempt<D> {
    fn is_good(&self) -> bool {
        self.reading.fault.is_none()
    }

    /// The values as they would be printed, without the title.
    fn values(&self) -> io::Result<String> {
        let mut text = Vec::new();
        listing::write(&mut text, Painter::default(), &self.reading, false)?;
        let text = String::from_utf8_lossy(&text);
        Ok(text.split_once('\n').unwrap_or_default().1.into())
    }
}

impl Decode {
    pub(crate) fn run(&self, console: &mut Console) -> Outcome {
        let file = Bytes::from(self.file.read()?);
        let mut readings = self.readings(&file);
        let first = readings.next().expect("any file can be read as binary");
        let sealed_in = || match Journal::new(Opal, &first.1.as_ref().ok()?[..]).next()? {
            Err(JournalError::Refused {
                cause: OpenError::WrongDialect { found, .. },
                ..
            }) => Dialect::from_str(found, false).ok(),
            _ => None,
        };
        let schema = self.schema.as_ref().map(Schema::read).transpose()?;
        let dialect = self
            .dialect
            .or_else(sealed_in)
            .or_else(|| schema.as_ref()?.dialect());
        with_dialect!(dialect.unwrap_or_default(), D => {
            let root = schema.as_ref().map(Schema::adopt::<D>).transpose()?;
            let types = self.types::<D>()?.or(root.map(|root| vec![root]));
            match &first.1 {
                _ if self.frames => self.decode_frames(types.as_deref(), first, readings, console),
                Ok(bytes) if series::is_journal(bytes) => self.decode_journal(types.as_deref(), bytes, console),
                _ => self.decode(types, first, readings, console),
            }
        })
    }

    /// The bytes that the file could stand for, likeliest first.
    fn readings<'a>(&self, file: &'a Bytes) -> impl Iterator<Item = Spelling> + use<'a> {
        let text = plain_text(file).unwrap_or_default();
        let is_sealed_text = self.form.is_none() && text.trim_start().starts_with("dss:");
        // Mail and editors wrap a sealed line. Only the start of one has a colon.
        let line = is_sealed_text.then(|| {
            let joined = String::from_iter(text.split_whitespace());
            joined.replace("dss:", "\ndss:")[1..].to_owned()
        });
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
        types: Option<Vec<Type<D>>>,
        (likeliest, bytes): Spelling,
        others: impl Iterator<Item = Spelling>,
        console: &mut Console,
    ) -> Outcome {
        let attempt = |bytes| self.attempt(bytes, types.as_deref());
        let first = bytes.map_err(|problem| self.unreadable(likeliest, &problem));
        let first_bytes = first.as_ref().ok().cloned();
        let first = first.and_then(attempt);
        let rivals = Vec::from_iter(others.filter_map(|(form, bytes)| {
            let bytes = bytes
                .ok()
                .filter(|bytes| Some(bytes) != first_bytes.as_ref())?;
            Some((form, attempt(bytes).ok()?))
        }));
        let all = first.iter().map(|first| (likeliest, first));
        let all = all.chain(rivals.iter().map(|(form, rival)| (*form, rival)));
        let mut good = all.filter(|(_, attempt)| attempt.is_good());

        let (file, name) = (&self.file, likeliest.name());
        let Some(chosen @ (form, attempt)) = good.next() else {
            if first.is_ok() && self.form.is_none() && likeliest.can_pass_for_hex() {
                console.warn(&format!(
                    "{file} was read as a {name}: if it is in another form, name that with --form"
                ))?;
            }
            return self.show(&first?, console);
        };
        good.try_for_each(|rival| self.expect_same_values([chosen, rival]))?;
        if form != likeliest {
            console.warn(&format!(
                "{file} looks like {name} but decodes only as {}: --form settles it",
                form.name()
            ))?;
        }
        self.show(attempt, console)
    }

    /// Refuses a file that means different things in two forms, and shows the first difference.
    fn expect_same_values<D: Speech>(
        &self,
        [(one_form, one), (other_form, other)]: [(Form, &Attempt<D>); 2],
    ) -> Outcome {
        let (one, other) = (one.values()?, other.values()?);
        let mut pairs = one.split('\n').zip(other.split('\n'));
        match pairs.find(|(one, other)| one != other) {
            None => Ok(()),
            Some((one, other)) => Err(self.file.bad(format_args!(
                "it is ambiguous: name its form with --form\n  --form {} gives {}\n  --form {} gives {}",
                one_form.name(),
                clipped(one.trim_start()),
                other_form.name(),
                clipped(other.trim_start()),
            ))),
        }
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
        // No bytes are a valid buffer, but far more often what a failed command has left.
        if bytes.is_empty() && self.form.is_none() && types.is_none() {
            return Err(self.file.bad(
                "it holds no bytes\nIf the buffer really is empty, name the file's form with --form.",
            ));
        }
        self.attempt_bytes(bytes, types)
    }

    fn attempt_bytes<D: Speech>(
        &self,
        bytes: Bytes,
        types: Option<&[Type<D>]>,
    ) -> Result<Attempt<D>, Failure> {
        let sealed = Sealing::of(&bytes);
        let buffer = match sealed {
            Some(_) => seal::open(D::default(), &bytes).map_err(|error| self.file.bad(error))?,
            None => self.bare(bytes, types.is_some()),
        };
        self.attempt_buffer(buffer, sealed, types)
    }

    fn attempt_buffer<D: Speech>(
        &self,
        buffer: Buffer<D>,
        sealed: Option<Sealing>,
        types: Option<&[Type<D>]>,
    ) -> Result<Attempt<D>, Failure> {
        if let Some(asked) = self
            .mode
            .map(opal_dss::Mode::from)
            .filter(|&asked| asked != buffer.mode())
        {
            let mode = buffer.mode();
            return Err(self
                .file
                .bad(format_args!("the sealed buffer is {mode}, not {asked}")));
        }
        if types.is_none() && buffer.mode() == opal_dss::Mode::Plain && !buffer.is_at_end() {
            return Err(Failure::Usage(format!(
                "{} is a plain buffer, which does not say what types it holds\nName each pack call with \
                 --types, as in --types jobid,string; `dss types` lists the names. Or give --schema.{}",
                self.file,
                match !self.frames && series::is_framed(buffer.as_bytes()) {
                    true => "\nIt may also be a stream of frames, which --frames reads.",
                    false => "",
                }
            )));
        }
        let given = Unsaid {
            topology_tail: self.topology_tail,
            untyped_array: self.untyped_array,
        };
        let under = |unsaid| Attempt {
            reading: Reading::of(D::configure(buffer.clone(), unsaid), types),
            unsaid,
            sealed,
            mended: None,
        };
        let mut attempt = under(given);
        if !attempt.is_good() {
            attempt.mended = given.mend(&attempt.reading.buffer, types);
        }
        Ok(match attempt.mended {
            // A topology tail that fits is almost certainly right, so it is used without asking.
            // The form of an untyped array changes what the values mean, so it is only suggested.
            Some(mended)
                if given.topology_tail.is_none() && mended.untyped_array == given.untyped_array =>
            {
                under(mended)
            }
            _ => attempt,
        })
    }

    fn bare<D: Speech>(&self, bytes: Bytes, has_types: bool) -> Buffer<D> {
        let detected = match D::detect_mode(&bytes) {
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
            sealed,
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
                json::write_pretty(
                    out,
                    &Document::of(reading, *unsaid, *sealed).framed(self.frames),
                )?;
                Ok(check
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            }),
            false => listing::write(out, *painter, reading, self.hex).map(|()| true),
        }?;
        if let Some(error) = &reading.fault {
            let cause = match *mended {
                Some(mended) => unsaid.advice(mended),
                None if !self.frames
                    && sealed.is_none()
                    && series::is_framed(buffer.as_bytes()) =>
                {
                    "the file looks like a stream of frames, which --frames reads".into()
                }
                None if self.schema.is_some() && error.hint().is_none() => {
                    diagnosis::cause_under_schema(error).into()
                }
                None => diagnosis::likely_cause(error, buffer, self.types.is_some()),
            };
            return Err(self.file.bad(diagnosis::explain(
                error,
                buffer.as_bytes(),
                &cause,
                Env::Shown,
            )));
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
