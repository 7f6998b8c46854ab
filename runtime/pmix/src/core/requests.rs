//! Hands each request of a rank to its handler.

use std::collections::BTreeSet;

use opal_dss::Text;
use opal_dss::pmix::{Info, Proc, Rank, Status, Value};

use super::call::{Call, Handled, Ticket};
use super::command::{Command, Purpose};
use super::event::{Event, Stream};
use super::notices::custom_range;
use super::{Core, directives};
use crate::key;
use crate::message::Request;

impl Core {
    pub(super) fn handle(&mut self, call: Call, request: Request) {
        let handled = directives::check(&request).and_then(|()| {
            match self.names_unknown_job(call.rank, &request) {
                true => self.put_off(call, request),
                false => self.serve(call, request),
            }
        });
        if let Err(status) = handled {
            self.reply(call, &status.into());
        }
    }

    fn names_unknown_job(&self, caller: Rank, request: &Request) -> bool {
        let is_unknown =
            |name: &Text| self.session.find(name).is_none() && self.group(name, caller).is_none();
        let procs = match request {
            Request::Get { nspace, .. } | Request::RefreshCache { nspace, .. } => {
                return is_unknown(nspace);
            }
            Request::Fence { procs, .. }
            | Request::Connect { procs, .. }
            | Request::Disconnect { procs, .. }
            | Request::GroupConstruct { procs, .. } => procs,
            Request::Notify { infos, .. } => custom_range(infos).unwrap_or_default(),
            _ => return false,
        };
        procs.iter().any(|proc| is_unknown(&proc.nspace.0))
    }

    /// A rank can hear of a new job before its server does. The coordinator answers a ping only
    /// after it has told of every job that it knows.
    fn put_off(&mut self, call: Call, request: Request) -> Handled {
        let ticket = self.hold(call)?;
        self.put_off.insert(ticket, request);
        self.post([self.coordinator], Command::Ping(ticket));
        Ok(())
    }

    pub(super) fn resume(&mut self, ticket: Ticket) {
        if let Some(request) = self.put_off.remove(&ticket)
            && let Some(call) = self.take_held(ticket)
            && let Err(status) = self.serve(call, request)
        {
            self.reply(call, &status.into());
        }
    }

    /// Serves the requests whose reply is a status alone, and is sent at once.
    fn serve(&mut self, call: Call, request: Request) -> Handled {
        match request {
            Request::Commit { parts } => self.commit(call, parts)?,
            Request::Notify { code, range, infos } => self.raise(call, code, range, infos)?,
            Request::Log { entries, infos, .. } => self.log(call.rank, &entries, &infos)?,
            Request::JobControl { infos, .. } => self.register_cleanup(call.rank, &infos)?,
            Request::Abort { code, text, procs } => self.abort(call.rank, code, &text, &procs)?,
            Request::Finalize => self.finalize(call),
            _ => return self.hand_on(call, request),
        }
        self.reply(call, &Status::SUCCESS.into());
        Ok(())
    }

    /// Serves the requests whose handlers send the reply.
    fn hand_on(&mut self, call: Call, request: Request) -> Handled {
        match request {
            Request::JobData => {
                self.send_job_data(call);
                Ok(())
            }
            Request::RegisterEvents { codes, .. } => self.subscribe(call, codes),
            Request::DeregisterEvents { codes } => {
                self.unsubscribe(call, &codes);
                Ok(())
            }
            Request::Query { queries } => {
                self.check_backlog(call)?;
                self.reply(call, &self.answer(&queries));
                Ok(())
            }
            Request::Get {
                nspace,
                rank,
                infos,
                key,
            } => {
                let job = self.session.find(&nspace).ok_or(Status::ERR_NOT_FOUND)?;
                self.get(call, job.rank(rank), key, &infos)
            }
            Request::RefreshCache { nspace, rank } => {
                let job = self.session.find(&nspace).ok_or(Status::ERR_NOT_FOUND)?;
                self.refresh_cache(call, job.rank(rank))
            }
            Request::Spawn { infos, apps } => self.ask_to_spawn(call, infos, apps),
            Request::Fence { procs, infos } => self.join(call, Purpose::Fence, &procs, &infos),
            Request::Connect { procs, infos, .. } => {
                self.join(call, Purpose::Connect, &procs, &infos)
            }
            Request::Disconnect { procs, infos } => {
                self.join(call, Purpose::Disconnect, &procs, &infos)
            }
            Request::GroupConstruct { name, procs, infos } => {
                self.join(call, Purpose::Construct(name), &procs, &infos)
            }
            Request::GroupDestruct { name, infos, .. } => {
                self.join(call, Purpose::Destruct(name), &[], &infos)
            }
            Request::Publish { .. } | Request::Lookup { .. } | Request::Unpublish { .. } => {
                let ticket = self.hold(call)?;
                self.post(
                    [self.coordinator],
                    Command::Names(ticket, call.rank, request),
                );
                Ok(())
            }
            _ => Err(Status::ERR_NOT_SUPPORTED),
        }
    }

    /// The launcher can only end the whole job, which it would also do if the caller alone failed.
    fn abort(
        &mut self,
        rank: Rank,
        code: Status,
        text: &Text,
        procs: &[Proc],
    ) -> Result<(), Status> {
        let names_caller = |proc: &Proc| {
            let members = self.members(rank, std::slice::from_ref(proc));
            members.is_ok_and(|members| members.contains(self.id(rank)))
        };
        if !procs.is_empty() && !BTreeSet::from_iter(procs).into_iter().any(names_caller) {
            return Err(Status::ERR_PARAM_VALUE_NOT_SUPPORTED);
        }
        let (code, text) = (code.0, text.to_string());
        self.report(Event::Aborted { rank, code, text });
        Ok(())
    }

    /// Logs all of the entries, or none. With `pmix.log.once` it logs the first that is served.
    fn log(&mut self, rank: Rank, entries: &[Info], infos: &[Info]) -> Result<(), Status> {
        let mut events = entries.iter().map(|Info { key, value, .. }| {
            let (stream, text) = match (key.as_bytes(), value) {
                (b"pmix.log.stdout", Value::String(text)) => (Stream::Output, text.to_string()),
                (b"pmix.log.stderr", Value::String(text)) => (Stream::Error, text.to_string()),
                _ => return None,
            };
            Some(Event::Log { rank, stream, text })
        });
        let events: Option<Vec<_>> = match key::is_set(infos, "pmix.log.once") {
            true => events.find_map(|event| Some(vec![event?])),
            false => events.collect(),
        };
        for event in events.ok_or(Status::ERR_NOT_SUPPORTED)? {
            self.report(event);
        }
        Ok(())
    }
}
