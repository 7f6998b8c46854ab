//! Writes the fixed batch that `cargo test` compiles and runs.

#![allow(
    dead_code,
    unreachable_pub,
    reason = "the library shares these modules"
)]

#[path = "src/generate/mod.rs"]
mod generate;
#[path = "src/grammar/mod.rs"]
mod grammar;

use std::path::Path;
use std::{env, fs, io};

const SEED: u64 = 72;
const COUNT: usize = 45;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let folder = env::var_os("OUT_DIR").expect("Cargo runs this");
    let source = generate::source(SEED, COUNT, generate::Dialects::Both);
    fs::write(Path::new(&folder).join("batch.rs"), source)
}
