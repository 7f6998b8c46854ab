//! `write-batch SEED COUNT [--both-dialects] [--released]`
//! prints the source of a program that checks one batch.

use std::env;
use std::error::Error;

use declarations::{Dialects, Vocabulary, source};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let usage = "usage: write-batch SEED COUNT [--both-dialects] [--released]";
    let [seed, count, options @ ..] = &arguments[..] else {
        return Err(usage.into());
    };
    let (mut dialects, mut vocabulary) = (Dialects::BySeed, Vocabulary::Current);
    for option in options {
        match option.as_str() {
            "--both-dialects" => dialects = Dialects::Both,
            "--released" => vocabulary = Vocabulary::Released,
            _ => return Err(usage.into()),
        }
    }
    println!(
        "{}",
        source(seed.parse()?, count.parse()?, dialects, vocabulary)
    );
    println!("fn main() -> std::process::ExitCode {{ declarations::main(&generated::batch()) }}");
    Ok(())
}
