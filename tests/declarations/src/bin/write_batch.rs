//! `write-batch SEED COUNT [--both-dialects]` prints the source of a program that checks one batch.

use std::env;
use std::error::Error;

use declarations::{Dialects, source};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let (seed, count, dialects) = match &arguments[..] {
        [seed, count] => (seed, count, Dialects::BySeed),
        [seed, count, option] if option == "--both-dialects" => (seed, count, Dialects::Both),
        _ => return Err("usage: write-batch SEED COUNT [--both-dialects]".into()),
    };
    println!("{}", source(seed.parse()?, count.parse()?, dialects));
    println!("fn main() -> std::process::ExitCode {{ declarations::main(&generated::batch()) }}");
    Ok(())
}
