//! `dss route`, `dss types`, help and completions.

use insta::assert_snapshot;

use crate::run::dss;

#[test]
fn routing_trees() {
    assert_snapshot!("radix", dss("route --daemons 12 --radix 2").ok().text());
    assert_snapshot!(
        "binomial",
        dss("route --daemons 8 --module binomial").ok().text()
    );
    assert_eq!(
        dss("route --daemons 3 --module direct").ok().text(),
        "0 (mpirun)\n├─ 1\n└─ 2\n"
    );
    assert_eq!(dss("route --daemons 1").ok().text(), "0 (mpirun)\n");
}

#[test]
fn paths() {
    assert_eq!(
        dss("route --daemons 12 --radix 2 --from 11 --to 2")
            .ok()
            .text(),
        "11 -> 3 -> 1 -> 0 -> 2  (4 hops)\n"
    );
    assert_eq!(
        dss("route --daemons 100 --from 0 --to 65").ok().text(),
        "0 -> 1 -> 65  (2 hops)\n"
    );
    assert_eq!(
        dss("route --daemons 4 --from 2 --to 2").ok().text(),
        "2  (0 hops)\n"
    );
}

#[test]
fn impossible_routes_are_bad_usage() {
    for (options, cause) in [
        ("--daemons 0", "--daemons"),
        ("--daemons 4 --radix 0", "--radix"),
        ("--daemons 4 --module ring", "radix, binomial or direct"),
        ("--daemons 4 --module binomial --radix 2", "has no radix"),
        ("--daemons 4 --from 1 --to 4", "there is no daemon 4"),
        ("--daemons 4 --from 1", "--to"),
    ] {
        dss(&format!("route {options}")).fails(2, cause);
    }
}

#[test]
fn types_and_their_layouts() {
    for (dialect, count) in [("opal", 47), ("pmix", 71 + 5), ("pmix-v3", 46)] {
        let list = dss(&format!("types --dialect {dialect}")).ok();
        let names: Vec<_> = list
            .text()
            .lines()
            .skip(1)
            .map(|row| row.split_whitespace().nth(1).unwrap())
            .collect();
        assert_eq!(names.len(), count);
        for name in names {
            assert!(
                dss(&format!("types --dialect {dialect} {name}"))
                    .ok()
                    .text()
                    .starts_with(name)
            );
        }
    }
    assert_snapshot!(dss("types job").ok().text());
    assert_eq!(dss("types 110"), dss("types job"));
    dss("types jbo_map").fails(2, "did you mean job_map?");
}

#[test]
fn every_help_has_examples() {
    for command in [
        "",
        "decode",
        "encode",
        "schema",
        "schema check",
        "schema c",
        "capture",
        "ps",
        "route",
        "types",
        "completions",
    ] {
        let help = dss(&format!("{command} --help")).ok();
        assert!(
            help.text()
                .split_once("Examples:")
                .unwrap()
                .1
                .contains(&format!("dss {command}"))
        );
    }
    dss("").fails(2, "Usage:");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(
            dss(&format!("completions {shell}"))
                .ok()
                .text()
                .contains("topology-tail")
        );
    }
}
