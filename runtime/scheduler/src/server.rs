//! The scheduler on a Unix socket: a thread for each client, and one for the watchdog.

mod connection;
mod ledger;
mod saves;
mod service;
mod socket;

use std::io::{self, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::Duration;
use std::{fmt, fs, thread};

use self::connection::{Connection, close_stalled};
use self::service::Service;
use crate::error::Error;
use crate::message::{Admin, Envelope, Reply, Request};
use crate::wire::{MAX_REPLY, TIMEOUT, decode, encode};

/// Serves a [`Scheduler`](crate::Scheduler) on a socket that only its own user can connect to. It
/// logs to standard error.
pub struct Server {
    listener: UnixListener,
    socket: PathBuf,
    shared: Arc<Shared>,
}

struct Shared {
    service: Mutex<Service>,
    closed: AtomicBool,
}

impl Server {
    /// Reads the configuration, or takes the default one, and listens. A socket left behind by a
    /// server that was killed is replaced; that of a live one, or any other file, is an error.
    ///
    /// What the next run must know is kept at the socket's path with `.state` appended.
    pub fn bind(socket: &Path, config_file: Option<&Path>) -> io::Result<Self> {
        let shared = Arc::new(Shared {
            service: Mutex::new(Service::open(socket, config_file)?),
            closed: AtomicBool::new(false),
        });
        Ok(Self {
            listener: socket::listen(socket)?,
            socket: socket.to_owned(),
            shared,
        })
    }

    /// Serves until [`Admin::Shutdown`], then removes the socket.
    pub fn run(self) {
        let Self {
            listener,
            socket,
            shared,
        } = self;
        let (shutdown, asked) = mpsc::channel();
        let acceptor = thread::spawn({
            let shared = Arc::clone(&shared);
            move || shared.accept(&listener, &shutdown)
        });
        while asked.recv_timeout(shared.heartbeat_period()).is_err() {
            let late: Vec<_> = shared
                .lock()
                .scheduler
                .watchdog()
                .into_iter()
                .cloned()
                .collect();
            for late in late {
                let (name, missed) = (&late.node.name, late.missed_heartbeats);
                let verdict = if late.responsive { "late" } else { "dead" };
                log(format_args!(
                    "{name} is {verdict}: no heartbeat in {missed} periods"
                ));
            }
        }
        // The accepting thread is blocked until somebody connects.
        if UnixStream::connect(&socket).is_ok() {
            let _ = fs::remove_file(&socket);
            let _ = acceptor.join();
        }
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Service> {
        self.service.lock().expect("the scheduler does not panic")
    }

    fn is_closed(&self) -> bool {
        self.closed.load(Ordering::SeqCst)
    }

    fn heartbeat_period(&self) -> Duration {
        self.lock()
            .scheduler
            .config()
            .expect("bind initialized it")
            .heartbeat_period()
    }

    fn accept(self: Arc<Self>, listener: &UnixListener, shutdown: &Sender<()>) {
        let mut connections: Vec<Weak<Connection>> = Vec::new();
        let mut unserved = None;
        while !self.is_closed() {
            connections.retain(|connection| connection.strong_count() > 0);
            let accept = || {
                let connection = Arc::new(Connection::new(listener.accept()?.0, TIMEOUT));
                connections.push(Arc::downgrade(&connection));
                Ok(connection)
            };
            let served = unserved.take().map_or_else(accept, Ok).and_then(|client| {
                let (shared, shutdown) = (Arc::clone(&self), shutdown.clone());
                let connection = Arc::clone(&client);
                thread::Builder::new()
                    .spawn(move || shared.converse(&connection, &shutdown))
                    .inspect_err(|_| unserved = Some(client))
            });
            // The server is out of file descriptors or threads.
            if let Err(error) = served {
                let closed = close_stalled(&connections);
                log(format_args!(
                    "cannot take a client: {error}; closed {closed} stalled connections"
                ));
                thread::sleep(Duration::from_millis(100));
            }
        }
    }

    /// Reads and writes happen outside the lock, so a slow client delays only itself.
    fn converse(&self, connection: &Connection, shutdown: &Sender<()>) -> io::Result<()> {
        for request in connection.requests().take_while(|_| !self.is_closed()) {
            let envelope = match request {
                Ok(mut buffer) => decode::<Envelope>(&mut buffer).map_err(bad_request),
                // The start of the next request cannot be found, so the connection ends.
                Err(error) => return send(connection, Err(bad_request(error))),
            };
            let last =
                matches!(&envelope, Ok(sent) if sent.request == Request::Admin(Admin::Shutdown));
            let outcome = envelope.and_then(|envelope| self.lock().answer(envelope));
            if last && outcome.is_ok() {
                // The reply goes first, since the process may end as soon as `run` returns.
                let sent = send(connection, outcome);
                self.closed.store(true, Ordering::SeqCst);
                let _ = shutdown.send(());
                return sent;
            }
            send(connection, outcome)?;
        }
        Ok(())
    }
}

fn send(connection: &Connection, outcome: Result<Reply, Error>) -> io::Result<()> {
    let refusal =
        |cause| Reply::Failed(Error::Invalid(format!("the reply cannot be sent: {cause}")));
    let buffer = match encode(&outcome.unwrap_or_else(Reply::Failed)) {
        Ok(buffer) if buffer.as_bytes().len() <= MAX_REPLY => Ok(buffer),
        Ok(_) => encode(&refusal(format!("it is over {MAX_REPLY} bytes"))),
        Err(error) => encode(&refusal(error.to_string())),
    };
    buffer
        .map_err(io::Error::other)?
        .write_to(connection, MAX_REPLY)
}

fn bad_request(cause: impl fmt::Display) -> Error {
    Error::BadRequest(cause.to_string())
}

/// Unlike `eprintln!`, this does not panic if nobody is reading.
fn log(line: fmt::Arguments) {
    let _ = writeln!(io::stderr(), "{line}");
}
