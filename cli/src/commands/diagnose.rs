//! `dss diagnose`

use crate::console::Console;
use crate::failure::{Failure, Outcome};
use crate::input::Input;
use crate::json;
use crate::launch::{Course, Verdict};
use crate::replay::{Entry, Replay};
use crate::text::Count;

/// Say from a packet capture whether a launch succeeded, and if not, why
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tcpdump -i any -s 0 -w launch.pcap tcp    (on mpirun's node, from before mpirun until after it)
  dss diagnose launch.pcap
  dss diagnose --json launch.pcap | jq -r '.findings[0].cause'

The exit status is 0 only if the capture shows that the launch succeeded.")]
pub(crate) struct Diagnose {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// A pcap or pcapng file, gzipped or not, or - for standard input
    file: Input,
}

impl Diagnose {
    pub(crate) fn run(&self, console: &mut Console) -> Outcome {
        let mut course = Course::default();
        let replay = Replay::of(&self.file, None, console, |_, entry| match entry {
            Entry::Control(event) => course
                .observe(event)
                .map_err(|limit| self.file.too_large(limit)),
            Entry::Pmix(_) => Ok(()),
        })?;
        replay.warn(console)?;
        if replay.bad_frames > 0 {
            let frames = Count(replay.bad_frames, "frame");
            console.warn(&format!(
                "{frames} did not decode: `dss capture` shows which"
            ))?;
        }
        course.finish(&replay.interpreter, &replay.report);
        let verdict = Verdict::of(&course);
        match self.json {
            true => json::write_pretty(&mut console.out, &verdict)?,
            false => verdict.write_text(&mut console.out, console.painter)?,
        }
        verdict.is_success().then_some(()).ok_or(Failure::Verdict)
    }
}
