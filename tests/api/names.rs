//! Named constants, which print by name, and keep the numbers that have none.

use opal_dss::opal::*;
use opal_dss::{Mode, Opal, Reader, pmix};

use crate::api::support::packed;

#[test]
fn known_numbers_print_by_name() {
    for (printed, name) in [
        (RmlTag(15).to_string(), "XCAST"),
        (DaemonCmd(4).to_string(), "ADD_LOCAL_PROCS"),
        (JobState(14).to_string(), "RUNNING"),
        (ProcState(20).to_string(), "TERMINATED"),
        (NodeState(3).to_string(), "UP"),
        (AttributeKey(253).to_string(), "JOB_FULLY_DESCRIBED"),
        (pmix::Status(-46).to_string(), "ERR_NOT_FOUND"),
        (pmix::Rank(u32::MAX - 1).to_string(), "WILDCARD"),
        (format!("{:?}", RmlTag::DAEMON), "RmlTag(DAEMON)"),
        (format!("{:>4}", NodeState::UP), "  UP"),
    ] {
        assert_eq!(printed, name);
    }
}

#[test]
fn flags_and_policies_print_their_parts() {
    let flags = JobFlags::UPDATED | JobFlags::ABORTED | JobFlags(0x8000);
    assert_eq!(flags.to_string(), "UPDATED|ABORTED|0x8000");
    assert!(
        flags.contains(JobFlags::ABORTED)
            && !flags.without(JobFlags::ABORTED).contains(JobFlags::ABORTED)
    );
    assert_eq!(
        (MappingPolicy::BY_CORE | MappingPolicy::GIVEN).to_string(),
        "BY_CORE|GIVEN"
    );
    assert_eq!((IofTag::STDOUT | IofTag::STDERR).to_string(), "STDMERGE");
    assert_eq!(JobFlags(0).to_string(), "0");
}

#[test]
fn unknown_numbers_survive() {
    let sent = (RmlTag(4000), JobState(-7), DaemonCmd(250));
    let read: (RmlTag, JobState, DaemonCmd) =
        Reader::described(&packed(Opal, Mode::Described, &sent))
            .unpack()
            .unwrap();
    assert_eq!(format!("{} {} {}", read.0, read.1, read.2), "4000 -7 250");
}

#[test]
fn process_names_print_and_match_as_in_c() {
    let name = ProcessName::new(JobId::new(0x1234, 1), Vpid(7));
    assert_eq!(name.to_string(), "[[4660,1],7]");
    assert!(name.matches(ProcessName::new(name.jobid, Vpid::WILDCARD)));
    assert!(!name.matches(ProcessName::new(name.jobid, Vpid(8))));
    assert_eq!(
        pmix::Proc::new("job", pmix::Rank::WILDCARD).to_string(),
        "[job,WILDCARD]"
    );
}

#[test]
fn a_policy_contains_no_other_policy() {
    let by_numa = MappingPolicy::BY_NUMA | MappingPolicy::SPAN;
    assert_eq!(by_numa.policy(), MappingPolicy::BY_NUMA);
    assert!(by_numa.contains(MappingPolicy::BY_NUMA) && by_numa.contains(MappingPolicy::SPAN));
    assert!(!by_numa.contains(MappingPolicy::BY_NODE));
    assert!(!by_numa.contains(MappingPolicy::BY_NODE | MappingPolicy::SPAN));
}

#[test]
fn prrte_numbers_have_names() {
    use opal_dss::prrte::{AttributeKey, JobState, NodeFlags, ProcState};

    assert_eq!(
        (JobState::RUNNING.0, AttributeKey::JOB_TIMEOUT.0),
        (14, 271)
    );
    assert_eq!(AttributeKey(255).to_string(), "JOB_SET_ENVAR");
    assert_eq!(JobState(17).to_string(), "17");
    assert_eq!(ProcState(9).to_string(), "READY_FOR_DEBUG");
    assert_eq!(NodeFlags(0x0c).to_string(), "OVERSUBSCRIBED|MAPPED");
}
