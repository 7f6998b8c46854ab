//! A command on its way from one server to another.

use opal_dss::pmix::Nspace;
use opal_dss::{Pack, Unpack};

use super::address::JobId;
use super::command::{Charge, Command};
use crate::job::NodeId;

/// A message from one server to another. It packs in the `Pmix` dialect.
///
/// The launcher carries it on its own transport, which has to lose nothing and to keep the order between
/// each two servers. The receiver trusts it, so that transport has to keep strangers out. All nodes need the
/// same version of this crate.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(dialect = pmix)]
pub struct Parcel {
    pub(super) job: Nspace,
    /// The first job of the sender's session.
    pub(super) leader: JobId,
    pub(super) from: (Nspace, NodeId),
    pub(super) command: Box<Command>,
    /// The receiver sends this back as a receipt.
    pub(super) charge: Option<Charge>,
}

impl Parcel {
    /// Returns the name of the job whose servers the parcel is for.
    pub fn job(&self) -> &Nspace {
        &self.job
    }
}
