//! Node regexes, slots and procs per node.

use opal_rml::orte::text::{expand_node_regex, expand_procs_per_node, expand_slots};
use opal_rml::{Error, Limits};

/// Each host as `name=vpid`, or its bare name if it has no daemon.
fn hosts(regex: &str) -> String {
    let hosts = expand_node_regex(regex, Limits::default()).unwrap();
    let spelled = hosts.into_iter().map(|host| match host.daemon {
        Some(vpid) => format!("{}={}", host.name, vpid.0),
        None => host.name,
    });
    spelled.collect::<Vec<_>>().join(" ")
}

#[test]
fn every_spelling_of_a_regex_expands() {
    for (regex, expected) in [
        ("node[3:0-2]@0(3)", "node000=0 node001=1 node002=2"),
        (
            "head,n[1:1,3-4]-ib,[2:7]x@0,5(2),2(2)",
            "head=0 n1-ib=5 n3-ib=6 n4-ib=2 07x=3",
        ),
        ("r1n[2:1-2],r2n[2:1]@0(3)", "r1n01=0 r1n02=1 r2n01=2"),
        ("a1,b2,c3@0,1,2", "a1=0 b2=1 c3=2"),
        ("n[1:9-10]@0(2)", "n9=0 n10=1"),
        ("n[1:0-3]@0,4294967295(2),1", "n0=0 n1 n2 n3=1"),
        ("n[10:4294967295]@0", "n4294967295=0"),
    ] {
        assert_eq!(hosts(regex), expected);
    }
}

#[test]
fn a_bad_regex_says_what_is_missing() {
    for (regex, complaint) in [
        ("node1", "NAMES@VPIDS"),
        ("@0", "a host name"),
        ("a,,b@0(3)", "a host name"),
        ("n[0-4]@0(5)", "PREFIX[DIGITS:RANGES]SUFFIX"),
        ("n[1:0-4@0(5)", "PREFIX[DIGITS:RANGES]SUFFIX"),
        ("n[1:0][1:0]@0", "PREFIX[DIGITS:RANGES]SUFFIX"),
        ("n[1:4-0]@0(5)", "a rising range"),
        ("n[1:x]@0", "a 32-bit decimal number"),
        ("n[999999:1]@0", "at most 255 digits"),
        ("n[1:0-4]@0(4)", "one vpid for each node"),
        ("n[1:0-4]@0(6)", "one vpid for each node"),
        ("n[1:0-4]@0(5", "a 32-bit decimal number"),
        ("n[1:0-4]@4294967293(5)", "vpids"),
    ] {
        let error = expand_node_regex(regex, Limits::default())
            .unwrap_err()
            .to_string();
        assert!(
            error.starts_with(&format!("bad node regex: expected {complaint},")),
            "{error}"
        );
    }
}

#[test]
fn slots_and_procs_spell_their_runs_in_opposite_orders() {
    let limits = Limits::default();
    assert_eq!(expand_slots("3[2],1[0]", limits).unwrap(), [2, 2, 2, 0]);
    assert_eq!(
        expand_procs_per_node("3(2),1", limits).unwrap(),
        [[3, 3, 1]]
    );
    for bad in ["", "3", "3(2)", "3[2", "3[-1]", "+3[1]", "1[1],"] {
        assert!(
            matches!(expand_slots(bad, limits), Err(Error::BadText { .. })),
            "{bad}"
        );
    }
    for bad in ["", "1@", "3[2]", "3(2", "(2)", "1,,1"] {
        assert!(
            matches!(
                expand_procs_per_node(bad, limits),
                Err(Error::BadText { .. })
            ),
            "{bad}"
        );
    }
}

#[test]
fn boundless_expansion_is_refused() {
    let limits = Limits::default();
    let long_names = format!("{}[1:1-9999]@0(9999)", "n".repeat(100_000));
    let many_apps = ["1(50000000)"; 100].join("@");
    for error in [
        expand_node_regex("n[1:0-4294967295]@0(4294967295),0", limits).unwrap_err(),
        expand_node_regex(&long_names, limits).unwrap_err(),
        expand_slots("4294967295[1],4294967295[1]", limits).unwrap_err(),
        expand_procs_per_node(&many_apps, limits).unwrap_err(),
    ] {
        assert!(
            matches!(
                error,
                Error::TooLarge {
                    limit: 268_435_456,
                    ..
                }
            ),
            "{error}"
        );
    }
}

#[test]
fn the_limit_is_exact_and_adjustable() {
    let limits = Limits::default().with_max_bytes(400);
    assert_eq!(expand_slots("100[1]", limits).unwrap().len(), 100);
    let error = expand_slots("101[1]", limits).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the expanded slots would take 404 bytes, and the limit is 400"
    );
}
