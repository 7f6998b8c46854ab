//! The master and two workers as three ranks. `.ci/mpi` runs this under mpirun.

mod common;

use std::fs;

use common::*;
use master_worker::{Abort, EventKind, Master, Output, Source, Spec};

fn main() {
    let site = Site::new();
    let config = site.config().with("Master", "SuspendGrace", "1h");
    let ran = master_worker::mpi::run(config, |master| {
        each_rank_runs_a_unit(master);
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
    let units = [(); 2].map(|()| start(master, shell("say $OMPI_COMM_WORLD_RANK; hang")));
    assert_eq!(units.map(|id| message(master, id)), ["1", "2"]);
    for id in units {
        master.cancel(id).unwrap();
        assert_eq!(next(master, id), EventKind::Aborted(Abort::Cancelled));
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
