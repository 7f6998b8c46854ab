//! Refuses the directives that the server does not follow.
//!
//! PMIx lets a server pass over a directive unless it is marked as required. Those that would
//! change what a request does are refused even if they are not marked.

use opal_dss::pmix::{Info, InfoDirectives, Status, Value};

use super::call::Handled;
use crate::message::Request;

/// What libpmix adds to a request by itself, and the timeout, which every request that waits keeps.
const COMMON: &[&str] = &["pmix.euid", "pmix.egid", "pmix.timeout"];
/// libpmix follows those from `pmix.optional` on by itself, and passes them on all the same.
const GET: &[&str] = &[
    "pmix.immediate",
    "pmix.scope",
    "pmix.get.refresh",
    "pmix.grp.ctxid",
    "pmix.optional",
    "pmix.get.static",
    "pmix.get.pntrs",
    "pmix.ssn.info",
    "pmix.job.info",
    "pmix.app.info",
    "pmix.node.info",
    "pmix.session.id",
    "pmix.appnum",
    "pmix.hname",
    "pmix.nodeid",
];
const GROUP: &[&str] = &[
    "pmix.collect",
    "pmix.grp.actxid",
    "pmix.grp.info",
    "pmix.grp.lcl",
];
const CLEANUP: &[&str] = &[
    "pmix.reg.cleanup",
    "pmix.reg.cleanupdir",
    "pmix.clnup.recurse",
    "pmix.jctrl.id",
];
const PUBLISH: &[&str] = &["pmix.range", "pmix.persist"];

/// The starts of the keys that are never passed over.
const ESSENTIAL: &[&str] = &[
    "pmix.grp.add",
    "pmix.grp.btstrp",
    "pmix.grp.finord",
    "pmix.grp.ftcoll",
    "pmix.grp.notterm",
    "pmix.grp.opt",
    "pmix.jctrl.",
    "pmix.clnup.ignore",
];

pub(super) fn check(request: &Request) -> Handled {
    let follows = |infos: &[Info], served| {
        infos
            .iter()
            .all(|info| is_among(info, served) || may_pass_over(info))
    };
    let is_served = match request {
        Request::Get { infos, .. } => follows(infos, GET),
        Request::Fence { infos, .. }
        | Request::Connect { infos, .. }
        | Request::Disconnect { infos, .. } => follows(infos, &["pmix.collect"]),
        // A member that a leader has added calls with no list.
        Request::GroupConstruct { procs, infos, .. } => !procs.is_empty() && follows(infos, GROUP),
        Request::GroupDestruct { infos, .. } => follows(infos, GROUP),
        // To pass over any other would be to take it for a value that is published.
        Request::Publish { infos, .. } => infos
            .iter()
            .all(|info| !is_directive(info) || is_among(info, PUBLISH)),
        Request::Lookup { infos, .. } => follows(infos, &["pmix.range", "pmix.wait"]),
        Request::Unpublish { infos, .. } => follows(infos, &["pmix.range"]),
        Request::JobControl { infos, .. } => follows(infos, CLEANUP),
        Request::Log { infos, .. } => follows(infos, &["pmix.log.once", "pmix.log.source"]),
        Request::Query { queries } => (queries.iter())
            .all(|query| follows(&query.qualifiers, &["pmix.nspace", "pmix.qry.rfsh"])),
        _ => true,
    };
    is_served.then_some(()).ok_or(Status::ERR_NOT_SUPPORTED)
}

/// Tells the directives of a publish from its values.
pub(super) fn is_directive(info: &Info) -> bool {
    info.key.as_bytes().starts_with(b"pmix.")
}

fn is_among(info: &Info, served: &[&str]) -> bool {
    COMMON.iter().chain(served).any(|&key| info.key == key)
}

fn may_pass_over(Info { key, flags, value }: &Info) -> bool {
    let is_required =
        flags.contains(InfoDirectives::REQD) && !flags.contains(InfoDirectives::REQD_PROCESSED);
    let is_essential = ESSENTIAL
        .iter()
        .any(|start| key.as_bytes().starts_with(start.as_bytes()));
    *value == Value::Bool(false) || !is_required && !is_essential
}
