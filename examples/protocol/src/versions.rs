//! What a launcher says, in two versions.

/// The older version, which the daemon has.
pub(crate) mod old {
    use opal_dss::{Pack, UnknownVariant, Unpack};

    use crate::shared::*;

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(extensible, discard_unknown)]
    pub(crate) struct Launch {
        pub(crate) job: JobId,
        pub(crate) program: Program,
        pub(crate) placement: Placement,
    }

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(extensible, discard_unknown)]
    pub(crate) enum Order {
        Launch(Box<Launch>),
        Signal(JobId, Signal),
        #[dss(unknown)]
        Unknown(UnknownVariant),
    }
}

/// The newer version, which the launcher has. It adds one field and one variant.
pub(crate) mod new {
    use std::path::PathBuf;
    use std::time::Duration;

    use opal_dss::{Pack, UnknownVariant, Unpack};

    use crate::shared::*;

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(extensible, discard_unknown)]
    pub(crate) struct Launch {
        pub(crate) job: JobId,
        pub(crate) program: Program,
        pub(crate) placement: Placement,
        #[dss(default)]
        pub(crate) quota: Option<Quota>,
    }

    #[derive(Debug, PartialEq, Pack, Unpack)]
    pub(crate) struct Quota {
        pub(crate) time: Duration,
        pub(crate) memory: usize,
    }

    #[derive(Debug, PartialEq, Pack, Unpack)]
    pub(crate) struct Checkpoint {
        pub(crate) job: JobId,
        pub(crate) folder: PathBuf,
    }

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(extensible, discard_unknown)]
    pub(crate) enum Order {
        Launch(Box<Launch>),
        Signal(JobId, Signal),
        Checkpoint(Checkpoint),
        #[dss(unknown)]
        Unknown(UnknownVariant),
    }
}
