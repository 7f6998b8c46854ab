//! Totals by tag, and how far each daemon got and when.

use std::collections::BTreeMap;
use std::io::{self, Write};

use opal_rml::frame::Kind;
use serde::Serialize;

use super::course::Course;
use super::event::Event;
use super::name::Tag;
use super::roster::{self, Row};
use super::timeline::tag_name;
use super::verdict::Verdict;
use crate::json;
use crate::paint::Painter;
use crate::table::Table;

/// Frames and bytes by tag. Handshakes, probes and pings are under `None`.
#[derive(Default)]
pub struct Totals(BTreeMap<Option<Tag>, Total>);

#[derive(Clone, Copy, Default, Serialize)]
struct Total {
    frames: u64,
    bytes: u64,
}

impl Total {
    fn add(&mut self, other: Self) {
        self.frames += other.frames;
        self.bytes += other.bytes;
    }
}

impl Totals {
    /// The approximate memory that the totals and their table take.
    pub(crate) fn weight(&self) -> usize {
        self.0.len() << 10
    }

    pub fn count(&mut self, event: &Event) {
        let tag = (event.header.kind == Kind::Message).then_some(event.header.tag);
        let bytes = event.header.length.into();
        self.0
            .entry(tag)
            .or_default()
            .add(Total { frames: 1, bytes });
    }
}

pub struct Summary<'a> {
    totals: Totals,
    rows: Vec<Row>,
    has_launch: bool,
    verdict: Verdict<'a>,
}

impl<'a> Summary<'a> {
    /// The summary has a row for each `wanted` daemon, or for every daemon if `wanted` is empty.
    pub fn new(totals: Totals, course: &'a Course, wanted: &[u32]) -> Self {
        let verdict = Verdict::of(course);
        let mut rows = roster::rows(course, &verdict);
        rows.retain(|row| wanted.is_empty() || wanted.iter().any(|&daemon| row.covers(daemon)));
        let has_launch = course.runs.values().any(|run| !run.work.jobs.is_empty());
        Self {
            totals,
            rows,
            has_launch,
            verdict,
        }
    }

    pub fn write_text(&self, out: &mut impl Write, painter: Painter) -> io::Result<()> {
        let mut totals = Table::new(["TAG", "FRAMES", "BYTES"]);
        let mut sum = Total::default();
        for (tag, total) in &self.totals.0 {
            totals.push([
                tag.map_or("handshakes".into(), tag_name),
                total.frames.to_string(),
                total.bytes.to_string(),
            ]);
            sum.add(*total);
        }
        totals.push(["all".into(), sum.frames.to_string(), sum.bytes.to_string()]);
        totals.write(out, painter)?;
        writeln!(out)?;
        if !self.rows.is_empty() {
            let mut daemons = Table::new(Row::HEADINGS);
            self.rows.iter().for_each(|row| daemons.push(row.cells()));
            daemons.write(out, painter)?;
            writeln!(out)?;
        }
        self.verdict.write_text(out, painter)
    }

    pub(crate) fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        #[derive(Serialize)]
        struct Record<'a> {
            handshakes: Total,
            tags: BTreeMap<u32, Total>,
            launch_seen: bool,
            daemons: &'a [Row],
            verdict: &'a Verdict<'a>,
        }
        let mut tags = BTreeMap::<u32, Total>::new();
        for (tag, total) in &self.totals.0 {
            if let Some(tag) = tag {
                tags.entry(tag.number).or_default().add(*total);
            }
        }
        let record = Record {
            handshakes: self.totals.0.get(&None).copied().unwrap_or_default(),
            tags,
            launch_seen: self.has_launch,
            daemons: &self.rows,
            verdict: &self.verdict,
        };
        json::write_line(out, &record)
    }
}
