//! The two directions of a connection.

use std::io::IoSlice;
use std::marker::PhantomData;
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use super::socket::{self, Deadline};
use crate::error::{Error, Result};
use crate::frame::{AnyFrame, Decoder, NameOrder};

/// The sending half of a [`Connection`](crate::Connection). The socket closes when both halves are
/// dropped, or on [`close`](Self::close).
#[derive(Debug)]
pub struct Sender<F> {
    pub(super) stream: Arc<TcpStream>,
    pub(super) order: NameOrder,
    pub(super) timeout: Option<Duration>,
    pub(super) frame: PhantomData<fn() -> F>,
}

impl<F: AnyFrame> Sender<F> {
    /// Sends a frame. The peer handles it, or relays it if the destination is another process.
    ///
    /// # Errors
    ///
    /// [`Error::TimedOut`] or [`Error::Closed`]. Part of the frame may have been sent, which would
    /// corrupt the stream, so the connection is then closed.
    pub fn send(&mut self, frame: &F) -> Result<()> {
        let header = frame.to_header(self.order)?;
        let mut parts = [IoSlice::new(header.as_ref()), IoSlice::new(frame.payload())];
        let deadline = Deadline::new("take a frame", self.timeout);
        socket::write_all(&self.stream, &mut parts, deadline).inspect_err(|_| self.close())
    }

    /// Closes both directions, which wakes a thread that waits in [`Receiver::receive`].
    pub fn close(&self) {
        // It fails only if the socket is closed already.
        let _ = self.stream.shutdown(Shutdown::Both);
    }
}

/// The receiving half of a [`Connection`](crate::Connection).
#[derive(Debug)]
pub struct Receiver<F> {
    pub(super) stream: Arc<TcpStream>,
    pub(super) decoder: Decoder<F>,
    pub(super) timeout: Option<Duration>,
}

impl<F: AnyFrame> Receiver<F> {
    /// Waits for the next frame.
    ///
    /// # Errors
    ///
    /// [`Error::TimedOut`], which loses nothing: call again to wait longer. Also [`Error::Closed`],
    /// [`Error::Truncated`], and the errors of [`Decoder::next_frame`].
    pub fn receive(&mut self) -> Result<F> {
        self.receive_by(Deadline::new("send a frame", self.timeout))
    }

    /// Changes how long [`receive`](Self::receive) waits. `None` waits for ever.
    pub fn set_timeout(&mut self, timeout: Option<Duration>) {
        self.timeout = timeout;
    }

    pub(crate) fn receive_by(&mut self, deadline: Deadline) -> Result<F> {
        loop {
            match self.decoder.next_frame()? {
                Some(frame) => return Ok(frame),
                None => self.read_more(deadline)?,
            }
        }
    }

    /// Waits for a whole header, and leaves it in the decoder.
    pub(super) fn peek_header(&mut self, deadline: Deadline) -> Result<&[u8]> {
        while self.decoder.pending().len() < F::HEADER_LEN {
            self.read_more(deadline)?;
        }
        Ok(&self.decoder.pending()[..F::HEADER_LEN])
    }

    fn read_more(&mut self, deadline: Deadline) -> Result<()> {
        let mut chunk = [0; 16 << 10];
        let count = socket::read(&self.stream, &mut chunk, deadline)?;
        if count == 0 {
            self.decoder.finish()?;
            return Err(Error::Closed);
        }
        self.decoder.push(&chunk[..count]);
        Ok(())
    }
}
