//! The frames of Open MPI 3.1 and 4 as events.

mod gist;
mod links;
mod salvage;

use opal_dss::opal::ProcessName;
use opal_rml::Limits;
use opal_rml::message::{Command, Message, Plm};
use opal_rml::text::expand_node_regex;

pub(super) use self::links::Links;
pub(super) use self::salvage::salvage;
use super::event;
use super::fact::Fact;
use super::name::Name;
use crate::tree::Tree;

/// A version for each layout of the messages: the likeliest, and the others.
pub(super) const LAYOUTS: (&str, &[&str]) = ("4.0.0", &["3.1.0"]);

fn innermost(message: &Message) -> &Message {
    match message {
        Message::Xcast(xcast) => &xcast.message,
        _ => message,
    }
}

impl event::Message for Message {
    fn gist(&self) -> String {
        gist::of_message(self)
    }

    fn tree(&self) -> Tree {
        Tree::of(self)
    }

    fn inner_tag(&self) -> Option<u32> {
        matches!(self, Self::Xcast(_)).then(|| innermost(self).tag().0)
    }

    fn forwarded(&self) -> Option<&[u8]> {
        match innermost(self) {
            Self::Output(output) => Some(&output.data),
            Self::Input(input) => Some(&input.data),
            _ => None,
        }
    }

    fn facts(&self) -> Vec<Fact> {
        match innermost(self) {
            Self::Callbacks(callbacks) => {
                Vec::from_iter(callbacks.iter().map(|callback| Fact::CalledBack {
                    daemon: Name::Orte(callback.contact.name),
                    host: callback.host.as_bytes().into(),
                    is_merged: callbacks.len() > 1,
                }))
            }
            Self::NodeRegex(regex) => {
                let hosts =
                    expand_node_regex(regex.to_str().unwrap_or_default(), Limits::default());
                Vec::from_iter(hosts.unwrap_or_default().into_iter().filter_map(|host| {
                    Some(Fact::Placed {
                        daemon: host.daemon?.0,
                        host: host.name.into(),
                    })
                }))
            }
            Self::DaemonFailed(failure) => vec![Fact::DaemonFailed {
                daemon: failure.daemon.0,
                wait_status: failure.wait_status.0,
            }],
            Self::Command(Command::Launch(_) | Command::DvmLaunch(_)) => vec![Fact::Launched],
            Self::Plm(Plm::ProcStates(reports)) => {
                Vec::from_iter(reports.iter().flat_map(|report| {
                    report.procs.iter().map(|proc| Fact::Changed {
                        proc: Name::Orte(ProcessName::new(report.job, proc.vpid)),
                        state: proc.state,
                    })
                }))
            }
            _ => Vec::new(),
        }
    }
}
