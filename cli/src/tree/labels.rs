//! Names for the numbers in a message, such as states and flags. They are found by the name of the
//! Rust type, which serde gives without its module.

use opal_dss::{opal, pmix, prrte};

/// Which library's types a value is made of. Both have a type named `Status`, for example.
#[derive(Clone, Copy)]
pub(crate) enum Labels {
    Opal,
    Pmix,
}

impl Labels {
    /// The name of a number, if its type has names for its values.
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
                pmix::{AllocDirective, DataRange, InfoDirectives, Persist, Rank, Scope, Status}
            ),
        };
        label.starts_with(char::is_alphabetic).then_some(label)
    }

    /// The name of a number in one of PRRTE's fields, whose type alone does not say what it means.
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
