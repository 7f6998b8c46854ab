//! A file that holds several buffers: a stream of frames, or sealed buffers one after another.

use std::io::Write;

use opal_dss::dynamic::Type;
use opal_dss::seal::{self, Journal, OpenError};
use opal_dss::stream::{self, Stream};
use opal_dss::{Buffer, Bytes, Opal};

use super::{Attempt, Decode, Spelling};
use crate::buffer::{Sealing, Speech};
use crate::console::Console;
use crate::failure::{Failure, Outcome};
use crate::paint::FAINT;

/// Whether something follows the first sealed buffer.
pub(super) fn is_journal(file: &[u8]) -> bool {
    match Sealing::of(file) {
        Some(Sealing::Text) => file.trim_ascii().contains(&b'\n'),
        Some(Sealing::Binary) => matches!(seal::open(Opal, file), Err(OpenError::TrailingBytes(_))),
        None => false,
    }
}

fn frames(file: &[u8]) -> impl Iterator<Item = Result<Buffer, stream::Error>> {
    let mut stream = Stream::<(), (), _>::new(file, Opal::PLAIN).with_max_size(usize::MAX);
    std::iter::from_fn(move || stream.recv_buffer().transpose())
}

/// Whether the file is nothing but frames, each long enough for a call.
pub(super) fn is_framed(file: &[u8]) -> bool {
    !file.is_empty()
        && frames(file).all(|frame| frame.is_ok_and(|frame| frame.as_bytes().len() > 4))
}

impl Decode {
    pub(super) fn decode_frames<D: Speech>(
        &self,
        types: Option<&[Type<D>]>,
        (likeliest, bytes): Spelling,
        others: impl Iterator<Item = Spelling>,
        console: &mut Console,
    ) -> Outcome {
        let first = bytes.iter().map(|bytes| (likeliest, bytes.clone()));
        let all = first.chain(others.filter_map(|(form, bytes)| Some((form, bytes.ok()?))));
        let mut whole =
            all.filter(|(_, bytes)| !bytes.is_empty() && frames(bytes).all(|frame| frame.is_ok()));
        let file = match whole.next() {
            Some((form, file)) => match whole.find(|(_, other)| *other != file) {
                Some((other, _)) => {
                    let (one, other) = (form.name(), other.name());
                    return Err(self.file.bad(format_args!(
                        "it is a stream both as {one} and as {other}: name its form with --form"
                    )));
                }
                None => file,
            },
            None => bytes
                .clone()
                .map_err(|problem| self.unreadable(likeliest, &problem))?,
        };
        let mut offset = 0;
        for (number, frame) in (1..).zip(frames(&file)) {
            let place = format!("frame {number}, at byte {offset}");
            let frame = frame.map_err(|error| self.file.bad(format_args!("{place}: {error}")))?;
            offset += 4 + frame.as_bytes().len();
            self.show_at(&place, self.attempt_bytes(frame.into(), types), console)?;
        }
        Ok(())
    }

    pub(super) fn decode_journal<D: Speech>(
        &self,
        types: Option<&[Type<D>]>,
        file: &Bytes,
        console: &mut Console,
    ) -> Outcome {
        let sealed = Sealing::of(file);
        for (number, entry) in (1..).zip(Journal::new(D::default(), &file[..])) {
            let place = format!("sealed buffer {number}");
            let buffer = entry.map_err(|error| self.file.bad(format_args!("{place}: {error}")))?;
            self.show_at(&place, self.attempt_buffer(buffer, sealed, types), console)?;
        }
        Ok(())
    }

    /// Shows one of several buffers, and names its place in any failure.
    fn show_at<D: Speech>(
        &self,
        place: &str,
        attempt: Result<Attempt<D>, Failure>,
        console: &mut Console,
    ) -> Outcome {
        let shown = attempt.and_then(|attempt| {
            if !self.json {
                write!(
                    console.out,
                    "{} ",
                    console.painter.paint(FAINT, format_args!("{place}:"))
                )?;
            }
            self.show(&attempt, console)
        });
        shown.map_err(|failure| match failure {
            Failure::Data(problem) => Failure::Data(format!("in {place}\n{problem}")),
            other => other,
        })
    }
}
