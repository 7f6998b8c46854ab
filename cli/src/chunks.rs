//! Reads a large input piece by piece, inflating it if it is gzipped.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::ops::ControlFlow;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use flate2::read::MultiGzDecoder;

use crate::input::Input;

/// Small enough to still be in a core's own cache when it is parsed.
const CHUNK_LEN: usize = 256 << 10;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// After this long without a byte, the input is taken to be a live capture that has gone quiet.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub(crate) enum Arrival<'a> {
    Bytes(&'a [u8]),
    Pause,
}

pub(crate) enum Source {
    /// A regular file that needs no inflating, and its length.
    Plain(File, u64),
    Stream(Box<dyn Read + Send>),
}

impl Source {
    pub(crate) fn open(input: &Input) -> io::Result<Self> {
        let Input::File(path) = input else {
            return Self::stream(io::stdin());
        };
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_file() {
            let is_gzipped = read_magic(&mut file)? == GZIP_MAGIC;
            file.rewind()?;
            if !is_gzipped {
                return Ok(Self::Plain(file, metadata.len()));
            }
        }
        Self::stream(file)
    }

    fn stream(mut reader: impl Read + Send + 'static) -> io::Result<Self> {
        let magic = read_magic(&mut reader)?;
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
            Self::Plain(_, len) => Some(*len),
            Self::Stream(_) => None,
        }
    }

    /// Passes the input to `consume` in order, until the input ends or `consume` breaks.
    pub(crate) fn read(
        self,
        mut consume: impl FnMut(Arrival<'_>) -> ControlFlow<()>,
    ) -> io::Result<()> {
        match self {
            Self::Plain(mut file, _) => {
                let mut room = vec![0; CHUNK_LEN];
                while let len @ 1.. = file.read(&mut room)?
                    && consume(Arrival::Bytes(&room[..len])).is_continue()
                {}
                Ok(())
            }
            Self::Stream(reader) => read_stream(reader, &mut consume),
        }
    }
}

fn read_magic(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut magic = Vec::new();
    reader
        .take(GZIP_MAGIC.len() as u64)
        .read_to_end(&mut magic)?;
    Ok(magic)
}

/// Reads on a second thread, so that this one can notice when a live capture goes quiet.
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

/// A gzip decoder whose errors mention gzip.
struct Inflated<R>(MultiGzDecoder<R>);

impl<R: Read> Read for Inflated<R> {
    fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
        self.0.read(room).map_err(|error| {
            io::Error::other(format!("the gzip stream is cut short or damaged ({error})"))
        })
    }
}
