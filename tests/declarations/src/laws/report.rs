//! What became of each case.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::hash::{DefaultHasher, Hasher};

use super::{Breach, Verdict, breach};
use crate::generate::Entry;
use crate::grammar::ty::Type;
use crate::support::Value;

/// The outcome of each case, by its label.
pub(super) type Transcript = BTreeMap<String, String>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Refused,
    /// The value arrives. Holds a hash of its bytes.
    Arrives(u64),
    /// It packs, but does not arrive.
    Lost,
}

impl Outcome {
    pub(super) fn arrives(bytes: &[u8]) -> Self {
        let mut hasher = DefaultHasher::new();
        hasher.write(bytes);
        Self::Arrives(hasher.finish())
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused => write!(f, "refused"),
            Self::Arrives(hash) => write!(f, "arrives {hash:016x}"),
            Self::Lost => write!(f, "lost"),
        }
    }
}

/// The result of a batch. It prints its failures, and then one line of totals.
pub struct Report {
    seed: u64,
    reference: Transcript,
    outcomes: Vec<(String, Outcome)>,
    /// How many cases break each law.
    breaches: BTreeMap<&'static str, usize>,
    /// The shortest account of each law that each declaration breaks.
    examples: BTreeMap<(&'static str, String), String>,
}

impl Report {
    pub(super) fn new(seed: u64, reference: Transcript) -> Self {
        Self {
            seed,
            reference,
            outcomes: Vec::new(),
            breaches: BTreeMap::new(),
            examples: BTreeMap::new(),
        }
    }

    /// Whether every case kept every law.
    pub fn is_clean(&self) -> bool {
        self.breaches.is_empty()
    }

    /// From 0 to 1. A library that refused everything would keep the laws, but score 0.
    pub fn share_arrived(&self) -> f64 {
        let outcomes = self.outcomes.iter();
        let arrived = outcomes.filter(|(_, outcome)| matches!(outcome, Outcome::Arrives(_)));
        arrived.count() as f64 / self.outcomes.len() as f64
    }

    /// A line for each case: its label, a colon and its outcome.
    pub(super) fn transcript(&self) -> String {
        let lines = self.outcomes.iter();
        lines
            .map(|(label, outcome)| format!("{label}: {outcome}\n"))
            .collect()
    }

    pub(super) fn add(
        &mut self,
        entry: &Entry,
        label: String,
        value: &Value,
        outcome: Outcome,
        verdict: Verdict,
    ) {
        for Breach { law, evidence } in [verdict, self.compare(&label, outcome)]
            .into_iter()
            .filter_map(Result::err)
        {
            *self.breaches.entry(law).or_default() += 1;
            let (seed, declarations) = (self.seed, declarations(entry));
            let account =
                format!("{law}: seed {seed}, {label}\n{declarations}\nsent {value}\n{evidence}");
            let key = (law, entry.declaration.name.clone());
            let example = self.examples.entry(key).or_default();
            if example.is_empty() || account.len() < example.len() {
                *example = account;
            }
        }
        self.outcomes.push((label, outcome));
    }

    fn compare(&self, label: &str, outcome: Outcome) -> Verdict {
        match self.reference.get(label) {
            None if self.reference.is_empty() => Ok(()),
            None => breach!("the transcript is of another batch", "it lacks this case"),
            Some(there) if there.starts_with("arrives") && *there != outcome.to_string() => {
                breach!(
                    "it arrives in the reference, and here is refused or has other bytes",
                    "there {there}\nhere  {outcome}"
                )
            }
            Some(_) => Ok(()),
        }
    }
}

/// The entry's declarations, and all that they hold.
fn declarations(entry: &Entry) -> String {
    let versions = entry.older.iter().chain([&entry.declaration]);
    let versions: Vec<_> = versions.cloned().map(Type::Declared).collect();
    let (mut seen, mut lines) = (BTreeSet::new(), Vec::new());
    for ty in versions.iter().flat_map(Type::descendants) {
        if let Type::Declared(declaration) = ty
            && seen.insert(&declaration.name)
        {
            lines.push(declaration.to_string());
        }
    }
    lines.join("\n")
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for example in self.examples.values() {
            writeln!(f, "FAILED: {example}\n")?;
        }
        for (law, count) in &self.breaches {
            writeln!(f, "{count:6} cases: {law}")?;
        }
        let (seed, cases) = (self.seed, self.outcomes.len());
        let percent = 100.0 * self.share_arrived();
        write!(
            f,
            "seed {seed}: {cases} cases, of which {percent:.0}% arrive"
        )
    }
}
