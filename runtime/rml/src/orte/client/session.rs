//! Requests and their answers on one connection.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use opal_dss::opal::{JobId, ProcessName, RmlTag, Vpid};
use opal_dss::{Bytes, Coding, Int, Mode, Opal};

use crate::connection::{Deadline, Options, Receiver, Sender};
use crate::error::{Error, Result};
use crate::frame::Kind;
use crate::limits::Limits;
use crate::orte::message::Message;
use crate::orte::uri::Uri;
use crate::orte::{Frame, connect};
use crate::version::Version;

/// How long a first request waits for its answer before it is sent in described mode too.
const PLAIN_HEAD_START: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub(super) struct Session {
    pub(super) name: ProcessName,
    pub(super) peer: ProcessName,
    sender: Sender<Frame>,
    receiver: Receiver<Frame>,
    options: Options,
    /// The peer's buffer mode, once its first answer has shown it.
    mode: Option<Mode>,
    last_request: i32,
    /// A request went unanswered, and its answer could be taken for the next one's.
    out_of_step: bool,
}

impl Session {
    pub(super) fn open(uri: &Uri, options: Options) -> Result<Self> {
        let (name, peer) = (outsider(uri.name().jobid), uri.name());
        let (sender, receiver) = connect(name, uri, options)?.split();
        let (mode, last_request, out_of_step) = (None, 0, false);
        Ok(Self {
            name,
            peer,
            sender,
            receiver,
            options,
            mode,
            last_request,
            out_of_step,
        })
    }

    pub(super) fn limits(&self) -> Limits {
        self.options.limits
    }

    pub(super) fn version(&self) -> Version {
        self.options.version
    }

    pub(super) fn next_request(&mut self) -> Int {
        self.last_request = self.last_request % i32::MAX + 1;
        Int(self.last_request)
    }

    /// Sends `request`, and returns the payload of the next frame for us on the tag `answer`.
    ///
    /// A peer does not announce its mode, and drops what it cannot read. So the first request is
    /// sent in plain mode and, if no answer comes, again in described mode. It has to be harmless
    /// in the wrong mode.
    pub(super) fn ask(&mut self, request: &Message, answer: RmlTag) -> Result<Bytes> {
        let timeout = self.options.timeout;
        let deadline = Deadline::new("answer", timeout);
        self.tell(request)?;
        self.out_of_step = true;
        let payload = match self.mode {
            Some(_) => self.wait_for(answer, deadline),
            None => {
                let patience =
                    timeout.map_or(PLAIN_HEAD_START, |all| PLAIN_HEAD_START.min(all / 2));
                match self.wait_for(answer, Deadline::new("answer", Some(patience))) {
                    Err(Error::TimedOut { .. }) => {
                        self.send(request, Mode::Described)?;
                        self.wait_for(answer, deadline)
                    }
                    answered => answered,
                }
            }
        }?;
        self.out_of_step = false;
        self.mode = self.mode.or_else(|| Opal::detect_mode(&payload));
        Ok(payload)
    }

    /// Sends a message that has no answer.
    pub(super) fn tell(&mut self, message: &Message) -> Result<()> {
        if self.out_of_step {
            return Err(Error::OutOfStep);
        }
        self.send(message, self.mode.unwrap_or_default())
    }

    fn send(&mut self, message: &Message, mode: Mode) -> Result<()> {
        let payload = message.encode(self.options.version, mode)?;
        self.sender.send(&Frame::message(
            self.name,
            self.peer,
            message.tag(),
            payload,
        ))
    }

    fn wait_for(&mut self, tag: RmlTag, deadline: Deadline) -> Result<Bytes> {
        loop {
            let frame = self.receiver.receive_by(deadline)?;
            let header = frame.header;
            if (header.kind, header.tag, header.destination) == (Kind::Message, tag, self.name) {
                return Ok(frame.payload);
            }
        }
    }
}

/// A name outside the family of `job`. It is random, because a peer accepts only one connection
/// from each name.
fn outsider(job: JobId) -> ProcessName {
    let random = RandomState::new().hash_one(());
    // Avoid family 0, which orte-server usually has, and 0xffff, which holds the wildcard job id.
    let family = 1 + (random % 0xfffd) as u16;
    let family = if family == job.family() {
        0xfffe
    } else {
        family
    };
    ProcessName::new(
        JobId::new(family, 0),
        Vpid(u32::from((random >> 32) as u16)),
    )
}
