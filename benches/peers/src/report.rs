//! Prints each row as soon as it is measured.

use std::io::{self, Write};

use rivals::c::Message;
use rivals::contest::Operation;
use rivals::same_bytes;

use crate::cases::Case;
use crate::contest::{MEMCPY, OURS, Row};
use crate::sizes::Sizes;
use crate::targets::{Rival, target};

const LEGEND: &str = "\
Each time is the least CPU time of many interleaved samples. Wherever C has one, its bytes equal ours.
\"vs\" is how many times faster we are, with the target in brackets and ! where it is missed.";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Table,
    EveryPeer,
    Tsv,
}

pub(crate) struct Report<W> {
    out: W,
    format: Format,
    section: &'static str,
    sizes: Sizes,
    targets: usize,
    missed: usize,
}

impl<W: Write> Report<W> {
    pub(crate) fn new(out: W, format: Format) -> Self {
        Self {
            out,
            format,
            section: "",
            sizes: Sizes::default(),
            targets: 0,
            missed: 0,
        }
    }

    pub(crate) fn row(&mut self, case: &Case, row: &Row) -> io::Result<()> {
        match self.format {
            Format::Tsv => self.tsv_row(case, row),
            Format::Table | Format::EveryPeer => self.table_row(case, row),
        }
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        if self.format == Format::Tsv {
            return Ok(());
        }
        self.sizes.print(&mut self.out)?;
        let met = self.targets - self.missed;
        writeln!(
            self.out,
            "\n{LEGEND}\nTargets met: {met} of {}.",
            self.targets
        )
    }

    fn tsv_row(&mut self, case: &Case, row: &Row) -> io::Result<()> {
        let (peer_name, peer) = fastest_peer(row).unzip();
        let times = [
            time(row, OURS),
            time(row, Message::NAME),
            peer,
            time(row, MEMCPY),
        ]
        .map(|time| time.map_or("nan".into(), |time| format!("{time:.2}")));
        let columns = [
            case.name,
            label(row.operation),
            &times.join("\t"),
            peer_name.unwrap_or("-"),
            if case.section.like_for_like {
                "like"
            } else {
                "-"
            },
        ];
        writeln!(self.out, "{}", columns.join("\t"))
    }

    fn table_row(&mut self, case: &Case, row: &Row) -> io::Result<()> {
        if self.section != case.section.heading {
            self.section = case.section.heading;
            writeln!(self.out, "\n{}\n", self.section)?;
            self.line([
                "workload",
                "",
                "bytes",
                "ours",
                "C",
                "fastest",
                "peer",
                "memcpy",
                "vs C",
                "vs peer",
                "vs memcpy",
            ])?;
        }
        self.sizes.note(case.name, row);
        let ours = time(row, OURS).expect("we are in every row");
        let (peer_name, peer) = fastest_peer(row).unzip();
        let (c, memcpy) = (time(row, Message::NAME), time(row, MEMCPY));
        let [vs_c, vs_peer, vs_memcpy] = [
            (Rival::C, c),
            (Rival::FastestPeer, peer),
            (Rival::Memcpy, memcpy),
        ]
        .map(|(rival, theirs)| {
            let target = target(case.name, row.operation, rival);
            theirs.map_or("-".into(), |theirs| self.judge(theirs / ours, target))
        });
        let [c, peer, memcpy] = [c, peer, memcpy].map(|time| time.map_or("-".into(), duration));
        self.line([
            case.name,
            label(row.operation),
            &row.size.to_string(),
            &duration(ours),
            &c,
            &peer,
            peer_name.unwrap_or(""),
            &memcpy,
            &vs_c,
            &vs_peer,
            &vs_memcpy,
        ])?;
        self.others(row)
    }

    /// Lists the contestants that have no column.
    fn others(&mut self, row: &Row) -> io::Result<()> {
        let every_peer = self.format == Format::EveryPeer;
        let others: Vec<_> = (row.times.iter())
            .filter(|(name, _)| same_bytes::NAMES.contains(name) || every_peer && is_peer(name))
            .map(|(name, time)| match is_peer(name) {
                true => format!("{name} {}", duration(*time)),
                false => format!("{name} {} (same bytes)", duration(*time)),
            })
            .collect();
        if others.is_empty() {
            return Ok(());
        }
        writeln!(self.out, "{:28}{}", "", others.join(", "))
    }

    fn line(&mut self, cells: [&str; 11]) -> io::Result<()> {
        let [
            workload,
            operation,
            size,
            ours,
            c,
            peer,
            peer_name,
            memcpy,
            vs_c,
            vs_peer,
            vs_memcpy,
        ] = cells;
        writeln!(
            self.out,
            "{workload:19} {operation:6} {size:>8} {ours:>8} {c:>8} {peer:>8} {peer_name:8} \
             {memcpy:>8}   {vs_c:12} {vs_peer:14} {vs_memcpy}"
        )
    }

    fn judge(&mut self, ratio: f64, target: Option<f64>) -> String {
        let Some(target) = target else {
            return three_digits(ratio);
        };
        let missed = ratio < target;
        self.targets += 1;
        self.missed += usize::from(missed);
        format!(
            "{} [{target}]{}",
            three_digits(ratio),
            if missed { " !" } else { "" }
        )
    }
}

fn time(row: &Row, contestant: &str) -> Option<f64> {
    row.times
        .iter()
        .find(|(name, _)| *name == contestant)
        .map(|(_, time)| *time)
}

fn is_peer(name: &str) -> bool {
    ![OURS, Message::NAME, MEMCPY].contains(&name) && !same_bytes::NAMES.contains(&name)
}

fn fastest_peer(row: &Row) -> Option<(&'static str, f64)> {
    row.times.iter().copied().find(|(name, _)| is_peer(name))
}

fn label(operation: Operation) -> &'static str {
    match operation {
        Operation::Pack => "pack",
        Operation::Unpack => "unpack",
        Operation::Reuse => "reuse",
        Operation::Borrow => "borrow",
        Operation::View => "view",
    }
}

fn duration(nanoseconds: f64) -> String {
    match nanoseconds {
        ..1e3 => format!("{} ns", three_digits(nanoseconds)),
        ..1e6 => format!("{} µs", three_digits(nanoseconds / 1e3)),
        _ => format!("{} ms", three_digits(nanoseconds / 1e6)),
    }
}

fn three_digits(number: f64) -> String {
    match number {
        ..10.0 => format!("{number:.2}"),
        ..100.0 => format!("{number:.1}"),
        _ => format!("{number:.0}"),
    }
}
