//! The values of environment variables stay out of what `dss capture` prints.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::packets::{Style, capture_path, segments_of};
use crate::run::dss_on;

const FORMS: [&str; 5] = [
    "capture --pmix",
    "capture --pmix --full",
    "capture --pmix --json",
    "capture --summary",
    "diagnose",
];

fn file(name: &str) -> Vec<u8> {
    std::fs::read(capture_path(name)).unwrap()
}

/// Whether the output has the text, as it is or as hex in any spacing.
fn reveals(command: &str, capture: &[u8], text: &str) -> bool {
    let output = dss_on(command, capture).transcript();
    let digits = output.replace([' ', '\n', '[', ']'], "");
    output.contains(text) || digits.contains(&hex::encode(text))
}

#[test]
fn however_a_variable_is_set_only_its_name_is_shown() {
    for name in ["outcomes/v4-env.pcap", "outcomes/v5-env.pcap"] {
        let capture = file(name);
        for form in FORMS {
            assert!(!reveals(form, &capture, "SECRET"), "{form} {name}");
        }
        for form in ["capture --pmix --full", "capture --pmix --json"] {
            let hidden = dss_on(form, &capture).ok();
            let shown = dss_on(&format!("{form} --show-env"), &capture).ok();
            for (variable, value) in [
                ("OMPI_MCA_by_prefix", "SECRET1"),
                ("BY_NAME", "SECRET2"),
                ("BY_VALUE", "SECRET3"),
                ("BY_SPAWN=<hidden>", "BY_SPAWN=SECRET4"),
                ("BY_APP", "SECRET5"),
            ] {
                assert!(hidden.text().contains(variable), "{variable} in {name}");
                assert!(shown.text().contains(value), "{value} in {name}");
            }
        }
    }
}

#[test]
fn no_release_shows_its_transport_key() {
    const KEY: &str = "OMPI_MCA_orte_precondition_transports=";
    // In `server.pcap` it is also inside a job that is published as bytes.
    for name in [
        "v3/spawn-3.1.4.pcap",
        "outcomes/spawn-4.0.1.pcap",
        "mpmd-env.pcap",
        "described.pcap",
        "tool-query.pcap",
        "server.pcap",
    ] {
        let capture = file(name);
        let shown = dss_on("capture --json --show-env", &capture);
        let keys = BTreeSet::from_iter(shown.text().split(KEY).skip(1).map(|rest| &rest[..33]));
        assert!(!keys.is_empty(), "{name}");
        for (key, form) in keys.iter().flat_map(|key| FORMS.map(|form| (key, form))) {
            assert!(!reveals(form, &capture, key), "{form} {name}");
        }
    }
}

#[test]
fn a_message_that_is_cut_or_damaged_shows_none_of_its_bytes() {
    for name in ["outcomes/v4-env.pcap", "outcomes/v5-env.pcap"] {
        let (mut cut, mut damaged) = (segments_of(name), segments_of(name));
        for (cut, damaged) in cut.iter_mut().zip(&mut damaged) {
            if let Some(at) = cut.data.windows(6).position(|bytes| bytes == b"SECRET") {
                cut.data.truncate(at + 7);
                // The NUL that ends the string.
                damaged.data[at + 7] = b'!';
            }
        }
        for capture in [cut, damaged].map(|segments| Style::default().capture(&segments)) {
            for form in FORMS {
                assert!(!reveals(form, &capture, "SECRET"), "{form} {name}");
            }
            assert!(reveals(
                "capture --pmix --full --show-env",
                &capture,
                "SECRET"
            ));
            let lines = dss_on("capture --pmix --json", &capture).json_lines();
            let payloads = Vec::from_iter(lines.iter().filter_map(|line| line.get("payload")));
            assert!(payloads.iter().any(|payload| payload["hidden"].is_u64()));
        }
    }
}

#[test]
fn what_a_rank_writes_is_shown_as_it_is() {
    let lines = dss_on("capture --json --tag iof_hnp", file("mpmd-env.pcap"))
        .ok()
        .json_lines();
    let is_teal =
        |line: &Value| line["text"] == "teal\n" && line["body"]["output"]["data"] == "teal\n";
    assert!(lines.iter().any(is_teal));
}
