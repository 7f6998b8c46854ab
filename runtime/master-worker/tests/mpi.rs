//! The master and two workers as three ranks. `.ci/mpi` runs this under mpirun.

mod common;

use std::ffi::{c_char, c_int};
use std::{env, fs};

use common::*;
use master_worker::{Abort, EventKind, FileName, Master, Output, Source, Spec};
use mpi::traits::Communicator;

fn main() {
    match env::args().nth(1).as_deref() {
        Some("unit") => println!("size {}", mpi::initialize().unwrap().world().size()),
        Some("no-threads") => a_rank_without_threads_stops_every_rank(),
        _ => run_units(),
    }
}

/// Stands in for an MPI library that cannot run threads on rank 1, if the argument is `no-threads`.
#[allow(unsafe_code, reason = "MPI's profiling interface is a C interface")]
#[unsafe(no_mangle)]
unsafe extern "C" fn MPI_Init_thread(
    argc: *mut c_int,
    argv: *mut *mut *mut c_char,
    required: c_int,
    provided: *mut c_int,
) -> c_int {
    let refuse = env::args().any(|arg| arg == "no-threads") && is_rank("1");
    // SAFETY: the pointers are the caller's own, and the level is a constant of the library.
    unsafe {
        let level = if refuse {
            mpi::ffi::RSMPI_THREAD_SINGLE
        } else {
            required
        };
        mpi::ffi::PMPI_Init_thread(argc, argv, level, provided)
    }
}

fn is_rank(rank: &str) -> bool {
    env::var("OMPI_COMM_WORLD_RANK").is_ok_and(|own| own == rank)
}

fn a_rank_without_threads_stops_every_rank() {
    let ran = master_worker::mpi::run(Site::new().config(), |_| ());
    assert_refused(ran, "only MPI_THREAD_SINGLE on 1 of 3 ranks");
    if is_rank("0") {
        println!("the thread level was refused");
    }
}

fn run_units() {
    let site = Site::new();
    let config = site.config().with("Master", "SuspendGrace", "1h");
    let ran = master_worker::mpi::run(config, |master| {
        each_rank_runs_a_unit(master);
        an_mpi_program_is_a_job_of_its_own(master);
        large_buffers_cross(master, &site);
        a_unit_resumes_from_its_checkpoint(master);
        assert_says(
            failure(master, start(master, Spec::new("absent", &[]))),
            "No such file",
        );
        // Left running, to be killed on the way out.
        message(master, start(master, shell("say $$; hang")))
    });
    if let Some(pid) = ran.unwrap() {
        await_death(&pid);
        println!("all checks passed");
    }
}

fn each_rank_runs_a_unit(master: &Master) {
    let units = [(); 2].map(|()| start(master, shell("say $PPID; hang")));
    let [first, second] = units.map(|id| message(master, id));
    assert!(first != second && ![&first, &second].contains(&&std::process::id().to_string()));
    for id in units {
        master.cancel(id).unwrap();
        assert_eq!(next(master, id), EventKind::Aborted(Abort::Cancelled));
    }
}

fn an_mpi_program_is_a_job_of_its_own(master: &Master) {
    let program = env::current_exe().unwrap();
    for (script, expected) in [
        ("\"$0\" unit", "size 1\n"),
        (
            "mpirun --allow-run-as-root --oversubscribe -n 2 \"$0\" unit",
            "size 2\nsize 2\n",
        ),
        ("echo $OMPI_MCA_btl", "self,tcp\n"),
    ] {
        let spec = Spec::new("sh", &["-c", script, program.to_str().unwrap()]);
        let result = outcome(master, start(master, spec));
        let [out, errors] =
            [FileName::STDOUT, FileName::STDERR].map(|name| read(result.output(name).unwrap()));
        assert_eq!((result.exit_code, out.as_str()), (0, expected), "{errors}");
    }
}

/// Long messages go to each worker while it sends a large subresult the other way.
fn large_buffers_cross(master: &Master, site: &Site) {
    let mut data = vec![0; 8 << 20];
    fastrand::fill(&mut data);
    let file = site.file("data", &data);
    for _ in 0..3 {
        let script = "cp in copy; mv copy ../subresults; await ../inbox/201; mv in out";
        let id = master
            .create(Spec {
                max_subresults: 1,
                ..shell(script)
            })
            .unwrap();
        master
            .add_kept_input(id, "in", Source::Link(file.clone()))
            .unwrap();
        master.add_output(id, "out", Output::Required).unwrap();
        master.submit(id).unwrap();
        for _ in 0..200 {
            master.send_message(id, &"x".repeat(32_768)).unwrap();
        }
        let EventKind::Subresult { path, .. } = next(master, id) else {
            panic!("no subresult")
        };
        assert!(fs::read(path).unwrap() == data);
        master.send_message(id, "finish").unwrap();
        assert!(fs::read(outcome(master, id).output("out").unwrap()).unwrap() == data);
    }
}

fn a_unit_resumes_from_its_checkpoint(master: &Master) {
    let id = start(master, checkpointing());
    message(master, id);
    master.suspend(id).unwrap();
    master.resume(id).unwrap();
    assert_eq!(stdout(master, id), "half\n");
}
