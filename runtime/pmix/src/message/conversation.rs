//! Follows both directions of a connection, as a packet capture shows them.

use std::collections::HashMap;

use opal_dss::pmix::Command;
use opal_dss::{Bytes, Tail};

use super::handshake::{Answer, Hello};
use super::inbox::{Frame, Inbox};
use super::reply::{Notice, Reply};
use super::request::{Request, command_name};
use super::wire::{Tag, Wire};
use crate::error::{Error, Result};

/// A frame that claims to be longer is taken to be damaged.
const MAX_FRAME_LEN: usize = 256 << 20;

/// One end of a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// The rank or the tool.
    Client,
    /// The server.
    Server,
}

/// Any message of a connection.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Message {
    /// The client's first message.
    Hello(Box<Hello>),
    /// The server's first message.
    Answer(Answer),
    /// From the client.
    Request(Request),
    /// From the server, for a request.
    Reply(Reply),
    /// From the server, unasked.
    Notice(Notice),
    /// The body of a heartbeat, of forwarded output, or of another frame that is not decoded here.
    Other(Bytes),
}

/// A message that a [`Conversation`] has found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Observed {
    /// Its tag. The hello and the answer have none.
    pub tag: Option<Tag>,
    /// The command of a request, or of the request that a reply answers.
    pub command: Option<Command>,
    /// Its bytes, header included, as far as they were captured.
    pub bytes: Bytes,
    /// What it says, or why it does not decode.
    pub message: Result<Message>,
}

/// Decodes a connection from its first byte, and pairs each reply with its request.
///
/// Give it the bytes of both sides in the order in which they were sent.
#[derive(Debug, Default)]
pub struct Conversation {
    hello: Option<(Hello, Wire)>,
    is_answered: bool,
    directions: [Direction; 2],
    open_requests: HashMap<Tag, Command>,
}

#[derive(Debug, Default)]
struct Direction {
    inbox: Inbox,
    /// How much is still to come of a frame that had a gap.
    to_skip: u64,
    /// Where the next message starts is not known.
    is_lost: bool,
}

impl Conversation {
    /// Returns the connection's encoding, once its hello has been read.
    pub fn wire(&self) -> Option<Wire> {
        self.hello.as_ref().map(|(_, wire)| *wire)
    }

    /// Takes the next bytes from one side, and returns the messages that they complete.
    pub fn push(&mut self, side: Side, bytes: &[u8]) -> Vec<Observed> {
        let direction = &mut self.directions[side as usize];
        if direction.is_lost {
            return Vec::new();
        }
        let skipped = direction.to_skip.min(bytes.len() as u64);
        direction.to_skip -= skipped;
        direction.inbox.push(&bytes[skipped as usize..]);
        let mut found = Vec::new();
        loop {
            match self.next(side) {
                Ok(Some(observed)) => found.push(observed),
                Ok(None) => return found,
                Err(error) => {
                    found.push(self.give_up(side, &error.to_string()));
                    return found;
                }
            }
        }
    }

    /// Notes that the next `len` bytes from one side were not captured, and returns the message that
    /// they spoil. If they include a header, the rest of that side cannot be read.
    pub fn skip(&mut self, side: Side, len: u64) -> Option<Observed> {
        let cause = format!("{len} bytes were not captured");
        let cut = self.cut_frame(side, &cause);
        let direction = &mut self.directions[side as usize];
        match direction.to_skip.checked_sub(len) {
            _ if direction.is_lost => None,
            Some(left) => {
                direction.to_skip = left;
                cut
            }
            None => {
                let lost = self.give_up(side, &cause);
                let message = lost.message;
                Some(match cut {
                    Some(cut) => Observed { message, ..cut },
                    None => Observed { message, ..lost },
                })
            }
        }
    }

    /// Notes that one side's stream has ended, and returns the message that was cut short, if any.
    pub fn finish(&mut self, side: Side) -> Option<Observed> {
        let cause = "the stream ends in the middle of a message";
        let is_cut = self.directions[side as usize].inbox.len() > 0;
        (self.cut_frame(side, cause)).or_else(|| is_cut.then(|| self.give_up(side, cause)))
    }

    fn next(&mut self, side: Side) -> Result<Option<Observed>> {
        let inbox = &mut self.directions[side as usize].inbox;
        let untagged = |bytes, message| Observed {
            tag: None,
            command: None,
            bytes,
            message: Ok(message),
        };
        match (&self.hello, side) {
            (None, Side::Client) => {
                let Some((hello, bytes)) = inbox.hello()? else {
                    return Ok(None);
                };
                self.hello = Some((hello.clone(), hello.wire()?));
                Ok(Some(untagged(bytes, Message::Hello(hello.into()))))
            }
            (None, Side::Server) if inbox.len() == 0 => Ok(None),
            (None, Side::Server) => Err(Error::Protocol("no hello was read".into())),
            (Some((hello, _)), Side::Server) if !self.is_answered => {
                let answer = inbox.answer(hello);
                self.is_answered = answer.is_some();
                Ok(answer.map(|(answer, bytes)| untagged(bytes, Message::Answer(answer))))
            }
            (&Some((_, wire)), _) => {
                let frame = inbox.frame(wire, MAX_FRAME_LEN)?;
                Ok(frame.map(|frame| self.decode(wire, side, frame)))
            }
        }
    }

    fn decode(&mut self, wire: Wire, side: Side, Frame { tag, bytes, body }: Frame) -> Observed {
        let command = self.pair(wire, side, tag, &body);
        let message = match (side, command) {
            (Side::Server, _) if tag == Tag::NOTICE => {
                Notice::decode(wire, &body).map(Message::Notice)
            }
            _ if tag < Tag::FIRST_REQUEST => Ok(Message::Other(body)),
            (Side::Client, _) => Request::decode(wire, &body).map(Message::Request),
            (Side::Server, Some(command)) => {
                Reply::decode(wire, command, &body).map(Message::Reply)
            }
            (Side::Server, None) => {
                Err(Error::Protocol("no request with this tag was read".into()))
            }
        };
        Observed {
            tag: Some(tag),
            command,
            bytes,
            message,
        }
    }

    /// Remembers the command of a request, or recalls it for the reply.
    fn pair(&mut self, wire: Wire, side: Side, tag: Tag, body: &[u8]) -> Option<Command> {
        if side == Side::Server || tag < Tag::FIRST_REQUEST {
            return self.open_requests.remove(&tag);
        }
        let (command, Tail(_)) = wire.encoding.unpack(body).ok()?;
        if command_name(command) != "deregevents" {
            self.open_requests.insert(tag, command);
        }
        Some(command)
    }

    /// Gives up the frame that has begun, if its header is there.
    fn cut_frame(&mut self, side: Side, cause: &str) -> Option<Observed> {
        let wire = (self.wire()).filter(|_| side == Side::Client || self.is_answered)?;
        let Direction { inbox, to_skip, .. } = &mut self.directions[side as usize];
        let (tag, len) = inbox.header(wire)?;
        let bytes = inbox.take(inbox.len())?;
        let body = &bytes[wire.header_len as usize..];
        *to_skip = (len - body.len()) as u64;
        Some(Observed {
            tag: Some(tag),
            command: self.pair(wire, side, tag, body),
            bytes,
            message: Err(Error::Protocol(cause.into())),
        })
    }

    fn give_up(&mut self, side: Side, cause: &str) -> Observed {
        let Direction { inbox, is_lost, .. } = &mut self.directions[side as usize];
        *is_lost = true;
        Observed {
            tag: None,
            command: None,
            bytes: inbox.take(inbox.len()).unwrap_or_default(),
            message: Err(Error::Protocol(format!(
                "{cause}, so nothing more is read in this direction"
            ))),
        }
    }
}
