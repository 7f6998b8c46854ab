//! Writes the README's report to standard output, for the README's C program to read.

use std::io::Write;

use opal_dss::Pack;

#[derive(Pack)]
struct Report {
    host: String,
    exit_codes: Vec<i32>,
    residual: f64,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let report = Report {
        host: "node001".into(),
        exit_codes: vec![0, 3],
        residual: 1e-9,
    };
    Ok(std::io::stdout().write_all(&opal_dss::to_vec(&report)?)?)
}
