//! What all the targets share.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

/// Writes a target's first inputs into the directory `SEED_CORPUS`, if that is set.
pub fn seed(inputs: impl IntoIterator<Item = Vec<u8>>) {
    let Some(corpus) = std::env::var_os("SEED_CORPUS") else {
        return;
    };
    for input in inputs {
        let mut hasher = DefaultHasher::new();
        input.hash(&mut hasher);
        let file = Path::new(&corpus).join(format!("seed-{:016x}", hasher.finish()));
        std::fs::write(file, input).expect("SEED_CORPUS is a directory that can be written");
    }
}

/// The contents of each file in a folder, but not of those in its folders.
pub fn files_in(folder: &str) -> impl Iterator<Item = Vec<u8>> + use<> {
    let paths = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.is_file())
        .map(|path| std::fs::read(path).unwrap())
}
