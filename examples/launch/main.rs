//! Unpacks a job that Open MPI wrote, edits it and packs it again; then times a large one.
//!
//! Run it with `cargo run --release -p launch`.

use std::hint::black_box;
use std::time::{Duration, Instant};

use opal_dss::AttributeScope::Global;
use opal_dss::dynamic::Type;
use opal_dss::opal::{AttributeKey, Job, JobView, Proc, ProcState, ProcessName, Vpid};
use opal_dss::{Buffer, Reader, Result};

/// One job in a plain buffer, as Open MPI 4.1.4 packed it.
const FROM_OPEN_MPI: &[u8] = include_bytes!("../data/job.bin");

const PROCS: u32 = 100_000;
const PROCS_PER_NODE: u32 = 64;

fn main() -> Result<()> {
    let tree = Type::of::<Job>().unpack(&mut Reader::plain(FROM_OPEN_MPI))?;
    println!(
        "A job from Open MPI, in {} bytes:\n{tree}\n",
        FROM_OPEN_MPI.len()
    );

    let mut job: Job = Reader::plain(FROM_OPEN_MPI).unpack()?;
    let mut buffer = Buffer::plain();
    buffer.pack(&job)?;
    assert_eq!(buffer.as_bytes(), FROM_OPEN_MPI);
    println!("Packed again, it is the same bytes.");

    job.apps[0].env.push("SOLVER_TOLERANCE=1e-9");
    job.attributes
        .set(AttributeKey::JOB_TAG_OUTPUT, true, Global);
    buffer.clear();
    buffer.pack(&job)?;
    assert_eq!(buffer.unpack::<Job>()?, job);
    println!(
        "With one more variable and attribute, it is {} bytes.\n",
        buffer.as_bytes().len()
    );

    let jobid = job.jobid;
    job.set_procs((0..PROCS).map(|rank| Proc {
        name: ProcessName::new(jobid, Vpid(rank)),
        parent: Vpid(1 + rank / PROCS_PER_NODE),
        local_rank: (rank % PROCS_PER_NODE) as u16,
        state: ProcState::INIT,
        ..Proc::default()
    }));
    time_round_trip(&job, &mut buffer)
}

fn time_round_trip(job: &Job, buffer: &mut Buffer) -> Result<()> {
    let pack = fastest(|| {
        buffer.clear();
        buffer.pack(black_box(job))
    })?;
    let unpack = fastest(|| buffer.reader().unpack::<Job>())?;
    let view = fastest(|| buffer.reader().unpack::<JobView>())?;
    assert_eq!(&buffer.unpack::<Job>()?, job);

    let bytes = buffer.as_bytes().len() as f64;
    println!(
        "A job of {} procs, in {:.1} MB, best of 50 runs:",
        job.num_procs(),
        bytes / 1e6
    );
    for (operation, time) in [("pack", pack), ("unpack", unpack), ("view", view)] {
        let seconds = time.as_secs_f64();
        let (procs, gigabytes) = (f64::from(PROCS) / seconds / 1e6, bytes / seconds / 1e9);
        println!("  {operation:6} {time:9.1?}  {procs:5.0} million procs/s  {gigabytes:4.1} GB/s");
    }
    Ok(())
}

fn fastest<T>(mut work: impl FnMut() -> Result<T>) -> Result<Duration> {
    (0..50).try_fold(Duration::MAX, |best, _| {
        let start = Instant::now();
        black_box(work()?);
        Ok(best.min(start.elapsed()))
    })
}
