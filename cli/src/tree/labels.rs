//! The names of the numbers in a message. serde tells only the bare name of a type.

use opal_dss::{opal, pmix, prrte};

/// Whose types a value is made of, since both libraries have a `Status` and more.
#[derive(Clone, Copy)]
pub(crate) enum Labels {
    Opal,
    Pmix,
}

impl Labels {
    /// For a number whose type has names for its values.
    pub(super) fn of_type(self, type_name: &str, number: i128) -> Option<String> {
        macro_rules! by_type {
            ($($module:ident::{$($name:ident),*}),*) => {
                match type_name {
                    $($(stringify!($name) => $module::$name(number.try_into().ok()?).to_string(),)*)*
                    _ => return None,
                }
            };
        }
        let label = match self {
            Self::Opal => by_type!(opal::{
                AttributeKey, BindingPolicy, DaemonCmd, IofTag, JobFlags, JobId, JobState, MappingPolicy,
                NodeFlags, NodeState, ProcState, RankingPolicy, RmlTag, Status, Vpid
            }),
            Self::Pmix => by_type!(
                opal::{IofTag},
                pmix::{AllocDirective, DataRange, InfoDirectives, Persist, Rank, Status}
            ),
        };
        label.starts_with(char::is_alphabetic).then_some(label)
    }

    /// For a field of PRRTE's, where the type does not tell.
    pub(super) fn of_field(self, record: &str, field: &str, number: i128) -> Option<String> {
        let name = match (self, record, field) {
            (Self::Pmix, "Attribute", "key") => prrte::key::name(number.try_into().ok()?),
            (Self::Pmix, "Job", "state") => prrte::job_state::name(number.try_into().ok()?),
            (Self::Pmix, "Proc" | "ProcReport" | "Launched", "state") => {
                prrte::proc_state::name(number.try_into().ok()?)
            }
            _ => None,
        };
        name.map(String::from)
    }
}
