//! Reads a capture file as events, for the commands that show or judge them.

use std::io::{self, Write};
use std::ops::ControlFlow;

use crate::chunks::{Arrival, Source};
use crate::console::Console;
use crate::failure::Failure;
use crate::input::Input;
use crate::launch::{Body, Event, Interpreter};
use crate::net::{RawFrame, Report, Sniffer};
use crate::progress::Progress;

/// What is known once all of a capture has been read.
pub(crate) struct Replay {
    pub interpreter: Interpreter,
    pub report: Report,
    pub bad_frames: u64,
}

impl Replay {
    pub(crate) fn of(
        file: &Input,
        console: &mut Console,
        mut take: impl FnMut(&mut Console, &Event) -> io::Result<()> + Send,
    ) -> Result<Self, Failure> {
        let source = Source::open(file).map_err(|error| file.unreadable(&error))?;
        let mut progress = Progress::new(source.total());
        let (mut interpreter, mut bad_frames) = (Interpreter::default(), 0);
        let mut deliver = |frames: Vec<RawFrame>| {
            for frame in frames {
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
                    Ok(event) => take(console, &event)?,
                    Err(error) => console.warn(&format!("{hop}: {error}"))?,
                }
            }
            console.out.flush()
        };

        let (mut sniffer, mut delivered) = (Sniffer::default(), Ok(()));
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
