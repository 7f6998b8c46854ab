//! A connection to a server.

use std::io;
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::Path;

use opal_dss::Bytes;

use crate::config::Defaults;
use crate::epoch::Update;
use crate::error::Error;
use crate::job::Job;
use crate::message::{Envelope, Reply, Request};
use crate::report::{Load, Occupancy};
use crate::units::JobId;
use crate::wire::{MAX_REPLY, MAX_REQUEST, TIMEOUT, decode, encode};

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ClientError {
    /// The server turned the request down. The connection can still be used.
    #[error(transparent)]
    Failed(#[from] Error),
    /// The request could not be packed, or the reply could not be unpacked.
    #[error(transparent)]
    Message(#[from] opal_dss::Error),
    /// The connection broke or timed out, and is closed. The request may have been carried out.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The reply does not answer the request.
    #[error("the server's reply is of the wrong kind")]
    WrongReply,
}

/// Sends requests to a [`Server`](crate::Server), one at a time.
pub struct Client {
    stream: UnixStream,
    user: String,
    credential: Bytes,
}

/// Makes a call, and returns the contents of the expected variant of [`Reply`].
macro_rules! ask {
    ($client:ident, $request:expr, $reply:path) => {
        match $client.call($request)? {
            $reply(answer) => Ok(answer),
            _ => Err(ClientError::WrongReply),
        }
    };
}

impl Client {
    /// Connects as this user. A call gives up on a server that is silent for two minutes.
    pub fn connect(socket: &Path, user: &str) -> io::Result<Self> {
        let stream = UnixStream::connect(socket)?;
        stream.set_read_timeout(Some(TIMEOUT))?;
        stream.set_write_timeout(Some(TIMEOUT))?;
        Ok(Self {
            stream,
            user: user.to_owned(),
            credential: Bytes::new(),
        })
    }

    /// Sends this credential with each request.
    pub fn with_credential(self, credential: impl Into<Bytes>) -> Self {
        Self {
            credential: credential.into(),
            ..self
        }
    }

    /// Makes any request. A [`Reply::Failed`] comes back as [`ClientError::Failed`].
    pub fn call(&mut self, request: Request) -> Result<Reply, ClientError> {
        let (user, credential) = (self.user.clone(), self.credential.clone());
        let mut buffer = encode(&Envelope {
            user,
            credential,
            request,
        })?;
        let sent = buffer.write_to(&self.stream, MAX_REQUEST);
        match sent.and_then(|()| buffer.read_from(&self.stream, MAX_REPLY)) {
            Ok(true) => match decode(&mut buffer)? {
                Reply::Failed(error) => Err(error.into()),
                reply => Ok(reply),
            },
            broken => {
                // A late reply must not be taken for the answer to the next request.
                let _ = self.stream.shutdown(Shutdown::Both);
                Err(broken
                    .err()
                    .unwrap_or_else(|| io::Error::other("the server hung up"))
                    .into())
            }
        }
    }

    /// Runs an epoch.
    pub fn schedule(&mut self) -> Result<Update, ClientError> {
        ask!(self, Request::Schedule, Reply::Update)
    }

    /// The default classes and the default size of a job.
    pub fn defaults(&mut self) -> Result<Defaults, ClientError> {
        ask!(self, Request::Defaults, Reply::Defaults)
    }

    /// The job with this id.
    pub fn job(&mut self, id: JobId) -> Result<Option<Box<Job>>, ClientError> {
        ask!(self, Request::Job(id), Reply::Job)
    }

    /// Totals for the cluster and for each class.
    pub fn load(&mut self) -> Result<Load, ClientError> {
        ask!(self, Request::Load, Reply::Load)
    }

    /// Every machine with its shares.
    pub fn occupancy(&mut self) -> Result<Vec<Occupancy>, ClientError> {
        ask!(self, Request::Occupancy, Reply::Occupancy)
    }
}
