//! Reads a large input piece by piece, inflating it if it is gzipped.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::ops::ControlFlow;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use flate2::read::MultiGzDecoder;

use crate::input::Input;

/// Small enough to still be in a core's own cache when it is parsed.
const CHUNK_LEN: usize = 256 << 10;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// After this long without a byte, a pipe is taken to be a live capture with nothing to say.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub(crate) enum Arrival<'a> {
    Bytes(&'a [u8]),
    Pause,
}

pub(crate) enum Source {
    /// A regular file that needs no inflating, and its length.
    #[cfg(unix)]
    Plain(File, u64),
    Stream(Box<dyn Read + Send>),
}

impl Source {
    pub(crate) fn open(input: &Input) -> io::Result<Self> {
        let Input::File(path) = input else {
            return Self::stream(io::stdin());
        };
        let file = File::open(path)?;
        #[cfg(unix)]
        if let Some(len) = plain::len(&file) {
            return Ok(Self::Plain(file, len));
        }
        Self::stream(file)
    }

    fn stream(mut reader: impl Read + Send + 'static) -> io::Result<Self> {
        let mut magic = Vec::new();
        reader
            .by_ref()
            .take(GZIP_MAGIC.len() as u64)
            .read_to_end(&mut magic)?;
        let is_gzipped = magic == GZIP_MAGIC;
        let whole = Cursor::new(magic).chain(reader);
        Ok(Self::Stream(match is_gzipped {
            true => Box::new(Inflated(MultiGzDecoder::new(whole))),
            false => Box::new(whole),
        }))
    }

    /// The number of bytes to come, where it is known.
    pub(crate) fn total(&self) -> Option<u64> {
        match self {
            #[cfg(unix)]
            Self::Plain(_, len) => Some(*len),
            Self::Stream(_) => None,
        }
    }

    /// Hands over all of the input in order, or as much as is wanted.
    pub(crate) fn read(
        self,
        mut consume: impl FnMut(Arrival<'_>) -> ControlFlow<()> + Send,
    ) -> io::Result<()> {
        match self {
            #[cfg(unix)]
            Self::Plain(file, len) => {
                plain::read(&file, len, |chunk| consume(Arrival::Bytes(chunk)))
            }
            Self::Stream(reader) => read_stream(reader, &mut consume),
        }
    }
}

/// Reads on a thread of its own, so that silence can be noticed.
fn read_stream(
    mut reader: Box<dyn Read + Send>,
    consume: &mut impl FnMut(Arrival<'_>) -> ControlFlow<()>,
) -> io::Result<()> {
    let (deliver, delivered) = mpsc::sync_channel(4);
    thread::Builder::new().spawn(move || {
        let mut room = vec![0; CHUNK_LEN];
        loop {
            let chunk = reader.read(&mut room).map(|len| room[..len].to_vec());
            if chunk.as_ref().is_ok_and(Vec::is_empty) || deliver.send(chunk).is_err() {
                break;
            }
        }
    })?;
    loop {
        let flow = match delivered.recv_timeout(PATIENCE) {
            Ok(chunk) => consume(Arrival::Bytes(&chunk?)),
            Err(RecvTimeoutError::Timeout) => consume(Arrival::Pause),
            Err(RecvTimeoutError::Disconnected) => ControlFlow::Break(()),
        };
        if flow.is_break() {
            return Ok(());
        }
    }
}

/// Says in its errors that they are gzip's.
struct Inflated<R>(MultiGzDecoder<R>);

impl<R: Read> Read for Inflated<R> {
    fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
        self.0.read(room).map_err(|error| {
            io::Error::other(format!("the gzip stream is cut short or damaged ({error})"))
        })
    }
}

/// Copying a file out of the kernel takes longer than all that is done with it afterwards. So two
/// threads copy alternate chunks, and take turns to consume what they copied.
#[cfg(unix)]
mod plain {
    use std::os::unix::fs::FileExt;
    use std::sync::mpsc::{Receiver, Sender};

    use super::{CHUNK_LEN, ControlFlow, File, GZIP_MAGIC, io, mpsc, thread};

    const PAGE_LEN: usize = 4096;

    pub(super) fn len(file: &File) -> Option<u64> {
        let metadata = file.metadata().ok().filter(|metadata| metadata.is_file())?;
        let mut magic = [0; GZIP_MAGIC.len()];
        file.read_exact_at(&mut magic, 0).ok()?;
        (magic != GZIP_MAGIC).then_some(metadata.len())
    }

    pub(super) fn read<C>(file: &File, len: u64, consume: C) -> io::Result<()>
    where
        C: FnMut(&[u8]) -> ControlFlow<()> + Send,
    {
        // Whoever holds the consumer has the turn. Dropping it stops the other thread too.
        let work = |first: usize, my_turn: Receiver<C>, your_turn: Sender<C>| {
            let mut room = vec![0; CHUNK_LEN + PAGE_LEN];
            // On AMD processors the kernel copies several times slower to an unaligned address.
            let slack = room.as_ptr().addr().wrapping_neg() % PAGE_LEN;
            let room = &mut room[slack..];
            for offset in (first as u64..len).step_by(2 * CHUNK_LEN) {
                let chunk = &mut room[..(len - offset).min(CHUNK_LEN as u64) as usize];
                let outcome = file.read_exact_at(chunk, offset);
                let Ok(mut consume) = my_turn.recv() else {
                    break;
                };
                outcome?;
                if consume(chunk).is_break() || your_turn.send(consume).is_err() {
                    break;
                }
            }
            Ok(())
        };
        let (to_even, even_turn) = mpsc::channel();
        let (to_odd, odd_turn) = mpsc::channel();
        to_even.send(consume).expect("the receiver is alive");
        thread::scope(|scope| {
            let odd = thread::Builder::new()
                .spawn_scoped(scope, || work(CHUNK_LEN, odd_turn, to_even))?;
            let even = work(0, even_turn, to_odd);
            even.and(
                odd.join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            )
        })
    }
}
