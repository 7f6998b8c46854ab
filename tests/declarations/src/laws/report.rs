//! What became of each case.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::{Breach, Verdict};
use crate::generate::Entry;
use crate::grammar::declaration::Declaration;
use crate::grammar::ty::Type;
use crate::support::Value;

/// The result of a batch. It prints its failures, and then one line of totals.
pub struct Report {
    seed: u64,
    cases: usize,
    arrived: usize,
    /// How many pairs of declarations were compared, and how many of those passed.
    pairs: (usize, usize),
    /// How many cases break each law.
    breaches: BTreeMap<&'static str, usize>,
    /// The shortest account of each law that each declaration breaks.
    examples: BTreeMap<(&'static str, String), String>,
}

impl Report {
    pub(super) fn new(seed: u64) -> Self {
        Self {
            seed,
            cases: 0,
            arrived: 0,
            pairs: (0, 0),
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
        self.arrived as f64 / self.cases as f64
    }

    /// How many pairs of different declarations passed the check of upgrades.
    pub fn compatible_pairs(&self) -> usize {
        self.pairs.1
    }

    /// There is a verdict if the pair passed.
    pub(super) fn add_pair(&mut self, [old, new]: [&Declaration; 2], verdict: Option<Verdict>) {
        self.pairs = (
            self.pairs.0 + 1,
            self.pairs.1 + usize::from(verdict.is_some()),
        );
        if let Some(Err(Breach { law, evidence })) = verdict {
            *self.breaches.entry(law).or_default() += 1;
            let account = format!("{law}: seed {}\n{old}\n{new}\n{evidence}", self.seed);
            self.examples.insert((law, old.name.clone()), account);
        }
    }

    pub(super) fn add(
        &mut self,
        entry: &Entry,
        label: &str,
        value: &Value,
        arrives: bool,
        verdict: Verdict,
    ) {
        self.cases += 1;
        self.arrived += usize::from(arrives);
        if let Err(Breach { law, evidence }) = verdict {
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
            lines.extend(
                declaration
                    .argument()
                    .map(|argument| format!("// T is {argument}")),
            );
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
        let (seed, cases) = (self.seed, self.cases);
        let percent = 100.0 * self.share_arrived();
        write!(
            f,
            "seed {seed}: {cases} cases, of which {percent:.0}% arrive; {} of {} pairs are compatible",
            self.pairs.1, self.pairs.0
        )
    }
}
