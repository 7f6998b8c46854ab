//! Moves bytes between the sockets and the core.

use std::collections::BTreeSet;
use std::io;

use rustix::io::Errno;

use super::Server;
use super::owner::{Owner, ipv4};
use super::socket::Socket;
use crate::Event;
use crate::core::{Action, ConnectionId};

impl Server {
    pub(super) fn accept(&mut self, room: &mut [u8]) -> io::Result<()> {
        use io::ErrorKind::{ConnectionAborted, WouldBlock};

        let (stream, from) = match self.listener.accept() {
            Err(error) if matches!(error.kind(), WouldBlock | ConnectionAborted) => return Ok(()),
            Err(error) if is_shortage(&error) => return self.make_room(error, room),
            other => other?,
        };
        let reason = match self
            .owners
            .of(ipv4(from), ipv4(self.listener.local_addr()?))?
        {
            Some(Owner { user, inode }) if user == self.user => {
                let id = self
                    .core
                    .accept_with(self.key.as_ref().map(|key| key.proof(inode)));
                match Socket::watch(stream, &self.poller, id.0) {
                    Ok(socket) => _ = self.sockets.insert(id, socket),
                    Err(_) => self.core.closed(id),
                }
                return Ok(());
            }
            Some(Owner { user, .. }) => format!(
                "it belongs to user {user}, and the job to user {}",
                self.user
            ),
            None => "it was closed before its owner was known".into(),
        };
        self.events.push(Event::Refused { reason });
        Ok(())
    }

    /// Closes the oldest connection that is still silent, or fails with `cause` if there is none.
    fn make_room(&mut self, cause: io::Error, room: &mut [u8]) -> io::Result<()> {
        let Some(oldest) = self.core.oldest_stranger() else {
            return Err(cause);
        };
        // Its hello may have come since the last wait.
        self.serve(oldest, room);
        if self.core.oldest_stranger() == Some(oldest) {
            let reason = format!("it sent no hello, and no other could be accepted: {cause}");
            self.core.disconnect(oldest, &reason);
        }
        Ok(())
    }

    pub(super) fn serve(&mut self, id: ConnectionId, room: &mut [u8]) {
        match self.sockets.get_mut(&id) {
            Some(socket) if socket.is_blocked => self.flush(id),
            Some(socket) => match socket.read(room) {
                Ok(bytes) => self.core.receive(id, bytes),
                Err(_) => self.core.closed(id),
            },
            None => {}
        }
    }

    /// Serves the requests that a client has sent without waiting for their replies.
    pub(super) fn serve_rest(&mut self, id: ConnectionId) {
        if let Some(socket) = self.sockets.get_mut(&id) {
            self.core.receive(id, &socket.read_rest());
        }
    }

    /// Does all that the core asks for.
    pub(super) fn act(&mut self) {
        let mut unflushed = BTreeSet::new();
        loop {
            match self.core.next_action() {
                Some(Action::Report(event)) => self.events.push(event),
                Some(Action::Write(id, bytes)) => {
                    (self.sockets.entry(id)).and_modify(|socket| socket.outbox.push_back(bytes));
                    unflushed.insert(id);
                }
                Some(Action::Close(id)) => {
                    self.flush(id);
                    if let Some(socket) = self.sockets.remove(&id) {
                        socket.close(&self.poller);
                    }
                }
                None => match unflushed.pop_first() {
                    Some(id) => self.flush(id),
                    None => return,
                },
            }
        }
    }

    fn flush(&mut self, id: ConnectionId) {
        match self
            .sockets
            .get_mut(&id)
            .map(|socket| socket.flush(&self.poller))
        {
            Some(Ok(len)) => self.core.written(id, len),
            Some(Err(_)) => {
                self.serve_rest(id);
                self.core.closed(id);
            }
            None => {}
        }
    }

    pub(super) fn remove_files(&mut self) -> io::Result<()> {
        // A rank that was killed may have named one more file.
        for id in Vec::from_iter(self.sockets.keys().copied()) {
            self.serve_rest(id);
        }
        // Deleting needs descriptors.
        self.sockets.clear();
        (self.scratch.take()).map_or(Ok(()), |scratch| scratch.remove(self.core.shared_files()))
    }
}

fn is_shortage(error: &io::Error) -> bool {
    matches!(
        Errno::from_io_error(error),
        Some(Errno::MFILE | Errno::NFILE | Errno::NOBUFS | Errno::NOMEM)
    )
}
