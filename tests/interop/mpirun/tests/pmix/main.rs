//! opal-pmix against real MPI programs, libpmix and mpirun.

mod client;
mod launcher;
mod libpmix;
mod like_mpirun;
mod mpi;

use opal_rml_interop::{Cluster, Running};

const RUN: &str = env!("CARGO_BIN_EXE_run");
const NODE: &str = env!("CARGO_BIN_EXE_node");
const RANK: &str = env!("CARGO_BIN_EXE_rank");
const MANUAL: &str = env!("CARGO_BIN_EXE_manual");

/// A word for `env` that changes nothing.
const AS_IT_IS: &str = "--";

/// Waits for a job's exit code, and checks that it has left nothing behind.
fn finish(cluster: &Cluster, job: &mut Running) -> i32 {
    let code = job.wait().code().unwrap();
    assert_eq!(cluster.litter(), [""; 0]);
    code
}

/// Makes a module of tests for each set-up, from functions that take one.
macro_rules! for_each_setup {
    ($tests:tt $($(#[$condition:meta])* $name:ident: $setup:expr;)*) => {$(
        $(#[$condition])*
        mod $name {
            #[allow(unused_imports, reason = "a set-up may need nothing from there")]
            use super::*;
            crate::for_each_setup!(@tests $tests $setup);
        }
    )*};
    (@tests [$($test:ident),*] $setup:expr) => {$(
        #[test]
        fn $test() {
            super::$test($setup);
        }
    )*};
}
use for_each_setup;

/// A word for `env` that has a program use one of the releases of libpmix that `.ci/releases` installs.
#[cfg(feature = "releases")]
fn preload(release: &str) -> String {
    let folder = std::env::var("OPEN_MPI_RELEASES").expect("run this with .ci/releases");
    let library = format!("{folder}/{release}/lib/libpmix.so");
    // The loader would only warn of a missing one.
    assert!(std::fs::exists(&library).unwrap());
    format!("LD_PRELOAD={library}")
}
