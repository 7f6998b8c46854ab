//! Every vector of the real libraries, from each mode into both.

use serde_json::Value;

use crate::run::{Run, dss_fed, unhex};

const MODES: [&str; 2] = ["plain", "described"];

pub(crate) struct Vector {
    dialect: &'static str,
    fields: Value,
}

impl Vector {
    fn all(file: &str) -> Vec<Self> {
        let path = format!(
            "{}/../tests/data/vectors/{file}.jsonl",
            env!("CARGO_MANIFEST_DIR")
        );
        let dialect = match file {
            "opal" => "opal",
            _ if file.starts_with("pmix-v3") => "pmix-v3",
            _ => "pmix",
        };
        let lines = std::fs::read_to_string(path).unwrap();
        lines
            .lines()
            .map(|line| Self {
                dialect,
                fields: serde_json::from_str(line).unwrap(),
            })
            .collect()
    }

    pub(crate) fn named(file: &str, name: &str) -> Self {
        Self::all(file)
            .into_iter()
            .find(|vector| vector.fields["name"] == name)
            .unwrap()
    }

    pub(crate) fn bytes(&self, mode: &str) -> Vec<u8> {
        unhex(self.fields[mode].as_str().unwrap())
    }

    pub(crate) fn decode(&self, mode: &str, options: &str) -> Run {
        let types: Vec<_> = self.fields["types"]
            .as_array()
            .unwrap()
            .iter()
            .map(|ty| ty.as_str().unwrap())
            .collect();
        let arguments = format!(
            "decode --dialect {} --types={} {options} -",
            self.dialect,
            types.join(",")
        );
        dss_fed(&arguments, self.bytes(mode))
    }
}

fn assert_round_trips(file: &str, count: usize) {
    let vectors = Vector::all(file);
    assert_eq!(vectors.len(), count);
    for vector in vectors {
        let name = &vector.fields["name"];
        let has_null_array = name.as_str().unwrap().ends_with("_null_data_array");
        let options = if has_null_array {
            "--json --untyped-array tag-only"
        } else {
            "--json"
        };
        let [plain, described] = MODES.map(|mode| vector.decode(mode, options).ok());
        assert_eq!(plain.json()["calls"], described.json()["calls"], "{name}");
        let untyped = dss_fed(
            &format!(
                "decode --dialect {} --form binary {options} -",
                vector.dialect
            ),
            vector.bytes("described"),
        );
        assert_eq!(untyped, described, "{name}");
        for (from, json) in MODES.into_iter().zip([plain, described]) {
            for to in MODES {
                let mode = if from == to {
                    String::new()
                } else {
                    format!("--mode {to}")
                };
                let mut run = dss_fed(&format!("encode {mode} -"), &json.stdout);
                // The C program nested the same bytes in both modes.
                if from != to && run.stderr.contains("nested buffer") {
                    assert!(vector.fields.to_string().contains("buffer"), "{name}");
                    let mut edited = json.json();
                    edited["mode"] = to.into();
                    run = dss_fed("encode -", edited.to_string());
                }
                let bytes = run.ok().stdout;
                assert_eq!(bytes, vector.bytes(to), "{name} from {from} into {to}");
            }
        }
    }
}

#[test]
fn opal_from_each_mode_into_both() {
    assert_round_trips("opal", 273);
}

#[test]
fn pmix_from_each_mode_into_both() {
    assert_round_trips("pmix", 94);
}

#[test]
fn pmix_3_and_6_from_each_mode_into_both() {
    assert_round_trips("pmix-v3-fixed", 69);
    assert_round_trips("pmix-v61-fixed", 100);
}

#[test]
fn a_fault_names_the_coding_the_array_or_the_tail() {
    for mode in MODES {
        let misread = |file, name, dialect| {
            Vector {
                dialect,
                ..Vector::named(file, name)
            }
            .decode(mode, "")
        };
        misread("pmix-v3-fixed", "proc", "pmix").fails(1, "pmix-v3");
        misread("pmix", "proc", "pmix-v3").fails(1, "try --dialect pmix\n");
        misread("pmix-v61-fixed", "info_null_data_array", "pmix")
            .fails(1, "try --untyped-array tag-only");

        let topology = Vector::named("pmix-v61-fixed", "topo");
        let told = topology
            .decode(mode, "--json --topology-tail 33")
            .ok()
            .json();
        assert_eq!(told["topology_tail"], 33);
        assert_eq!(
            topology.decode(mode, "--json").ok().json()["calls"],
            told["calls"]
        );
        topology
            .decode(mode, "--topology-tail 32")
            .fails(1, "try --topology-tail 33");
    }
}

#[test]
fn a_sealed_buffer_of_pmix_3_names_its_dialect() {
    let sealed = include_bytes!("../../../tests/data/golden/pmix-v3-described.dss");
    assert_eq!(
        dss_fed("decode --json -", sealed).ok().json()["dialect"],
        "pmix-v3"
    );
}

#[test]
fn prrte_from_each_mode_into_both() {
    assert_round_trips("prrte", 9);
}

#[test]
fn the_hex_view_shows_every_byte_once_at_its_offset() {
    for vector in ["opal", "pmix"].into_iter().flat_map(Vector::all) {
        for mode in MODES {
            let run = vector.decode(mode, "--hex").ok();
            let mut rows: Vec<(usize, Vec<u8>)> = (run.text().lines().skip(1))
                .filter_map(|line| {
                    Some((
                        line[..6].trim().parse().ok()?,
                        unhex(&line[8..line.len().min(44)]),
                    ))
                })
                .collect();
            rows.sort();
            let mut shown = Vec::new();
            for (offset, bytes) in rows {
                assert_eq!(offset, shown.len(), "{} {mode}", vector.fields["name"]);
                shown.extend(bytes);
            }
            assert_eq!(
                shown,
                vector.bytes(mode),
                "{} {mode}",
                vector.fields["name"]
            );
        }
    }
}
