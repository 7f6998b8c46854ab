//! A machine that cannot run units halts the master, and aborts none of them.
//!
//! This has one test, because the limit on file descriptors holds for the whole process.

mod common;

use std::fs::File;
use std::os::fd::AsRawFd;

use common::*;
use master_worker::{Error, Filter, Source};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

#[test]
fn a_unit_outlasts_a_shortage_of_descriptors() {
    // Each further descriptor moves the failure to a later step, until there is none.
    let halts = (0..).take_while(|&spare| halts_with_descriptors(spare));
    assert!(halts.count() > 2);
}

/// Runs one unit with few descriptors to spare. If that halts the master, it runs at the next start.
fn halts_with_descriptors(spare: u64) -> bool {
    let site = Site::new();
    let master = site.open();
    let id = master.create(shell("cat in")).unwrap();
    let input = Source::Copy(site.file("in", "data"));
    master.add_input(id, "in", input).unwrap();

    let usual = getrlimit(Resource::Nofile);
    let first_free = File::open("/").unwrap().as_raw_fd() as u64;
    let current = Some(first_free + spare);
    setrlimit(Resource::Nofile, Rlimit { current, ..usual }).unwrap();
    let submitted = master.submit(id);
    let waited = submitted.and_then(|()| master.wait(Filter::Any, PATIENCE));
    setrlimit(Resource::Nofile, usual).unwrap();
    drop(master);

    let master = site.open();
    if let Err(error) = &waited {
        assert_says(error, "Too many open files");
        if !matches!(error, Error::Halted(_)) {
            master.submit(id).unwrap();
        }
    }
    assert_eq!(stdout(&master, id), "data", "with {spare} to spare");
    waited.is_err()
}
