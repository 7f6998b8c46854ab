//! `dss capture`

use std::io::{self, Write};

use opal_rml::frame::Kind;

use crate::console::Console;
use crate::failure::Outcome;
use crate::input::Input;
use crate::launch::{Course, Event, Summary, Tag, Totals, Verdict, Whole, timeline};
use crate::limits::HISTORY;
use crate::pmix;
use crate::replay::{Entry, Replay};
use crate::text::Count;
use crate::tree::Env;

/// Print the timeline of a launch of Open MPI 3.1, 4 or 5 from a packet capture
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tcpdump -i any -s 0 -w launch.pcap tcp    (on mpirun's node, before mpirun starts)
  dss capture launch.pcap
  dss capture --summary launch.pcap
  dss capture --full --tag plm,iof_hnp --daemon 3 launch.pcapng.gz
  dss capture --pmix launch.pcap
  dss capture --json launch.pcap | jq -j 'select(.tag == 2).text'")]
pub(crate) struct Capture {
    /// Print one JSON object a line for each frame on each hop, or one for the summary
    #[arg(long)]
    json: bool,
    /// Print each whole message below its line
    #[arg(long, conflicts_with = "summary")]
    full: bool,
    /// Print frames and bytes by tag, when each daemon called back, launched and exited, and a verdict
    #[arg(long)]
    summary: bool,
    /// Also show what ranks and tools say to their PMIx server
    #[arg(long, conflicts_with = "summary")]
    pmix: bool,
    /// Show the values of environment variables, and the undecoded bytes that may hold some
    #[arg(long)]
    show_env: bool,
    /// Only messages with these RML tags, by name or number
    #[arg(long, value_name = "TAG,...", value_delimiter = ',', value_parser = parse_tag)]
    tag: Vec<u32>,
    /// Only frames from, to or through these daemons; mpirun is 0
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    daemon: Vec<u32>,
    /// A pcap or pcapng file, gzipped or not, or - for standard input
    file: Input,
}

const NO_PMIX: &str = "no PMIx connection starts in this capture\nThat traffic is on the loopback interface \
                       of the ranks' node, and can be read only from its first packet.";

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
        let (mut course, mut totals, mut wanted_frames) =
            (Course::default(), Totals::default(), 0u64);
        let (pmix, mut refused_frames) = (self.pmix.then_some(self.env()), 0u64);
        let too_large = |limit| self.file.too_large(limit);
        let replay = Replay::of(&self.file, pmix, console, |console, entry| {
            let event = match entry {
                Entry::Control(event) => event,
                Entry::Pmix(event) => {
                    wanted_frames += 1;
                    return Ok(self.print_pmix(console, event, wanted_frames == 1)?);
                }
            };
            if self.summary {
                course.observe(event).map_err(too_large)?;
            }
            if !self.wants(event) {
                return Ok(());
            }
            wanted_frames += 1;
            if self.summary {
                totals.count(event);
                return HISTORY.admit(totals.weight()).map_err(too_large);
            }
            let whole = (self.json || self.full).then(|| Whole::of(event, self.env()));
            refused_frames += u64::from(whole.as_ref().is_some_and(Whole::is_refused));
            Ok(self.print(console, event, whole, wanted_frames == 1)?)
        })?;

        let absence = match (self.pmix, replay.report.pmix_connections) {
            (false, _) => replay.report.absence(),
            (true, 1..) => None,
            (true, 0) if replay.report.absence().is_some() => Some(NO_PMIX.into()),
            (true, 0) => console.warn(NO_PMIX).map(|()| None)?,
        };
        if self.summary {
            course.finish(&replay.interpreter, &replay.report);
            let Console { out, painter } = console;
            let summary = Summary::new(totals, &course, &self.daemon);
            match (&absence, self.json) {
                (None, true) => summary.write_json(out)?,
                (None, false) => summary.write_text(out, *painter)?,
                // Connections that failed may explain why there is no traffic.
                (Some(_), _) if replay.report.attempts.is_empty() => {}
                (Some(_), true) => summary.write_json(out)?,
                (Some(_), false) => Verdict::of(&course).write_text(out, *painter)?,
            }
        }
        replay.warn(console)?;
        let problem = match (absence, replay.bad_frames) {
            (Some(absence), _) => absence,
            (None, 1..) => format!("{} did not decode", Count(replay.bad_frames, "frame")),
            (None, 0) if refused_frames > 0 => {
                format!(
                    "{} had too many values to be shown whole",
                    Count(refused_frames, "frame")
                )
            }
            (None, 0) if !replay.report.is_whole() => {
                "part of the capture could not be read".into()
            }
            (None, 0) if wanted_frames == 0 => {
                return Ok(console.warn("no frame passes the filters")?);
            }
            (None, 0) => return Ok(()),
        };
        Err(self.file.bad(problem))
    }

    fn env(&self) -> Env {
        match self.show_env {
            true => Env::Shown,
            false => Env::Hidden,
        }
    }

    fn wants(&self, event: &Event) -> bool {
        let has_tag =
            event.header.kind == Kind::Message && self.tag.contains(&event.header.tag.number);
        let has_daemon = self.daemon.iter().any(|&daemon| event.involves(daemon));
        (self.tag.is_empty() || has_tag) && (self.daemon.is_empty() || has_daemon)
    }

    /// With `--pmix`, control frames and PMIx messages share one table, so their widths must agree.
    fn name_width(&self, event: &Event) -> usize {
        match self.pmix {
            true => pmix::NAME_WIDTH,
            false => timeline::name_width(event),
        }
    }

    fn print_pmix(
        &self,
        Console { out, painter }: &mut Console,
        event: &pmix::Event,
        is_first: bool,
    ) -> io::Result<()> {
        if self.json {
            return event.write_json(out);
        }
        if is_first {
            timeline::write_heading(out, *painter, pmix::NAME_WIDTH)?;
        }
        writeln!(out, "{}", event.line(*painter))?;
        if self.full {
            event.write_body(out, *painter)?;
        }
        Ok(())
    }

    fn print(
        &self,
        Console { out, painter }: &mut Console,
        event: &Event,
        whole: Option<Whole<'_>>,
        is_first: bool,
    ) -> io::Result<()> {
        if let Some(whole) = whole.as_ref().filter(|_| self.json) {
            return whole.write_json(out);
        }
        if is_first {
            timeline::write_heading(out, *painter, self.name_width(event))?;
        }
        writeln!(
            out,
            "{}",
            timeline::aligned(*painter, event, self.name_width(event))
        )?;
        whole.map_or(Ok(()), |whole| whole.write_body(out, *painter))
    }
}
