//! The `scaling` benchmark.

fn main() {}
