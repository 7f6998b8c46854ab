//! Our connections, and how far each is trusted.
//!
//! A handshake proves nothing, so orders are taken only
//!
//! - over connections that we made to the URIs on our command line, and
//! - from a parent that has to connect to us, once it shows a secret. We tell that to mpirun in our
//!   callback, and mpirun passes it to the daemons of this launch in the wire-up.
//!
//! Each child is let in once and can only report, and everyone else is turned away.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::net::{TcpListener, TcpStream};
use std::sync::Mutex;
use std::thread;

use opal_rml::opal_dss::opal::{ProcessName, Value};
use opal_rml::orte::Uri;
use opal_rml::orte::message::{Command, Contact, Message, Wireup};
use opal_rml::orte::{self, Frame};
use opal_rml::{Connection, Limits, Options, Receiver, Sender, Version};

use super::arguments::Arguments;
use super::event::{Event, Events};
use crate::Result;

pub(crate) struct Links {
    name: ProcessName,
    senders: HashMap<ProcessName, Sender<Frame>>,
    events: Events,
}

impl Links {
    /// Connects to mpirun and to a parent that started us, and starts to listen. Returns the links,
    /// our URI, and the contact to send to mpirun, which also holds the secret.
    pub(crate) fn open(arguments: &Arguments, events: Events) -> Result<(Self, Uri, Contact)> {
        let name = arguments.name;
        let mut links = Self {
            name,
            senders: HashMap::new(),
            events: events.clone(),
        };
        let mpirun = orte::connect(name, &arguments.mpirun, Options::default())?;
        let listener = TcpListener::bind((mpirun.local_addr()?.ip(), 0))?;
        links.keep(mpirun, Event::Order);
        if let Some(parent) = &arguments.parent {
            links.dial(parent, Event::Order)?;
        }

        let uri = Uri::new(name, listener.local_addr()?);
        let mut random = [0; 16];
        File::open("/dev/urandom")?.read_exact(&mut random)?;
        let secret = Value::new(
            "stand-in.secret",
            format!("{:x}", u128::from_ne_bytes(random)),
        );
        let mut contact = Contact::from(&uri);
        contact.values.push(secret.clone());

        let daemon = |vpid| ProcessName { vpid, ..name };
        let parent = arguments.tree.parent(name.vpid).map(daemon);
        let children = arguments.tree.children(name.vpid).map(daemon);
        // Whichever of parent and child is started by the other makes the connection.
        let (parent, children) = match arguments.parent {
            Some(_) => (None, children.collect()),
            None => (parent, HashSet::new()),
        };
        let door = Door {
            name,
            secret,
            parent,
            children: Mutex::new(children),
            events,
        };
        thread::spawn(move || door.serve(&listener));
        Ok((links, uri, contact))
    }

    /// Connects to `uri` unless we are connected already. Its frames become `event`s.
    pub(crate) fn dial(&mut self, uri: &Uri, event: fn(Frame) -> Event) -> Result<()> {
        if !self.has(uri.name()) {
            self.keep(orte::connect(self.name, uri, Options::default())?, event);
        }
        Ok(())
    }

    pub(crate) fn add(&mut self, peer: ProcessName, sender: Sender<Frame>) {
        self.senders.entry(peer).or_insert(sender);
    }

    pub(crate) fn remove(&mut self, peer: ProcessName) {
        self.senders.remove(&peer);
    }

    pub(crate) fn has(&self, peer: ProcessName) -> bool {
        self.senders.contains_key(&peer)
    }

    pub(crate) fn send(&mut self, peer: ProcessName, frame: &Frame) {
        if let Some(sender) = self.senders.get_mut(&peer) {
            // A failure closes the connection, and comes back as `Event::Lost`.
            let _ = sender.send(frame);
        }
    }

    fn keep(&mut self, connection: Connection<Frame>, event: fn(Frame) -> Event) {
        let (peer, events) = (connection.peer(), self.events.clone());
        let (sender, receiver) = connection.split();
        self.add(peer, sender);
        thread::spawn(move || listen(peer, receiver, event, &events));
    }
}

fn listen(
    peer: ProcessName,
    mut receiver: Receiver<Frame>,
    event: fn(Frame) -> Event,
    events: &Events,
) -> Option<()> {
    receiver.set_timeout(None);
    while let Ok(frame) = receiver.receive() {
        events.send(event(frame)).ok()?;
    }
    events.send(Event::Lost(peer)).ok()
}

/// Admits or refuses incoming connections.
struct Door {
    name: ProcessName,
    secret: Value,
    parent: Option<ProcessName>,
    /// The children that have not connected yet.
    children: Mutex<HashSet<ProcessName>>,
    events: Events,
}

impl Door {
    fn serve(&self, listener: &TcpListener) {
        thread::scope(|scope| {
            for stream in listener.incoming().flatten() {
                scope.spawn(|| self.admit(stream));
            }
        });
    }

    fn admit(&self, stream: TcpStream) -> Option<()> {
        let connection = orte::accept(self.name, stream, Options::default()).ok()?;
        let peer = connection.peer();
        let (sender, mut receiver) = connection.split();
        if self.children.lock().ok()?.remove(&peer) {
            self.events.send(Event::Joined(peer, sender)).ok()?;
            return listen(peer, receiver, Event::Report, &self.events);
        }
        if self.parent != Some(peer) {
            return None;
        }
        let launch = receiver
            .receive()
            .ok()
            .filter(|frame| self.shows_secret(frame))?;
        self.events.send(Event::Joined(peer, sender)).ok()?;
        self.events.send(Event::Order(launch)).ok()?;
        listen(peer, receiver, Event::Order, &self.events)
    }

    fn shows_secret(&self, frame: &Frame) -> bool {
        if let Ok(Message::Xcast(xcast)) = Message::decode(
            Version::OPEN_MPI_4,
            frame.header.tag,
            &frame.payload,
            Limits::default(),
        ) && let Message::Command(Command::Launch(launch)) = xcast.message
            && let Some(Wireup::Contacts(contacts)) = launch.node_map.map(|map| map.wireup)
        {
            let ours = contacts.iter().find(|contact| contact.name == self.name);
            return ours.is_some_and(|contact| contact.values.contains(&self.secret));
        }
        false
    }
}
