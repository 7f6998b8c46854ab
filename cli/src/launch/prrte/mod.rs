//! The frames of Open MPI 5 as events.

mod gist;
mod salvage;

use opal_dss::pmix::{Nspace, Proc, Rank};
use opal_rml::prrte::message::{Command, Message, NodeMap, Plm};
use opal_rml::{Error, Limits, Version, prrte};

pub(super) use self::salvage::salvage;
use super::event::{self, Header};
use super::fact::Fact;
use super::name::{Name, Tag};
use crate::net::RawFrame;
use crate::tree::{Labels, Tree};

/// A version for each layout of the messages: the likeliest, and the others.
pub(super) const LAYOUTS: (&str, &[&str]) = ("3.0.14", &["3.0.8", "3.0.0", "4.0.0"]);

pub(super) fn header(frame: &RawFrame) -> Result<Header, Error> {
    let (header, length) = prrte::Header::decode(&frame.header.as_chunks().0[0])?;
    Ok(Header {
        origin: Name::Prrte(header.origin),
        destination: Name::Prrte(header.destination),
        tag: Tag {
            number: header.tag.0,
            generation: frame.generation,
        },
        kind: header.kind,
        length,
    })
}

pub(super) fn message(
    version: Version,
    tag: u32,
    payload: &[u8],
) -> Result<Box<dyn event::Message>, Error> {
    Ok(Box::new(Message::decode(
        version,
        prrte::Tag(tag),
        payload,
        Limits::default(),
    )?))
}

fn innermost(message: &Message) -> &Message {
    match message {
        Message::Xcast(xcast) => &xcast.message,
        _ => message,
    }
}

fn name(job: &Nspace, rank: Rank) -> Name {
    Name::Prrte(Proc::new(job.clone(), rank))
}

fn placements(map: &NodeMap) -> Vec<Fact> {
    Vec::from_iter(map.nodes.iter().map(|node| Fact::Placed {
        daemon: node.daemon.0,
        host: node.name.as_bytes().into(),
    }))
}

impl event::Message for Message {
    fn gist(&self) -> String {
        gist::of_message(self)
    }

    fn tree(&self) -> Tree {
        Tree::labelled(self, Labels::Pmix)
    }

    fn inner_tag(&self) -> Option<u32> {
        matches!(self, Self::Xcast(_)).then(|| innermost(self).tag().0)
    }

    fn forwarded(&self) -> Option<&[u8]> {
        match innermost(self) {
            Self::Output(output) => Some(&output.data),
            Self::Input(input) => Some(&input.data),
            Self::FileChunk(chunk) => Some(&chunk.data),
            _ => None,
        }
    }

    fn facts(&self) -> Vec<Fact> {
        match innermost(self) {
            Self::Callbacks(callbacks) => {
                Vec::from_iter(callbacks.iter().map(|callback| Fact::CalledBack {
                    daemon: Name::Prrte(callback.name.clone()),
                    host: callback.host.as_bytes().into(),
                    is_merged: callbacks.len() > 1,
                }))
            }
            Self::NodeMap(map) => placements(map),
            Self::Wireup(wireup) => placements(&wireup.node_map),
            Self::DaemonFailed(failure) => vec![Fact::DaemonFailed {
                daemon: failure.daemon.0,
                wait_status: failure.wait_status,
            }],
            Self::Command(Command::Launch(_) | Command::DvmLaunch(_)) => vec![Fact::Launched],
            Self::Plm(Plm::Launched { job, procs }) => {
                Vec::from_iter(procs.iter().map(|proc| Fact::Changed {
                    proc: name(job, proc.rank),
                    state: proc.state,
                }))
            }
            Self::Plm(Plm::ProcStates(reports)) => {
                Vec::from_iter(reports.iter().flat_map(|report| {
                    report.procs.iter().map(|proc| Fact::Changed {
                        proc: name(&report.job, proc.rank),
                        state: proc.state,
                    })
                }))
            }
            _ => Vec::new(),
        }
    }
}
