//! What a PMIx message says, in a few words.

use opal_dss::pmix::{Info, Value};
use opal_pmix::message::{Answer, Body, Commit, Message, Reply, Request, Wire};

use crate::launch::gist::{excerpt, some_of};
use crate::text::Count;

pub(super) fn of(message: &Message, wire: Option<Wire>) -> String {
    match message {
        Message::Hello(hello) => {
            let mode = if hello.mode == 2 {
                "described"
            } else {
                "plain"
            };
            format!(
                "libpmix {}, {}, {mode}, store {}",
                hello.version, hello.coding, hello.store
            )
        }
        Message::Answer(Answer::Refused { status }) => format!("refused: {status}"),
        Message::Answer(Answer::Tool {
            server, verdict, ..
        }) => format!("{verdict}, from {server}"),
        Message::Answer(_) => "SUCCESS".into(),
        Message::Request(request) => of_request(request, wire),
        Message::Reply(Reply { status, body: None }) => status.to_string(),
        Message::Reply(Reply {
            status,
            body: Some(body),
        }) => format!("{status}: {}", of_body(body)),
        Message::Notice(notice) => format!("{} from {}", notice.code, notice.source),
        _ => String::new(),
    }
}

fn of_request(request: &Request, wire: Option<Wire>) -> String {
    match request {
        Request::Abort { code, text, .. } if text.is_null() => format!("code {}", code.0),
        Request::Abort { code, text, .. } => {
            format!("code {} {}", code.0, excerpt(text.as_bytes()))
        }
        Request::Commit { parts } => {
            let count = |part: &Commit| part.pairs(wire?).ok().map(|pairs| pairs.len());
            some_of(
                parts.iter().map(|part| {
                    format!("{} {}", part.scope, Count(count(part).unwrap_or(0), "key"))
                }),
            )
        }
        Request::Fence { procs, infos } if infos.iter().any(collects) => {
            format!("{}, collecting", some_of(procs))
        }
        Request::Fence { procs, .. }
        | Request::Connect { procs, .. }
        | Request::Disconnect { procs, .. } => some_of(procs),
        Request::Get {
            nspace,
            rank,
            key: Some(key),
            ..
        } => format!("{key} of [{nspace},{rank}]"),
        Request::Get { nspace, rank, .. } | Request::RefreshCache { nspace, rank } => {
            format!("all keys of [{nspace},{rank}]")
        }
        Request::Publish { infos, .. } | Request::JobControl { infos, .. } => keys(infos),
        Request::Lookup { keys, .. } | Request::Unpublish { keys, .. } => some_of(keys),
        Request::Spawn { apps, .. } => some_of(
            apps.iter()
                .map(|app| format!("{} x {}", app.maxprocs, app.cmd)),
        ),
        Request::Notify { code, range, .. } => format!("{code} to {range}"),
        Request::RegisterEvents { codes, .. } if codes.is_empty() => "all".into(),
        Request::RegisterEvents { codes, .. } | Request::DeregisterEvents { codes } => {
            some_of(codes)
        }
        Request::Query { queries } => {
            some_of(Vec::from_iter(queries.iter().flat_map(|query| &query.keys)))
        }
        Request::Log { entries, .. } => some_of(entries.iter().map(|entry| match &entry.value {
            Value::String(text) => excerpt(text.as_bytes()),
            _ => entry.key.to_string(),
        })),
        Request::GroupConstruct { name, procs, .. } => format!("{name}: {}", some_of(procs)),
        Request::GroupDestruct { name, .. } => name.to_string(),
        _ => String::new(),
    }
}

fn of_body(body: &Body) -> String {
    match body {
        Body::Job(job) | Body::Spawned(job) => {
            format!("{} of {}", Count(job.pairs.len(), "key"), job.nspace)
        }
        Body::Jobs(jobs) => some_of(jobs.iter().map(|job| &job.nspace)),
        Body::Ranks(ranks) => some_of(
            ranks
                .iter()
                .map(|data| format!("{} of {}", Count(data.pairs.len(), "key"), data.proc)),
        ),
        Body::Published(found) => some_of(
            found
                .iter()
                .map(|data| format!("{} from {}", data.key, data.proc)),
        ),
        Body::Pairs(pairs) => Count(pairs.len(), "key").to_string(),
        Body::Infos(infos) => keys(infos),
        Body::Group(group) => group
            .context
            .map_or("no context id".into(), |id| format!("context id {id}")),
        _ => "not decoded".into(),
    }
}

fn collects(info: &Info) -> bool {
    info.key == "pmix.collect" && info.value != Value::Bool(false)
}

fn keys(infos: &[Info]) -> String {
    some_of(infos.iter().map(|info| &info.key))
}
