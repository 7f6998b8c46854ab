//! Our named constants against the installed headers, in both directions.

use std::collections::BTreeSet;
use std::fmt::Display;

use opal_dss::{Integer, opal, pmix};

const OPAL_NUMBERS: &str = include_str!(concat!(env!("OUT_DIR"), "/opal-numbers.txt"));
const PMIX_NUMBERS: &str = include_str!(concat!(env!("OUT_DIR"), "/pmix-numbers.txt"));

/// Debian's libpmix 4.2 has no numbers to compare these with.
const SINCE_LIBPMIX_5: [(&str, &str); 8] = [
    ("AllocDirective", "REQ_CANCEL"),
    ("DeviceType", "MEMORY"),
    ("DeviceType", "CORE"),
    ("DeviceType", "HWT"),
    ("DeviceType", "CPU"),
    ("DeviceType", "NODE"),
    ("Status", "ERR_NOT_AVAILABLE"),
    ("Status", "MONITOR_RESUSAGE_UPDATE"),
];

/// A number that a header defines.
#[derive(Clone, Copy, Debug)]
struct Definition {
    header: &'static str,
    name: &'static str,
    number: i128,
}

fn definitions(list: &'static str) -> impl Iterator<Item = Definition> {
    list.lines().map(|line| {
        let [header, name, number] = line.split(' ').collect::<Vec<_>>()[..] else {
            panic!("a malformed line: {line}")
        };
        Definition {
            header,
            name,
            number: number.parse().unwrap(),
        }
    })
}

/// The name and number of each constant of `T`, found by printing every number that could be one.
fn constants<T: Integer + Display>() -> BTreeSet<(String, i128)> {
    let bits = (0..T::BITS).map(|bit| 1 << bit);
    (-1024..=1024)
        .chain(bits)
        .chain([0xffff, i32::MAX.into()])
        .map(|number| {
            let value = T::wrapping_from(number);
            (value.to_string(), value.to_i128())
        })
        .filter(|(name, _)| name.starts_with(char::is_alphabetic) && !name.contains('|'))
        .collect()
}

/// Checks that C has each constant of `T` with the same number, and returns C's names for them.
///
/// Each of `patterns` has a `*` for our name. Underscores do not count: C has `BYNODE` for `BY_NODE`.
fn names_in_c<T: Integer + Display>(list: &'static str, patterns: &[&str]) -> Vec<&'static str> {
    let ty = std::any::type_name::<T>();
    let in_c: Vec<_> = definitions(list)
        .map(|found| (found.name.replace('_', ""), found))
        .collect();
    let constants = constants::<T>();
    assert!(!constants.is_empty(), "{ty} prints no names");
    let check = |(name, number): (String, i128)| {
        let found = patterns.iter().find_map(|pattern| {
            let wanted = pattern.replace('*', &name).replace('_', "");
            in_c.iter().find(|(name, _)| *name == wanted)
        });
        let (_, found) = found.unwrap_or_else(|| panic!("C has no {ty}::{name}"));
        assert_eq!(number, found.number, "{ty}::{name} against {}", found.name);
        found.name
    };
    let is_in_4 = |(name, _): &(String, i128)| {
        !SINCE_LIBPMIX_5
            .iter()
            .any(|(of, new)| ty.ends_with(of) && new == name)
    };
    constants.into_iter().filter(is_in_4).map(check).collect()
}

macro_rules! names_in_c {
    ($list:expr; $($ty:ty: $($pattern:literal)|+,)*) => {
        [$(names_in_c::<$ty>($list, &[$($pattern),+])),*].concat()
    };
}

fn opal_names() -> Vec<&'static str> {
    use opal::*;
    names_in_c! {
        OPAL_NUMBERS;
        RmlTag: "ORTE_RML_TAG_*",
        DaemonCmd: "ORTE_DAEMON_*_CMD" | "ORTE_DAEMON_*" | "ORTE_*_CMD",
        PlmCmd: "ORTE_PLM_*_CMD" | "ORTE_PLM_*",
        IofTag: "ORTE_IOF_*",
        JobState: "ORTE_JOB_STATE_*",
        ProcState: "ORTE_PROC_STATE_*",
        NodeState: "ORTE_NODE_STATE_*",
        AppState: "ORTE_APP_STATE_*",
        JobFlags: "ORTE_JOB_FLAG_*",
        NodeFlags: "ORTE_NODE_FLAG_*" | "ORTE_NODE_*",
        ProcFlags: "ORTE_PROC_FLAG_*",
        AppFlags: "ORTE_APP_FLAG_*",
        MappingPolicy: "ORTE_MAPPING_*",
        RankingPolicy: "ORTE_RANK_*" | "ORTE_RANKING_*",
        BindingPolicy: "OPAL_BIND_*",
        AttributeKey: "ORTE_*",
        JobId: "OPAL_JOBID_*",
        Vpid: "OPAL_VPID_*",
        Status: "OPAL_*",
    }
}

#[test]
fn every_opal_constant_has_the_number_of_its_header() {
    assert!(opal_names().contains(&"ORTE_JOB_FULLY_DESCRIBED"));
}

#[test]
fn no_tag_command_state_flag_policy_or_key_is_missing() {
    // All else that those headers define: type ids, bounds, arguments of functions, and the one
    // command of the routing-table update, which is not a daemon command.
    const OTHER_SUFFIXES: [&str; 4] = ["_T", "_POLICY", "_START_KEY", "_MAX_KEY"];
    const OTHERS: &[&str] = &[
        "ORTE_ATTR_GLOBAL",
        "ORTE_ATTR_KEY_BASE",
        "ORTE_ATTR_KEY_MAX",
        "ORTE_ATTR_LOCAL",
        "ORTE_JOB_CONTROL",
        "ORTE_ODLS_MAX_FILE_LEN",
        "ORTE_ODLS_MAX_TOPIC_LEN",
        "ORTE_PLM_CMD",
        "ORTE_RML_CMD",
        "ORTE_RML_CONDUIT_INVALID",
        "ORTE_RML_NON_PERSISTENT",
        "ORTE_RML_PERSISTENT",
        "ORTE_RML_UPDATE_CMD",
    ];

    let ours = opal_names();
    let missing: Vec<_> = definitions(OPAL_NUMBERS)
        .filter(|found| found.header.starts_with("orte/") || found.name.starts_with("OPAL_BIND_"))
        .map(|found| found.name)
        .filter(|name| !OTHER_SUFFIXES.iter().any(|suffix| name.ends_with(suffix)))
        .filter(|name| !OTHERS.contains(name) && !ours.contains(name))
        .collect();
    assert!(missing.is_empty(), "these have no constant: {missing:?}");
}

#[test]
fn every_pmix_constant_has_the_number_of_its_header() {
    use pmix::*;
    let names = names_in_c! {
        PMIX_NUMBERS;
        Status: "PMIX_*",
        Rank: "PMIX_RANK_*",
        Persist: "PMIX_PERSIST_*",
        Scope: "PMIX_SCOPE_*" | "PMIX_*",
        DataRange: "PMIX_RANGE_*",
        InfoDirectives: "PMIX_INFO_*",
        ProcState: "PMIX_PROC_STATE_*",
        AllocDirective: "PMIX_ALLOC_*",
        IofChannel: "PMIX_FWD_*_CHANNEL" | "PMIX_FWD_*_CHANNELS",
        JobState: "PMIX_JOB_STATE_*",
        LinkState: "PMIX_LINK_STATE_*" | "PMIX_LINK_*",
        DeviceType: "PMIX_DEVTYPE_*",
        Locality: "PMIX_LOCALITY_*",
        StorageMedium: "PMIX_STORAGE_MEDIUM_*",
        StorageAccessibility: "PMIX_STORAGE_ACCESSIBILITY_*",
        StoragePersistence: "PMIX_STORAGE_PERSISTENCE_*",
        StorageAccessType: "PMIX_STORAGE_ACCESS_*",
        CoordKind: "PMIX_COORD_VIEW_*" | "PMIX_COORD_*_VIEW",
    };
    let special_ranks =
        definitions(PMIX_NUMBERS).filter(|found| found.name.starts_with("PMIX_RANK_"));
    for rank in special_ranks {
        assert!(names.contains(&rank.name), "{} has no constant", rank.name);
    }
}
