//! The releases of PRRTE that changed a message.

use crate::version::Release;

/// Collective operations carry a list of infos in place of a mode.
pub(super) const DIRECTIVES: Release = [3, 0, 1];
/// The data server answers with a PMIx status in place of PRRTE's own, which was an `int`.
pub(super) const PMIX_STATUS: Release = [3, 0, 9];
/// Every daemon can be told to put its topology in its callback.
pub(super) const HETEROGENEOUS: Release = [3, 0, 11];
/// A daemon describes the tool that has attached, and the answer's fields have changed places.
pub(super) const DESCRIBED_TOOLS: Release = [3, 0, 12];
/// An xcast has no signature, and collectives have new messages, which are kept as bytes.
pub(super) const UNSIGNED: Release = [4, 0, 0];
