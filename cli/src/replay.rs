//! Reads a capture file as events, for the commands that show or judge them.

use std::io::{self, Write};
use std::ops::ControlFlow;

use crate::chunks::{Arrival, Source};
use crate::console::Console;
use crate::failure::{Failure, Outcome};
use crate::input::Input;
use crate::launch::{Body, Event, Interpreter};
use crate::net::{Report, Sniffer, Traffic};
use crate::pmix::{self, Conversations};
use crate::progress::Progress;
use crate::tree::Env;

/// One line of the timeline.
pub(crate) enum Entry<'a> {
    Control(&'a Event),
    Pmix(&'a pmix::Event),
}

/// What is known once all of a capture has been read.
pub(crate) struct Replay {
    pub interpreter: Interpreter,
    pub report: Report,
    pub bad_frames: u64,
}

impl Replay {
    /// Passes each control frame to `take`, and each PMIx message if `pmix` says how to show them.
    pub(crate) fn of(
        file: &Input,
        pmix: Option<Env>,
        console: &mut Console,
        mut take: impl FnMut(&mut Console, Entry<'_>) -> Outcome,
    ) -> Result<Self, Failure> {
        let source = Source::open(file).map_err(|error| file.unreadable(&error))?;
        let mut progress = Progress::new(source.total());
        let (mut interpreter, mut bad_frames) = (Interpreter::default(), 0);
        let mut conversations = Conversations::new(pmix.unwrap_or_default());
        let mut deliver = |all: Vec<Traffic>| -> Outcome {
            for traffic in all {
                let frame = match traffic {
                    Traffic::Control(frame) => frame,
                    Traffic::Pmix(stretch) => {
                        let elapsed = interpreter.elapsed(stretch.time.clock);
                        conversations.interpret(stretch, elapsed, |event| {
                            bad_frames += u64::from(event.is_bad());
                            take(console, Entry::Pmix(&event))
                        })?;
                        conversations
                            .check_weight()
                            .map_err(|limit| file.too_large(limit))?;
                        continue;
                    }
                };
                let hop = frame.hop;
                let event = interpreter.interpret(frame);
                bad_frames += u64::from(matches!(
                    event,
                    Err(_)
                        | Ok(Event {
                            body: Body::Bad(_),
                            ..
                        })
                ));
                match event {
                    Ok(event) => take(console, Entry::Control(&event))?,
                    Err(error) => console.warn(&format!("{hop}: {error}"))?,
                }
            }
            Ok(console.out.flush()?)
        };

        let (mut sniffer, mut delivered) = (Sniffer::new(pmix.is_some()), Ok(()));
        let read = source.read(|arrival| {
            let frames = match arrival {
                Arrival::Bytes(piece) => sniffer.push(piece),
                Arrival::Pause => sniffer.pause(),
            };
            if !frames.is_empty() {
                progress.clear();
                delivered = deliver(frames);
            }
            if let Arrival::Bytes(piece) = arrival {
                progress.advance(piece.len());
            }
            if delivered.is_err() || sniffer.is_stuck() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        progress.clear();
        delivered?;

        let (frames, mut report) = sniffer.finish();
        match (read, &report.file_fault) {
            (Err(error), _) if !report.is_capture => return Err(file.unreadable(&error)),
            (Err(error), _) => report.file_fault = Some(format!("cannot read to the end: {error}")),
            (Ok(()), Some(fault)) if !report.is_capture => return Err(file.bad(fault)),
            (Ok(()), _) => {}
        }
        deliver(frames)?;
        Ok(Self {
            interpreter,
            report,
            bad_frames,
        })
    }

    pub(crate) fn warn(&self, console: &mut Console) -> io::Result<()> {
        self.report
            .warnings()
            .iter()
            .try_for_each(|warning| console.warn(warning))
    }
}
