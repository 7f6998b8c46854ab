//! A connection, from its hello to its end.

use std::fmt;

use opal_dss::Bytes;
use opal_dss::pmix::{Rank, Status};

use super::call::{Call, Handled};
use super::event::Event;
use super::notices::Subscriptions;
use super::{Action, ConnectionId, Core, Phase};
use crate::error::{Error, Result};
use crate::message::{Answer, Hello, Inbox, Request, Tag, Wire};

/// How many connections there may be beyond one for each rank.
const SPARE_CONNECTIONS: usize = 64;

/// Tells whether a connection comes from the job. It is given the process that was started for the
/// rank which the connection claims to be, or 0.
pub(crate) struct Proof(pub Box<dyn Fn(u32) -> bool + Send + Sync>);

impl fmt::Debug for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Proof")
    }
}

#[derive(Debug, Default)]
pub(super) struct Connection {
    inbox: Inbox,
    proof: Option<Proof>,
    /// The rank and its encoding, once its hello has been accepted.
    pub peer: Option<(Rank, Wire)>,
    /// How many bytes of [`Action::Write`] the caller has not yet reported as written.
    pub unwritten: usize,
    pub subscriptions: Subscriptions,
    /// The count of collecting fences when this client was last sent the keys of the node's other ranks.
    pub introduced_at: u64,
}

impl Core {
    /// Notes a new connection. The caller has made sure that its other end belongs to the job's user,
    /// and to the job itself if that has [a name that can be guessed](crate::Job::set_name).
    pub fn accept(&mut self) -> ConnectionId {
        self.accept_with(None)
    }

    pub(crate) fn accept_with(&mut self, proof: Option<Proof>) -> ConnectionId {
        if self.connections.len() >= self.ranks.len() + SPARE_CONNECTIONS
            && let Some(oldest) = self.oldest_stranger()
        {
            self.disconnect(oldest, "it sent no hello, and too many others wait");
        }
        let id = ConnectionId(self.next_serial());
        self.connections.insert(
            id,
            Connection {
                proof,
                ..Connection::default()
            },
        );
        let deadline = self.clock.after(Some(self.limits.hello_time));
        self.strangers.insert(id, deadline);
        id
    }

    /// Returns the connection to close first: the oldest that has sent no hello or has finalized.
    pub(crate) fn oldest_stranger(&self) -> Option<ConnectionId> {
        self.strangers.keys().next().copied()
    }

    /// Takes bytes that were read from a connection.
    pub fn receive(&mut self, id: ConnectionId, bytes: &[u8]) {
        if let Some(connection) = self.connections.get_mut(&id) {
            connection.inbox.push(bytes);
        }
        loop {
            let outcome = self.read_message(id);
            if let Err(error) = &outcome {
                self.disconnect(id, &error.to_string());
            }
            self.obey();
            if !matches!(outcome, Ok(true)) {
                return;
            }
        }
    }

    /// Notes that `len` more bytes have been written to a connection.
    pub fn written(&mut self, id: ConnectionId, len: usize) {
        if let Some(connection) = self.connections.get_mut(&id) {
            connection.unwritten = connection.unwritten.saturating_sub(len);
            if connection.unwritten == 0 && connection.subscriptions.is_behind {
                self.catch_up(id);
            }
        }
    }

    /// Notes that a connection has ended or failed.
    pub fn closed(&mut self, id: ConnectionId) {
        self.disconnect(id, "it closed the connection");
        self.obey();
    }

    /// Handles the connection's next message, and returns whether a whole message had arrived.
    fn read_message(&mut self, id: ConnectionId) -> Result<bool> {
        let Some(connection) = self.connections.get_mut(&id) else {
            return Ok(false);
        };
        let Some((rank, wire)) = connection.peer else {
            let Some((hello, _)) = connection.inbox.hello()? else {
                return Ok(false);
            };
            return self.greet(id, &hello).map(|()| true);
        };
        let Some(frame) = connection.inbox.frame(wire, self.limits.frame)? else {
            return Ok(false);
        };
        if self.ranks[&rank].phase != Phase::Connected(id) {
            return Err(Error::Protocol("it went on after it finalized".into()));
        }
        // Lower tags are heartbeats, which need no answer.
        if frame.tag >= Tag::FIRST_REQUEST {
            let request = Request::decode(wire, &frame.body)
                .map_err(|error| Error::Protocol(format!("a request does not decode: {error}")))?;
            let call = Call {
                connection: id,
                tag: frame.tag,
                rank,
                wire,
                len: frame.body.len(),
            };
            self.handle(call, request);
        }
        Ok(true)
    }

    fn greet(&mut self, id: ConnectionId, hello: &Hello) -> Result<()> {
        let peer = hello
            .wire()
            .and_then(|wire| Ok((self.identify(id, hello)?, wire)));
        let answer = match peer {
            Ok(_) => Answer::Rank {
                verdict: hello.expects_verdict().then_some(Status::SUCCESS),
                index: 0,
            },
            // A rank of libpmix 4.2 to 5.0 takes any answer for a welcome, and may then wait for ever.
            Err(error) if hello.kind == 0 => return Err(error),
            Err(_) => Answer::Refused {
                status: Status::ERR_NO_PERMISSIONS,
            },
        };
        self.write(id, answer.encode()?.into());
        let (rank, wire) = peer?;
        // A rank that kept its earlier connections open could leave replies unread on each.
        if let Some(earlier) =
            (self.ranks.get_mut(&rank)).and_then(|local| local.last_connection.replace(id))
        {
            self.disconnect(earlier, "its rank has connected again");
        }
        self.strangers.remove(&id);
        (self.connections.entry(id)).and_modify(|connection| connection.peer = Some((rank, wire)));
        self.set_phase(rank, Phase::Connected(id));
        self.report(Event::Connected { rank });
        Ok(())
    }

    fn identify(&self, id: ConnectionId, hello: &Hello) -> Result<Rank> {
        let refuse = |reason: String| Err(Error::Protocol(reason));
        let rank = match &hello.name {
            Some(name) if hello.kind == 0 && name.nspace == *self.job.name() => name.rank,
            _ if hello.kind == 0 => return refuse("it belongs to another job".into()),
            _ => return refuse("it is a tool, and only ranks are served".into()),
        };
        match self.ranks.get(&rank).map(|local| local.phase) {
            None => refuse(format!("rank {rank} does not run on this node")),
            Some(Phase::Connected(_)) => refuse(format!("rank {rank} is connected already")),
            Some(_) if self.is_gone(rank) => refuse(format!("rank {rank} has ended")),
            Some(_) if hello.store != "hash" => refuse(format!(
                "rank {rank} wants the store {:?}, and only \"hash\" is served",
                hello.store
            )),
            Some(_) if !self.is_proven(id, rank) => refuse(format!(
                "it claims to be rank {rank}, but its process does not have the job's key"
            )),
            Some(_) => Ok(rank),
        }
    }

    fn is_proven(&self, id: ConnectionId, rank: Rank) -> bool {
        let proof = self
            .connections
            .get(&id)
            .and_then(|connection| connection.proof.as_ref());
        proof.is_none_or(|Proof(holds)| holds(self.ranks[&rank].pid.0.cast_unsigned()))
    }

    /// Checks that a caller has read enough of its replies to be sent a long one.
    pub(super) fn check_backlog(&self, call: Call) -> Handled {
        match self.connections.get(&call.connection) {
            Some(connection) if connection.unwritten <= self.limits.unread => Ok(()),
            _ => Err(Status::ERR_OUT_OF_RESOURCE),
        }
    }

    /// Sends one frame, whose body is the `parts` in turn.
    pub(super) fn send(&mut self, id: ConnectionId, tag: Tag, parts: Vec<Bytes>) {
        let Some((_, wire)) = self
            .connections
            .get(&id)
            .and_then(|connection| connection.peer)
        else {
            return;
        };
        match wire.header(tag, parts.iter().map(Bytes::len).sum()) {
            Ok(header) => self.write(id, header.into()),
            Err(error) => return self.disconnect(id, &error.to_string()),
        }
        parts.into_iter().for_each(|part| self.write(id, part));
    }

    fn write(&mut self, id: ConnectionId, bytes: Bytes) {
        if let Some(connection) = self.connections.get_mut(&id).filter(|_| !bytes.is_empty()) {
            connection.unwritten = connection.unwritten.saturating_add(bytes.len());
            self.actions.push_back(Action::Write(id, bytes));
        }
    }

    pub(crate) fn disconnect(&mut self, id: ConnectionId, reason: &str) {
        let Some(connection) = self.connections.remove(&id) else {
            return;
        };
        self.actions.push_back(Action::Close(id));
        self.strangers.remove(&id);
        let reason = reason.into();
        let Some((rank, _)) = connection.peer else {
            return self.report(Event::Refused { reason });
        };
        self.ledger.refund(rank, connection.subscriptions.cost());
        if self.ranks[&rank].phase == Phase::Connected(id) {
            self.set_phase(rank, Phase::Lost);
            self.report(Event::Lost { rank, reason });
            self.mark_gone(rank);
        }
    }

    /// A rank that has finalized is expected to close its connection. Until then the connection
    /// counts among the `strangers`, which are closed when their time is up.
    pub(super) fn finalize(&mut self, call: Call) {
        self.set_phase(call.rank, Phase::Finalized);
        let deadline = self.clock.after(Some(self.limits.hello_time));
        self.strangers.insert(call.connection, deadline);
        self.mark_ready(call.rank);
        self.report(Event::Finalized { rank: call.rank });
    }

    fn set_phase(&mut self, rank: Rank, phase: Phase) {
        (self.ranks.entry(rank)).and_modify(|local| local.phase = phase);
    }

    pub(super) fn expire_strangers(&mut self) {
        let strangers = self.strangers.iter();
        let late = strangers.filter(|&(_, &deadline)| self.clock.has_passed(deadline));
        for id in Vec::from_iter(late.map(|(&id, _)| id)) {
            self.disconnect(id, "it sent no hello in time");
        }
    }
}
