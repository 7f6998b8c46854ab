//! One connection's socket, and the bytes that wait to be written to it.

use std::collections::VecDeque;
use std::io::{self, IoSlice, Read, Write};
use std::net::TcpStream;
use std::os::fd::AsFd;

use opal_dss::Bytes;
use opal_dss::bytes::Buf;
use rustix::event::epoll::{self, EventData, EventFlags};
use rustix::net::sockopt;

#[derive(Debug)]
pub(super) struct Socket {
    stream: TcpStream,
    token: u64,
    pub outbox: VecDeque<Bytes>,
    /// Whether the socket is watched for room to write instead of for input, which holds back a
    /// client that does not read.
    pub is_blocked: bool,
}

impl Socket {
    pub(super) fn watch(stream: TcpStream, poller: impl AsFd, token: u64) -> io::Result<Self> {
        stream.set_nonblocking(true)?;
        stream.set_nodelay(true)?;
        epoll::add(poller, &stream, EventData::new_u64(token), EventFlags::IN)?;
        Ok(Self {
            stream,
            token,
            outbox: VecDeque::new(),
            is_blocked: false,
        })
    }

    /// Reads once, so that no client can keep the server to itself. The end of the stream is an error.
    pub(super) fn read<'a>(&mut self, room: &'a mut [u8]) -> io::Result<&'a [u8]> {
        let len = match self.stream.read(room) {
            Ok(0) => return Err(io::ErrorKind::UnexpectedEof.into()),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => 0,
            other => other?,
        };
        // libpmix leaves Nagle's algorithm on, so it would wait 40 ms after each request that has no reply.
        sockopt::set_tcp_quickack(&self.stream, true)?;
        Ok(&room[..len])
    }

    /// Reads all that has arrived by now, from a client that has ended or is about to be cut off.
    pub(super) fn read_rest(&mut self) -> Vec<u8> {
        let (len, mut rest) = (rustix::io::ioctl_fionread(&self.stream), Vec::new());
        // After an error, the bytes that came before it are still worth having.
        _ = (&self.stream).take(len.unwrap_or(0)).read_to_end(&mut rest);
        rest
    }

    /// Writes as much as the socket takes, and returns how much that was.
    pub(super) fn flush(&mut self, poller: impl AsFd) -> io::Result<usize> {
        let mut total = 0;
        while !self.outbox.is_empty() {
            let slices =
                Vec::from_iter(self.outbox.iter().take(64).map(|bytes| IoSlice::new(bytes)));
            let mut written = match self.stream.write_vectored(&slices) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                other => other?,
            };
            total += written;
            while let Some(front) = self.outbox.front_mut().filter(|_| written > 0) {
                let len = written.min(front.len());
                front.advance(len);
                written -= len;
                if front.is_empty() {
                    self.outbox.pop_front();
                }
            }
        }
        if self.is_blocked == self.outbox.is_empty() {
            self.is_blocked = !self.is_blocked;
            let interest = if self.is_blocked {
                EventFlags::OUT
            } else {
                EventFlags::IN
            };
            epoll::modify(
                poller,
                &self.stream,
                EventData::new_u64(self.token),
                interest,
            )?;
        }
        Ok(total)
    }

    /// Removes the socket from epoll first. Closing alone would not, while a child that is between
    /// fork and exec shares the socket.
    pub(super) fn close(self, poller: impl AsFd) {
        _ = epoll::delete(poller, &self.stream);
    }
}
