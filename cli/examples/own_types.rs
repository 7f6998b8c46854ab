//! The whole `dss` command, with one more type.

use std::process::ExitCode;

use opal_dss::dynamic::{RegisterError, Registry};
use opal_dss::{Pack, Unpack};

#[derive(Pack, Unpack)]
#[dss(id = 150, extensible, discard_unknown, exact)]
struct Checkpoint {
    step: u64,
    residual: f64,
    loads: Vec<f32>,
}

fn main() -> Result<ExitCode, RegisterError> {
    let mut registry = Registry::opal();
    registry.register::<Checkpoint>()?;
    Ok(dss_cli::run(registry))
}
