//! A program of a job.

use opal_dss_derive::{Pack, Unpack};

use super::attributes::Attributes;
use super::name::Vpid;
use super::scalars::StdCntr;
use crate::types::{Text, TextList};

/// A program of a job, and how to start it: C's `orte_app_context_t`.
#[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 107, dialect = opal, view(pack))]
pub struct AppContext {
    /// The index of this app in its job.
    #[dss(bits = StdCntr)]
    pub idx: u32,
    /// The path of the executable.
    pub app: Text,
    /// How many copies to start.
    #[dss(bits = StdCntr)]
    pub num_procs: i32,
    /// The rank of the first copy.
    pub first_rank: Vpid,
    /// The command line, with the program's name first.
    #[dss(count = StdCntr)]
    pub argv: TextList,
    /// The environment, as `NAME=value` entries.
    #[dss(count = StdCntr)]
    pub env: TextList,
    /// The working directory.
    pub cwd: Text,
    /// The app's attributes. Only the global ones are sent.
    #[dss(global_only)]
    pub attributes: Attributes,
}

impl AppContext {
    /// Creates an app that runs `num_procs` copies of a command line, whose first word is the
    /// executable.
    pub fn new(argv: impl Into<TextList>, num_procs: i32) -> Self {
        let argv = argv.into();
        Self {
            app: argv.iter().next().unwrap_or_default().into(),
            num_procs,
            argv,
            ..Self::default()
        }
    }
}
