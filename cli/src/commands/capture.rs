//! `dss capture`

use std::io::{self, Write};
use std::ops::ControlFlow;

use opal_rml::frame::Kind;

use crate::chunks::{Arrival, Source};
use crate::console::Console;
use crate::failure::Outcome;
use crate::input::Input;
use crate::launch::{Body, Event, Interpreter, Summary, Tag, timeline};
use crate::net::{RawFrame, Report, Sniffer};
use crate::progress::Progress;
use crate::text::Count;

/// Print the timeline of a launch of Open MPI 3.1, 4 or 5 from a packet capture
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tcpdump -i any -s 0 -w launch.pcap tcp    (on mpirun's node, before mpirun starts)
  dss capture launch.pcap
  dss capture --summary launch.pcap
  dss capture --full --tag plm,iof_hnp --daemon 3 launch.pcapng.gz
  dss capture --json launch.pcap | jq -j 'select(.tag == 2).text'")]
pub(crate) struct Capture {
    /// Print one JSON object a line for each frame on each hop, or one for the summary
    #[arg(long)]
    json: bool,
    /// Print each whole message below its line
    #[arg(long, conflicts_with = "summary")]
    full: bool,
    /// Print frames and bytes by tag, and when each daemon called back, launched and exited
    #[arg(long)]
    summary: bool,
    /// Only messages with these RML tags, by name or number
    #[arg(long, value_name = "TAG,...", value_delimiter = ',', value_parser = parse_tag)]
    tag: Vec<u32>,
    /// Only frames from, to or through these daemons; mpirun is 0
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    daemon: Vec<u32>,
    /// A pcap or pcapng file, gzipped or not, or - for standard input
    file: Input,
}

fn parse_tag(text: &str) -> Result<u32, String> {
    let upper = text.trim().to_uppercase().replace('-', "_");
    let mut prefixes = ["ORTE_RML_TAG_", "PRTE_RML_TAG_"].into_iter();
    let name = prefixes
        .find_map(|prefix| upper.strip_prefix(prefix))
        .unwrap_or(&upper);
    name.parse()
        .ok()
        .or_else(|| Tag::number_of(name))
        .ok_or_else(|| "no such tag: `dss capture --summary FILE` lists those in a capture".into())
}

impl Capture {
    pub(crate) fn run(&self, console: &mut Console) -> Outcome {
        let source = Source::open(&self.file).map_err(|error| self.file.unreadable(&error))?;
        let mut printer = Printer::new(self, console, Progress::new(source.total()));
        let (mut sniffer, mut printed) = (Sniffer::default(), Ok(()));
        let read = source.read(|arrival| {
            printed = printer.print(match arrival {
                Arrival::Bytes(piece) => sniffer.push(piece),
                Arrival::Pause => sniffer.pause(),
            });
            if let Arrival::Bytes(piece) = arrival {
                printer.progress.advance(piece.len());
            }
            if printed.is_err() || sniffer.is_stuck() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        printer.progress.clear();
        printed?;

        let (frames, mut report) = sniffer.finish();
        match (read, &report.file_fault) {
            (Err(error), _) if !report.is_capture => return Err(self.file.unreadable(&error)),
            (Err(error), _) => report.file_fault = Some(format!("cannot read to the end: {error}")),
            (Ok(()), Some(fault)) if !report.is_capture => return Err(self.file.bad(fault)),
            (Ok(()), _) => {}
        }
        printer.print(frames)?;
        printer.finish(&report)
    }

    fn wants_daemon(&self, is_concerned: impl Fn(u32) -> bool) -> bool {
        self.daemon.is_empty() || self.daemon.iter().any(|&number| is_concerned(number))
    }

    fn wants(&self, event: &Event) -> bool {
        let has_tag =
            event.header.kind == Kind::Message && self.tag.contains(&event.header.tag.number);
        (self.tag.is_empty() || has_tag) && self.wants_daemon(|daemon| event.involves(daemon))
    }
}

struct Printer<'a> {
    options: &'a Capture,
    console: &'a mut Console,
    progress: Progress,
    interpreter: Interpreter,
    summary: Summary,
    wanted_frames: u64,
    bad_frames: u64,
}

impl<'a> Printer<'a> {
    fn new(options: &'a Capture, console: &'a mut Console, progress: Progress) -> Self {
        let (interpreter, summary) = Default::default();
        Self {
            options,
            console,
            progress,
            interpreter,
            summary,
            wanted_frames: 0,
            bad_frames: 0,
        }
    }

    fn print(&mut self, frames: Vec<RawFrame>) -> io::Result<()> {
        if frames.is_empty() {
            return Ok(());
        }
        self.progress.clear();
        for frame in frames {
            let hop = frame.hop;
            match self.interpreter.interpret(frame) {
                Ok(event) => self.print_event(&event)?,
                Err(error) => {
                    self.bad_frames += 1;
                    self.console.warn(&format!("{hop}: {error}"))?;
                }
            }
        }
        self.console.out.flush()
    }

    fn print_event(&mut self, event: &Event) -> io::Result<()> {
        self.bad_frames += u64::from(matches!(event.body, Body::Bad(_)));
        if self.options.summary {
            self.summary.observe(event);
        }
        if !self.options.wants(event) {
            return Ok(());
        }
        self.wanted_frames += 1;
        let Console { out, painter } = self.console;
        if self.options.summary {
            self.summary.count(event);
        } else if self.options.json {
            timeline::write_json(out, event)?;
        } else {
            if self.wanted_frames == 1 {
                timeline::write_heading(out, *painter, event)?;
            }
            timeline::write_line(out, *painter, event)?;
            if self.options.full {
                timeline::write_body(out, *painter, event)?;
            }
        }
        Ok(())
    }

    fn finish(mut self, report: &Report) -> Outcome {
        let absence = report.absence();
        if self.options.summary && absence.is_none() {
            self.print_summary(report)?;
        }
        report
            .warnings()
            .iter()
            .try_for_each(|warning| self.console.warn(warning))?;
        let problem = match (absence, self.bad_frames) {
            (Some(absence), _) => absence,
            (None, 1..) => format!("{} did not decode", Count(self.bad_frames, "frame")),
            (None, 0) if !report.is_whole() => "part of the capture could not be read".into(),
            (None, 0) if self.wanted_frames == 0 => {
                return Ok(self.console.warn("no frame passes the filters")?);
            }
            (None, 0) => return Ok(()),
        };
        Err(self.options.file.bad(problem))
    }

    fn print_summary(&mut self, report: &Report) -> io::Result<()> {
        for stream in &report.streams {
            if let Some((ends, time)) = self.interpreter.ends(stream.hop).zip(stream.closed) {
                self.summary
                    .observe_closing(ends, self.interpreter.elapsed(time));
            }
        }
        self.summary
            .conclude(|number| self.options.wants_daemon(|daemon| daemon == number));
        match self.options.json {
            true => self.summary.write_json(&mut self.console.out),
            false => self
                .summary
                .write_text(&mut self.console.out, self.console.painter),
        }
    }
}
