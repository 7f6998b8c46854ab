//! The command with a user's types. This program is that command, and runs itself to test it.

use std::io::Write;
use std::process::{Command, ExitCode, Stdio};

use opal_dss::dynamic::Registry;
use opal_dss::{Opal, Pack, Unpack};
use serde_json::{Value, json};

const AS_COMMAND: &str = "BE_THE_COMMAND";

#[derive(Pack, Unpack)]
#[dss(id = 150, name = "Checkpoint", extensible, discard_unknown, exact)]
struct Checkpoint {
    residual: f64,
    loads: Vec<f32>,
}

fn dss(arguments: &str, input: &[u8]) -> Vec<u8> {
    let mut child = Command::new(std::env::current_exe().unwrap())
        .args(arguments.split(' '))
        .env(AS_COMMAND, "")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "dss {arguments}");
    output.stdout
}

fn main() -> ExitCode {
    if std::env::var_os(AS_COMMAND).is_some() {
        let mut registry = Registry::opal();
        registry.register::<Checkpoint>().unwrap();
        return dss_cli::run(registry);
    }
    let loads = vec![
        0.1,
        -0.0,
        f32::INFINITY,
        f32::NAN,
        f32::from_bits(0xff80_0001),
    ];
    let checkpoint = |residual| {
        Opal::DESCRIBED
            .to_vec(&Checkpoint {
                residual,
                loads: loads.clone(),
            })
            .unwrap()
    };
    let bytes = checkpoint(1e-9);

    let tree = String::from_utf8(dss("decode -", &bytes)).unwrap();
    assert!(
        tree.contains("residual: 0.000000001") && tree.contains("0.1"),
        "{tree}"
    );
    assert!(
        String::from_utf8(dss("types Checkpoint", b""))
            .unwrap()
            .contains("residual")
    );

    let mut document: Value = serde_json::from_slice(&dss("decode --json -", &bytes)).unwrap();
    let expected =
        json!({"residual": 1e-9, "loads": [0.1, -0.0, "inf", "nan", {"hex": "ff800001"}]});
    assert_eq!(document["calls"][0]["values"][0], expected);
    assert_eq!(dss("encode -", document.to_string().as_bytes()), bytes);

    // A whole number that someone types is a value, and not bits.
    document["calls"][0]["values"][0]["residual"] = json!(2);
    assert_eq!(
        dss("encode -", document.to_string().as_bytes()),
        checkpoint(2.0)
    );
    ExitCode::SUCCESS
}
