//! Expands the compact notations in a launch message into lists with one entry for each node.
//!
//! Node 0 is mpirun's. A few bytes can stand for billions of nodes, so each function first works
//! out the size of its result, and fails with [`Error::TooLarge`] if that is past the limits.
//! Malformed text gives [`Error::BadText`].

use std::iter;
use std::ops::RangeInclusive;

use opal_dss::opal::Vpid;

use crate::error::{Error, Result};
use crate::limits::Limits;

/// A node that a node regex names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Host {
    /// Its host name.
    pub name: String,
    /// The daemon that runs there, if one does.
    pub daemon: Option<Vpid>,
}

/// Expands a *node regex*, which is Open MPI's compact list of host names and their daemons. It is
/// not a regular expression. The output of all three of Open MPI's generators is accepted: `fwd`,
/// `reverse` and `naive`.
///
/// Before the `@` are names, plain or as `prefix[digits:ranges]suffix`. After it are the daemons'
/// vpids, as `first` or `first(count)`.
///
/// ```
/// let hosts = opal_rml::orte::text::expand_node_regex("login,n[2:8-10]@0(4)", Default::default())?;
/// assert!(hosts.iter().map(|host| &host.name).eq(["login", "n08", "n09", "n10"]));
/// assert_eq!(hosts[3].daemon.map(|vpid| vpid.0), Some(3));
/// # Ok::<(), opal_rml::Error>(())
/// ```
///
/// # Errors
///
/// See [the module](self).
pub fn expand_node_regex(regex: &str, limits: Limits) -> Result<Vec<Host>> {
    let (names, vpids) = regex
        .split_once('@')
        .ok_or_else(|| NODE_REGEX.expected("NAMES@VPIDS", regex))?;
    let (mut count, mut size) = (0u64, 0u64);
    for_each_name_run(names, |run| {
        count = count.saturating_add(run.count());
        size = size.saturating_add(run.size());
    })?;
    limits.admit("the expanded node regex", size)?;
    if NODE_REGEX.total(vpids, Syntax::value_then_count)? != count {
        return Err(NODE_REGEX.expected("one vpid for each node", vpids));
    }

    let mut hosts = Vec::with_capacity(count as usize);
    for_each_name_run(names, |run| {
        hosts.extend(run.names().map(|name| Host { name, daemon: None }));
    })?;
    let mut unassigned = hosts.iter_mut();
    for text in vpids.split(',') {
        let Run {
            value: first,
            count,
        } = NODE_REGEX.value_then_count(text)?;
        for (step, host) in (0..count).zip(&mut unassigned) {
            host.daemon = match Vpid(first.saturating_add(step)) {
                _ if Vpid(first) == Vpid::INVALID => None,
                Vpid::WILDCARD | Vpid::INVALID => return Err(NODE_REGEX.expected("vpids", text)),
                vpid => Some(vpid),
            };
        }
    }
    Ok(hosts)
}

/// Expands the `slots` or `slots_given` of a [`NodeMap`](crate::orte::message::NodeMap) into one number
/// for each node. The text is a comma list of `count[value]`.
///
/// ```
/// assert_eq!(opal_rml::orte::text::expand_slots("1[4],2[1]", Default::default())?, [4, 1, 1]);
/// # Ok::<(), opal_rml::Error>(())
/// ```
///
/// # Errors
///
/// See [the module](self).
pub fn expand_slots(slots: &str, limits: Limits) -> Result<Vec<u32>> {
    let count = SLOTS.total(slots, Syntax::count_then_value)?;
    limits.admit("the expanded slots", size_of_many::<u32>(count))?;
    SLOTS.expand(slots, Syntax::count_then_value)
}

/// Expands the `procs_per_node` of a [`Launch`](crate::orte::message::Launch) into one list for each app,
/// with one number for each node. The text has `@` between apps, and each is a comma list of
/// `value` or `value(count)`.
///
/// ```
/// let apps = opal_rml::orte::text::expand_procs_per_node("0,1,0@0(2),2", Default::default())?;
/// assert_eq!(apps, [[0, 1, 0], [0, 0, 2]]);
/// # Ok::<(), opal_rml::Error>(())
/// ```
///
/// # Errors
///
/// See [the module](self).
pub fn expand_procs_per_node(procs: &str, limits: Limits) -> Result<Vec<Vec<u32>>> {
    let mut size = 0u64;
    for app in procs.split('@') {
        let count = PROCS_PER_NODE.total(app, Syntax::value_then_count)?;
        size = size.saturating_add(size_of_many::<u32>(count));
        size = size.saturating_add(size_of_many::<Vec<u32>>(1));
    }
    limits.admit("the expanded procs per node", size)?;
    procs
        .split('@')
        .map(|app| PROCS_PER_NODE.expand(app, Syntax::value_then_count))
        .collect()
}

fn size_of_many<T>(count: u64) -> u64 {
    count.saturating_mul(size_of::<T>() as u64)
}

/// A kind of text, by the name that its errors give it.
#[derive(Clone, Copy)]
struct Syntax(&'static str);

const NODE_REGEX: Syntax = Syntax("node regex");
const SLOTS: Syntax = Syntax("slots text");
const PROCS_PER_NODE: Syntax = Syntax("procs-per-node text");

struct Run {
    value: u32,
    count: u32,
}

type ParseRun = fn(Syntax, &str) -> Result<Run>;

impl Syntax {
    fn expected(self, expected: &'static str, found: &str) -> Error {
        Error::bad_text(self.0, expected, found)
    }

    fn number(self, text: &str) -> Result<u32> {
        let number = text.parse().ok().filter(|_| !text.starts_with('+'));
        number.ok_or_else(|| self.expected("a 32-bit decimal number", text))
    }

    fn value_then_count(self, text: &str) -> Result<Run> {
        let (value, count) = text
            .strip_suffix(')')
            .and_then(|text| text.split_once('('))
            .unwrap_or((text, "1"));
        Ok(Run {
            value: self.number(value)?,
            count: self.number(count)?,
        })
    }

    fn count_then_value(self, text: &str) -> Result<Run> {
        let parts = text.strip_suffix(']').and_then(|text| text.split_once('['));
        let (count, value) = parts.ok_or_else(|| self.expected("COUNT[VALUE]", text))?;
        Ok(Run {
            count: self.number(count)?,
            value: self.number(value)?,
        })
    }

    fn total(self, runs: &str, parse: ParseRun) -> Result<u64> {
        let add = |total: u64, run| Ok(total.saturating_add(parse(self, run)?.count.into()));
        runs.split(',').try_fold(0, add)
    }

    fn expand(self, runs: &str, parse: ParseRun) -> Result<Vec<u32>> {
        let mut values = Vec::with_capacity(self.total(runs, parse)? as usize);
        for run in runs.split(',') {
            let Run { value, count } = parse(self, run)?;
            values.extend(iter::repeat_n(value, count as usize));
        }
        Ok(values)
    }
}

/// Host names that differ only in a number, or one name that has none.
struct NameRun<'a> {
    prefix: &'a str,
    digits: u8,
    numbers: Option<RangeInclusive<u32>>,
    suffix: &'a str,
}

impl NameRun<'_> {
    fn count(&self) -> u64 {
        self.numbers
            .as_ref()
            .map_or(1, |range| u64::from(range.end() - range.start()) + 1)
    }

    /// The length of the longest name.
    fn name_len(&self) -> usize {
        let width = |last: u32| (last.max(1).ilog10() as usize + 1).max(self.digits.into());
        let digits = self.numbers.as_ref().map_or(0, |range| width(*range.end()));
        self.prefix.len() + digits + self.suffix.len()
    }

    fn size(&self) -> u64 {
        self.count()
            .saturating_mul((size_of::<Host>() + self.name_len()) as u64)
    }

    fn names(&self) -> impl Iterator<Item = String> {
        let digits = self.digits.into();
        let numbered = self.numbers.clone().into_iter().flatten();
        numbered
            .map(move |number| [self.prefix, &format!("{number:0digits$}"), self.suffix].concat())
            .chain(self.numbers.is_none().then(|| self.prefix.to_owned()))
    }
}

/// Parses without collecting, since a list of runs could be far larger than its text.
fn for_each_name_run(names: &str, mut visit: impl FnMut(NameRun<'_>)) -> Result<()> {
    let mut in_brackets = false;
    let is_separator = |c| {
        in_brackets = c == '[' || (in_brackets && c != ']');
        c == ',' && !in_brackets
    };
    for pattern in names.split(is_separator) {
        let Some((prefix, rest)) = pattern.split_once('[') else {
            if pattern.is_empty() || pattern.contains(']') {
                return Err(NODE_REGEX.expected("a host name", pattern));
            }
            visit(NameRun {
                prefix: pattern,
                digits: 0,
                numbers: None,
                suffix: "",
            });
            continue;
        };
        let malformed = || NODE_REGEX.expected("PREFIX[DIGITS:RANGES]SUFFIX", pattern);
        let (inside, suffix) = rest.split_once(']').ok_or_else(malformed)?;
        let (digits, ranges) = inside.split_once(':').ok_or_else(malformed)?;
        if prefix.contains(']') || suffix.contains(['[', ']']) {
            return Err(malformed());
        }
        let digits = u8::try_from(NODE_REGEX.number(digits)?)
            .map_err(|_| NODE_REGEX.expected("at most 255 digits", digits))?;
        for range in ranges.split(',') {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let numbers = NODE_REGEX.number(first)?..=NODE_REGEX.number(last)?;
            if numbers.is_empty() {
                return Err(NODE_REGEX.expected("a rising range", range));
            }
            visit(NameRun {
                prefix,
                digits,
                numbers: Some(numbers),
                suffix,
            });
        }
    }
    Ok(())
}
