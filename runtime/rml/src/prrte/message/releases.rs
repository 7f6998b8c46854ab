//! The releases of PRRTE that changed a message.

use crate::version::{Release, Version};

/// Collective operations carry a list of infos in place of a mode.
pub(super) const DIRECTIVES: Release = [3, 0, 1];
/// The data server answers with a PMIx status in place of PRRTE's own, which was an `int`.
pub(super) const PMIX_STATUS: Release = [3, 0, 9];
/// Every daemon can be told to put its topology in its callback.
pub(super) const HETEROGENEOUS: Release = [3, 0, 11];
/// An xcast has no signature, and tags 31 and 33 serve only fences, in new layouts.
pub(super) const UNSIGNED: Release = [4, 0, 0];
/// A callback has its aliases in one string.
pub(super) const JOINED_ALIASES: Release = [4, 1, 0];
/// A log is a request that gets an answer.
pub(super) const ANSWERED_LOGS: Release = [4, 1, 0];
/// A callback has no signature and no inventory, and mpirun never asks for a topology.
pub(super) const UNASKED_TOPOLOGIES: Release = [4, 1, 1];

/// Whether a daemon describes the tool that has attached, and the answer's fields have changed
/// places. 4.0 was branched off before 3.0.12 brought that.
pub(super) fn describes_tools(version: Version) -> bool {
    let is_in_3 = !version.is_before([3, 0, 12]) && version.is_before([4, 0, 0]);
    is_in_3 || !version.is_before([4, 1, 0])
}
