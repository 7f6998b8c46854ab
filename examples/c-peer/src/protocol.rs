//! What a launcher and a node say to each other.

use std::collections::BTreeMap;

use opal_dss::{Pack, Tail, Timeval, UnknownFields, Unpack};

#[derive(Debug, PartialEq, Pack, Unpack)]
#[dss(extensible)]
pub(crate) struct Plan {
    pub(crate) host: String,
    pub(crate) tasks: Vec<Task>,
    pub(crate) env: BTreeMap<String, String>,
    #[dss(none = -1)]
    pub(crate) time_limit: Option<i32>,
    /// This came after the release, whose schema is `released.json`.
    #[dss(default = 50)]
    pub(crate) priority: u8,
    #[dss(unknown)]
    pub(crate) rest: UnknownFields,
}

#[derive(Debug, PartialEq, Pack, Unpack)]
pub(crate) struct Task {
    pub(crate) argv: Vec<String>,
    pub(crate) ranks: u32,
    #[dss(when = *ranks > 1)]
    pub(crate) register: Option<bool>,
}

#[derive(Debug, PartialEq, Pack, Unpack)]
#[dss(discriminant = String)]
pub(crate) enum Answer {
    Started {
        at: Timeval,
        #[dss(count_before = at)]
        loads: Vec<f64>,
    },
    Refused(String),
    #[dss(unknown)]
    Other(String, Tail),
}

/// The root of the schema file, which reaches both messages.
#[derive(Debug, Pack, Unpack)]
pub(crate) enum Message {
    Plan(Plan),
    Answer(Answer),
}
