//! Runs every law on every type of a compiled batch.

use std::collections::HashMap;
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::rc::Rc;

use fastrand::Rng;
use opal_dss::{Coding, Mode, Opal, Pmix, PmixV3};

use super::case::{Case, Subject};
use super::reference::{self, Transcript};
use super::report::Report;
use super::versions::Relative;
use super::{Verdict, breach, c, files, readers, reuse, round_trip, upgrades, versions, work};
use crate::generate::{self, Entry};
use crate::grammar::Choose;
use crate::grammar::declaration::Declaration;
use crate::model::draw;
use crate::support::{Codec, Form, Value};

/// How many values to draw for each type in each dialect. Each is sent in both modes.
const VALUES: usize = 40;

type Codecs<D> = HashMap<&'static str, Codec<D>>;

/// The declarations of one seed, and their compiled code.
pub struct Batch {
    seed: u64,
    entries: Vec<Entry>,
    opal: Codecs<Opal>,
    pmix: Codecs<Pmix>,
    pmix_v3: Codecs<PmixV3>,
}

impl Batch {
    /// Makes the declarations that [`source`](crate::source) wrote for these arguments.
    pub fn new(seed: u64, count: usize) -> Self {
        Self {
            seed,
            entries: generate::entries(seed, count),
            opal: HashMap::new(),
            pmix: HashMap::new(),
            pmix_v3: HashMap::new(),
        }
    }

    /// Gives the code of a declaration for the DSS.
    pub fn opal(&mut self, name: &'static str, codec: Codec<Opal>) {
        self.opal.insert(name, codec);
    }

    /// Gives the code of a declaration for PMIx.
    pub fn pmix(&mut self, name: &'static str, codec: Codec<Pmix>) {
        self.pmix.insert(name, codec);
    }

    /// Gives the code of a declaration for PMIx's v3 coding.
    pub fn pmix_v3(&mut self, name: &'static str, codec: Codec<PmixV3>) {
        self.pmix_v3.insert(name, codec);
    }

    /// Holds random values to the laws. They depend on the seed alone.
    pub fn run(&self) -> Report {
        self.run_for(Purpose::Laws(None))
    }

    pub(super) fn run_for(&self, purpose: Purpose) -> Report {
        let mut run = Run {
            rng: Rng::with_seed(self.seed),
            purpose,
            report: Report::new(self.seed),
        };
        for entry in &self.entries {
            run.entry(entry, &self.opal);
            run.entry(entry, &self.pmix);
            run.entry(entry, &self.pmix_v3);
        }
        if let Purpose::Laws(_) = run.purpose {
            upgrades::check(&self.versions(&self.opal), &mut run.rng, &mut run.report);
            upgrades::check(&self.versions(&self.pmix), &mut run.rng, &mut run.report);
            upgrades::check(&self.versions(&self.pmix_v3), &mut run.rng, &mut run.report);
        }
        run.report
    }

    /// Sends values through generated C, which is built in `folder`.
    pub(super) fn run_in_c(&self, folder: &Path) -> io::Result<()> {
        let rng = &mut Rng::with_seed(self.seed);
        c::check(&self.versions(&self.opal), folder, rng)?;
        c::check(&self.versions(&self.pmix), folder, rng)
    }

    /// Every version of every declaration that has code in this coding.
    fn versions<'a, D: Coding>(&'a self, codecs: &'a Codecs<D>) -> Vec<Subject<'a, D>> {
        let all = self.entries.iter().flat_map(|entry| {
            [&entry.declaration]
                .into_iter()
                .chain(&entry.older)
                .chain(&entry.changed)
        });
        all.filter_map(|declaration| subject(declaration, codecs))
            .collect()
    }
}

pub(super) enum Purpose {
    /// To check the laws, and to compare with a reference if there is one.
    Laws(Option<Transcript>),
    /// To print a line for each case: its label, a colon and its entry.
    Transcript,
}

struct Run {
    rng: Rng,
    purpose: Purpose,
    report: Report,
}

impl Run {
    fn entry<D: Coding>(&mut self, entry: &Entry, codecs: &Codecs<D>) {
        let Some(newer) = subject(&entry.declaration, codecs) else {
            return;
        };
        let older = entry.older.as_ref().and_then(|it| subject(it, codecs));
        self.subject(entry, newer, older.map(Relative::Older));
        if let Some(older) = older {
            self.subject(entry, older, Some(Relative::Newer(newer)));
        }
    }

    fn subject<D: Coding>(
        &mut self,
        entry: &Entry,
        subject: Subject<D>,
        relative: Option<Relative<D>>,
    ) {
        for number in 0..VALUES {
            let (form, value) = &self.draw(subject.declaration);
            for mode in [Mode::Plain, Mode::Described] {
                let case = Case {
                    subject,
                    mode,
                    form: *form,
                    value,
                };
                // A generator of its own keeps the later values the same whatever the library does.
                let mut rng = self.rng.fork();
                let name = &subject.declaration.name;
                let label = format!("{name} {} {mode} {form:?} {number}", D::NAME);
                let Purpose::Laws(reference) = &self.purpose else {
                    println!("{label}: {}", reference::entry(&case));
                    continue;
                };
                let mut arrives = false;
                let verdict = without_panic(|| {
                    if let Some(transcript) = reference {
                        reference::check(&case, transcript.get(&label))?;
                    }
                    let Some(bytes) = round_trip::check(&case)? else {
                        return Ok(());
                    };
                    arrives = true;
                    work::check(&case)?;
                    files::check(&case, &bytes)?;
                    relative.map_or(Ok(()), |it| versions::check(&case, it, &bytes))?;
                    readers::check(&case, &bytes, &mut rng)?;
                    reuse::check(&case, &bytes, &mut rng)
                });
                self.report.add(entry, &label, value, arrives, verdict);
            }
        }
    }

    fn draw(&mut self, declaration: &Declaration) -> (Form, Value) {
        let rng = &mut self.rng;
        if rng.percent(70) {
            return (Form::Alone, draw::declared(declaration, 0, rng));
        }
        let elements = (0..rng.below(4)).map(|_| draw::declared(declaration, 0, rng));
        (Form::Slice, Value::List(elements.collect()))
    }
}

/// `None` if the declaration is not run in this dialect.
fn subject<'a, D: Coding>(
    declaration: &'a Rc<Declaration>,
    codecs: &'a Codecs<D>,
) -> Option<Subject<'a, D>> {
    let codec = codecs.get(declaration.name.as_str())?;
    Some(Subject { declaration, codec })
}

fn without_panic(check: impl FnOnce() -> Verdict) -> Verdict {
    panic::catch_unwind(AssertUnwindSafe(check))
        .unwrap_or_else(|_| breach!("it panics", "the message is on standard error"))
}
