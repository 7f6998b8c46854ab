//! Gets, and the refreshes of a client's cache.
//!
//! The caller's server keeps the request and its deadline. It sends a *fetch* to the server of the rank
//! that is asked for, or to all of the job's if any rank will do. The fetch waits there for the key.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::Duration;

use opal_dss::Text;
use opal_dss::pmix::{Info, Rank, Scope, Status};

use super::Core;
use super::address::{JobId, ProcId, ServerId};
use super::call::{Call, Handled, Ticket};
use super::clock::Deadline;
use super::command::{Charge, Command, Fetch, Fetched};
use super::members::Members;
use super::modex::candidates;
use super::modex_data::{ModexData, Snapshot};
use crate::key;

/// How long a get waits for a key that a neighbour has left out of its commit. libpmix waits as long.
const LATER_COMMIT_TIME: Duration = Duration::from_secs(2);
/// Open MPI commits the addresses of its transports once, and learns from a failed get that a peer
/// lacks a transport.
const TRANSPORT_PREFIXES: [&[u8]; 3] = [b"btl.", b"mtl.", b"pml."];

#[derive(Debug, Default)]
pub(super) struct Gets {
    /// The gets of this node's ranks that have no answer yet.
    open: BTreeMap<Ticket, Get>,
    /// The fetches that wait on this node, by the rank that they name.
    waiting: HashMap<Rank, BTreeMap<(ServerId, Ticket), Fetch>>,
    /// The ranks of nodes that are lost.
    unreachable: HashSet<ProcId>,
}

impl Gets {
    pub(super) fn forget(&mut self, job: JobId) {
        self.unreachable.retain(|proc| proc.job != job);
        for waiting in self.waiting.values_mut() {
            waiting.retain(|(asker, _), _| asker.job != job);
        }
    }
}

#[derive(Debug)]
struct Get {
    of: ProcId,
    form: Form,
    deadline: Deadline,
}

/// How a reply holds the keys of a rank.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    /// As a blob, which those of the caller's neighbours may follow.
    Blobs,
    /// As a blob alone. Those of the neighbours would replace it with one of another scope.
    Blob,
    /// As bare pairs, for a refresh.
    Pairs,
}

impl Core {
    pub(super) fn get(
        &mut self,
        call: Call,
        of: ProcId,
        key: Option<Text>,
        infos: &[Info],
    ) -> Handled {
        let key = key.filter(|key| !key.is_null());
        let is_any = of.rank == Rank::UNDEF && key.is_some();
        if let Some(body) = self.keys_of_other_job(of, key.as_ref()) {
            self.check_backlog(call)?;
            self.reply(call, &body.into());
            return Ok(());
        } else if !is_any && self.session.host_of(of).is_none() {
            return Err(Status::ERR_NOT_FOUND);
        } else if let Some(context) = key::number(infos, "pmix.grp.ctxid") {
            return self.get_group_keys(call, of, context);
        }
        let scope = key::find(infos, "pmix.scope").and_then(|scope| scope.get());
        let scope = scope.unwrap_or(Scope::UNDEF);
        let is_refresh = key::is_set(infos, "pmix.get.refresh");
        let is_immediate = key::is_set(infos, "pmix.immediate");
        let is_reserved = key.as_ref().is_some_and(key::is_reserved);
        if scope == Scope::INTERNAL {
            return Err(Status::ERR_NOT_FOUND);
        } else if scope != Scope::LOCAL
            && !is_refresh
            && let Some((of, data)) = self.modex.copy(of, key.as_ref())
        {
            return self.send_data(call, of, &data, Form::Blob);
        }

        // libpmix looks for its own keys under any rank, and those gets must not go to every node.
        let stays_here =
            scope == Scope::LOCAL || is_immediate && !is_refresh || is_any && is_reserved;
        let mut servers = self.servers_to_ask(of)?;
        servers.retain(|&server| !stays_here || self.is_neighbour(server));
        let fetch = Fetch {
            key,
            scope,
            may_wait: !is_immediate && !is_reserved,
            ..self.fetch_of_all_keys(call, of)
        };
        let timeout = key::timeout(infos).or(is_any.then_some(LATER_COMMIT_TIME));
        let form = match scope {
            Scope::REMOTE => Form::Blob,
            _ => Form::Blobs,
        };
        self.open_get(call, servers, fetch, form, timeout)
    }

    /// Sends all keys of a rank as they are now.
    pub(super) fn refresh_cache(&mut self, call: Call, of: ProcId) -> Handled {
        if of.rank == Rank::UNDEF {
            return Err(Status::ERR_NOT_SUPPORTED);
        } else if of.rank == Rank::WILDCARD || of == self.id(call.rank) {
            // The job's keys never change, and the caller has the newest values of its own.
            self.reply(call, &Status::SUCCESS.into());
            return Ok(());
        }
        let fetch = self.fetch_of_all_keys(call, of);
        self.open_get(call, self.servers_to_ask(of)?, fetch, Form::Pairs, None)
    }

    fn fetch_of_all_keys(&self, call: Call, of: ProcId) -> Fetch {
        Fetch {
            caller: call.rank,
            host: self.own_node().name.clone(),
            rank: of.rank,
            key: None,
            scope: Scope::UNDEF,
            may_wait: false,
        }
    }

    fn servers_to_ask(&self, of: ProcId) -> Result<BTreeSet<ServerId>, Status> {
        match of.rank {
            Rank::UNDEF => Ok(self.servers_of(&Members::all_of([of.job]))),
            _ if self.gets.unreachable.contains(&of) => Err(Status::ERR_UNREACH),
            rank => {
                let node = self.session.job(of.job).and_then(|job| job.node_of(rank));
                Ok(node.map(|node| of.job.server(node)).into_iter().collect())
            }
        }
    }

    fn is_neighbour(&self, ServerId { job, node }: ServerId) -> bool {
        let host = self.session.job(job).and_then(|job| job.host_name(node));
        host == Some(&self.own_node().name)
    }

    fn open_get(
        &mut self,
        call: Call,
        servers: BTreeSet<ServerId>,
        mut fetch: Fetch,
        form: Form,
        timeout: Option<Duration>,
    ) -> Handled {
        let of = (servers.first().ok_or(Status::ERR_NOT_FOUND)?.job).rank(fetch.rank);
        // The first answer ends the get, so of several servers only one that has the key may answer.
        fetch.may_wait |= servers.len() > 1;
        let (ticket, deadline) = (self.hold(call)?, self.clock.after(timeout));
        self.gets.open.insert(ticket, Get { of, form, deadline });
        self.post(servers, Command::Fetch(ticket, fetch));
        Ok(())
    }

    pub(super) fn serve_fetch(&mut self, asker: ServerId, ticket: Ticket, fetch: Fetch) {
        let scope = match fetch.scope != Scope::REMOTE && fetch.host == self.own_node().name {
            true => Scope::LOCAL,
            false => Scope::REMOTE,
        };
        let found = (self.modex.own.range_mut(candidates(fetch.rank))).find_map(|(&rank, own)| {
            let data = own.data(scope, fetch.key.as_ref())?.clone();
            own.is_copied |= asker != self.server;
            Some((rank, own.epoch, data))
        });
        let outcome = match found {
            Some(found) => {
                let (payer, len) = (asker.job.rank(fetch.caller), found.2.len());
                self.post_paid(
                    [asker].into(),
                    Command::Fetched(ticket, Ok(found)),
                    Charge { payer, len },
                )
            }
            None if self.may_still_come(asker, &fetch) => return self.defer(asker, ticket, fetch),
            None => Err(Status::ERR_NOT_FOUND),
        };
        if let Err(status) = outcome {
            self.post([asker], Command::Fetched(ticket, Err(status)));
        }
    }

    /// Whether to wait for a key that is not there.
    fn may_still_come(&self, asker: ServerId, fetch: &Fetch) -> bool {
        if !fetch.may_wait || self.is_gone(fetch.rank) {
            return false;
        }
        let Some(own) = self.modex.own.get(&fetch.rank).filter(|own| own.is_ready) else {
            return true;
        };
        fetch.key.as_ref().is_some_and(|key| {
            let is_transport = TRANSPORT_PREFIXES
                .iter()
                .any(|prefix| key.as_bytes().starts_with(prefix));
            let is_in_other_scope = [Scope::LOCAL, Scope::REMOTE]
                .iter()
                .any(|&scope| own.data(scope, Some(key)).is_some());
            !(is_in_other_scope || is_transport && asker != self.server)
        })
    }

    fn defer(&mut self, asker: ServerId, ticket: Ticket, fetch: Fetch) {
        if asker == self.server
            && self
                .modex
                .own
                .get(&fetch.rank)
                .is_some_and(|own| own.is_ready)
            && let Some(get) = self.gets.open.get_mut(&ticket)
            && get.deadline == Deadline::default()
        {
            get.deadline = self.clock.after(Some(LATER_COMMIT_TIME));
        }
        let waiting = self.gets.waiting.entry(fetch.rank).or_default();
        waiting.insert((asker, ticket), fetch);
    }

    pub(super) fn retry_fetches(&mut self, rank: Rank) {
        for ((asker, ticket), fetch) in self.gets.waiting.remove(&rank).unwrap_or_default() {
            self.serve_fetch(asker, ticket, fetch);
        }
    }

    pub(super) fn cancel_fetch(&mut self, asker: ServerId, ticket: Ticket, rank: Rank) {
        if let Some(waiting) = self.gets.waiting.get_mut(&rank) {
            waiting.remove(&(asker, ticket));
        }
    }

    pub(super) fn expire_gets(&mut self) {
        let late = self
            .gets
            .open
            .iter()
            .filter(|(_, get)| self.clock.has_passed(get.deadline));
        for ticket in Vec::from_iter(late.map(|(&ticket, _)| ticket)) {
            self.finish_get(ticket, Err(Status::ERR_TIMEOUT));
        }
    }

    /// Fails the gets for a rank whose node is lost, and will never answer.
    pub(super) fn abandon_gets(&mut self, proc: ProcId) {
        self.gets.unreachable.insert(proc);
        self.fail_gets(|of| of == proc);
    }

    pub(super) fn fail_gets(&mut self, is_unreachable: impl Fn(ProcId) -> bool) {
        let doomed = self
            .gets
            .open
            .iter()
            .filter(|(_, get)| is_unreachable(get.of));
        for ticket in Vec::from_iter(doomed.map(|(&ticket, _)| ticket)) {
            self.finish_get(ticket, Err(Status::ERR_UNREACH));
        }
    }

    pub(super) fn finish_get(&mut self, ticket: Ticket, answer: Fetched) {
        let Some((get, call)) = self
            .gets
            .open
            .remove(&ticket)
            .and_then(|get| Some((get, self.take_held(ticket)?)))
        else {
            return;
        };
        // In these cases a fetch may still be waiting.
        if get.of.rank == Rank::UNDEF || answer == Err(Status::ERR_TIMEOUT) {
            let servers = self.servers_to_ask(get.of).unwrap_or_default();
            self.post(servers, Command::Cancel(ticket, get.of.rank));
        }
        let sent = answer.and_then(|(rank, epoch, data)| {
            let (of, copy) = (get.of.job.rank(rank), Some(data.clone()));
            self.keep_copy(of, Snapshot { epoch, data: copy });
            self.send_data(call, of, &data, get.form)
        });
        if let Err(status) = sent {
            self.reply(call, &status.into());
        }
    }

    fn send_data(&mut self, call: Call, of: ProcId, data: &ModexData, form: Form) -> Handled {
        self.check_backlog(call)?;
        let encoding = call.wire.encoding;
        let keys = match form {
            Form::Blobs | Form::Blob => self.blob(of, data, encoding).map(Into::into),
            Form::Pairs => data.bytes_in(encoding),
        };
        let parts = keys.and_then(|keys| Ok(vec![encoding.pack(&Status::SUCCESS)?.into(), keys]));
        let mut parts = parts.map_err(|_| Status::ERR_PACK_FAILURE)?;
        if form == Form::Blobs && self.is_own(of) {
            parts.extend(self.introduce(call));
        }
        self.send(call.connection, call.tag, parts);
        Ok(())
    }
}
