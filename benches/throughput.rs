//! The `throughput` benchmark.

fn main() {}
