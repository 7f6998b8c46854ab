//! Names for the numbers in a message, such as states and flags.

use std::any::type_name;

use opal_dss::{opal, pmix, prrte};

/// The name of a number of the type `T`, if that has names for its values.
pub(super) fn of<T: ?Sized>(number: i128) -> Option<String> {
    by_type_name(type_name::<T>().trim_start_matches('&'), number)
}

/// serde asks for no `'static` type, so its name is all there is to tell it by.
fn by_type_name(name: &str, number: i128) -> Option<String> {
    macro_rules! by_type {
        ($($module:ident::{$($ty:ident),*}),*) => {
            $($(if name == type_name::<$module::$ty>() {
                $module::$ty(number.try_into().ok()?).to_string()
            } else)*)* {
                return None;
            }
        };
    }
    let label = by_type!(
        opal::{
            AttributeKey, BindingPolicy, DaemonCmd, IofTag, JobFlags, JobId, JobState, MappingPolicy,
            NodeFlags, NodeState, ProcState, RankingPolicy, RmlTag, Status, Vpid
        },
        pmix::{AllocDirective, DataRange, InfoDirectives, Persist, Rank, Scope, Status},
        prrte::{AppFlags, AttributeKey, JobFlags, JobState, NodeFlags, NodeState, ProcState}
    );
    label.starts_with(char::is_alphabetic).then_some(label)
}
