//! The events that the I/O threads send to the main loop.

use std::sync::mpsc;

use opal_rml::Sender;
use opal_rml::opal_dss::opal::ProcessName;
use opal_rml::orte::Frame;
use opal_rml::orte::message::Message;

use crate::procs::News;

pub(crate) type Events = mpsc::Sender<Event>;

pub(crate) enum Event {
    /// A peer has connected to us, and is admitted.
    Joined(ProcessName, Sender<Frame>),
    /// A frame from mpirun or the parent.
    Order(Frame),
    /// A frame from a child.
    Report(Frame),
    /// The connection to a peer is gone.
    Lost(ProcessName),
    /// A message for mpirun.
    Tell(Message),
    Proc(News),
}

impl From<News> for Event {
    fn from(news: News) -> Self {
        Self::Proc(news)
    }
}
