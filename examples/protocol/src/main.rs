//! A launcher and a daemon talk over tokio. The launcher is one version newer.
//!
//! `cargo run -p protocol`

mod shared;
mod versions;

use std::io;
use std::num::NonZero;
use std::time::{Duration, UNIX_EPOCH};

use futures_util::{SinkExt, StreamExt, TryStreamExt};
use opal_dss::Opal;
use opal_dss::stream::{Codec, Error};
use tokio::io::DuplexStream;
use tokio_util::codec::Framed;
use uuid::Uuid;

use crate::shared::*;
use crate::versions::{new, old};

#[tokio::main(flavor = "current_thread")]
async fn main() -> io::Result<()> {
    for report in converse().await? {
        println!("{report:?}");
    }
    Ok(())
}

/// Runs both sides, and returns what the launcher heard.
async fn converse() -> Result<Vec<Report>, Error> {
    let (near, far) = tokio::io::duplex(4096);
    let (heard, ()) = tokio::try_join!(launcher(near), daemon(far))?;
    Ok(heard)
}

async fn launcher(stream: DuplexStream) -> Result<Vec<Report>, Error> {
    let mut daemon = Framed::new(stream, Codec::<Report, new::Order>::new(Opal::PLAIN));
    let job = JobId(Uuid::from_u128(0x5eed));
    let launch = new::Launch {
        job,
        program: Program {
            argv: vec!["solver".into(), "--steps=10".into()],
            env: Environment([("OMP_NUM_THREADS".into(), "2".into())].into()),
            cwd: None,
        },
        placement: Placement {
            ranks: Rank(0)..Rank(2),
            binding: Binding::Cores([0, 2].into()),
        },
        quota: Some(new::Quota {
            time: Duration::from_secs(60),
            memory: 1 << 30,
        }),
    };
    let folder = "/scratch/checkpoints".into();
    daemon.send(new::Order::Launch(launch.into())).await?;
    daemon
        .send(new::Order::Checkpoint(new::Checkpoint { job, folder }))
        .await?;
    daemon
        .send(new::Order::Signal(job, Signal::Terminate))
        .await?;
    daemon.try_collect().await
}

async fn daemon(stream: DuplexStream) -> Result<(), Error> {
    let mut launcher = Framed::new(stream, Codec::<old::Order, Report>::new(Opal::PLAIN));
    launcher.send(Report::Hello(hello()?)).await?;
    while let Some(order) = launcher.next().await {
        match order? {
            old::Order::Launch(launch) => {
                for report in pretend_to_run(&launch) {
                    launcher.send(report).await?;
                }
            }
            old::Order::Unknown(order) => {
                let refusal = Refusal::UnknownOrder(order.discriminant());
                launcher.send(Report::Answer(Err(refusal))).await?;
            }
            old::Order::Signal(_, signal) => {
                let exit = Exit {
                    rank: Rank(0),
                    outcome: Err(signal),
                    ran_for: Duration::from_millis(1500),
                };
                return launcher.send(Report::Exit(exit)).await;
            }
        }
    }
    Ok(())
}

fn hello() -> io::Result<Hello> {
    Ok(Hello {
        host: String::from("node001")
            .try_into()
            .map_err(io::Error::other)?,
        listens_on: ([192, 0, 2, 1], 7000).into(),
        booted: UNIX_EPOCH + Duration::from_secs(1_700_000_000),
        hardware: Hardware {
            cores: NonZero::<usize>::MIN.saturating_add(3),
            devices: [Device::Gpu {
                model: "accelerator".into(),
                memory: 1 << 36,
            }]
            .into(),
        },
    })
}

fn pretend_to_run(launch: &old::Launch) -> [Report; 3] {
    let ranks = &launch.placement.ranks;
    let pids = (ranks.start.0..ranks.end.0).map(|rank| (Rank(rank), 4000 + rank));
    let line = format!("{:?} has started", launch.program.argv[0]);
    [
        Report::Answer(Ok(Started {
            pids: pids.collect(),
        })),
        Report::Output(Output {
            rank: ranks.start,
            lines: [(Stream::Out, line.into())].into(),
        }),
        Report::Metrics(Metrics {
            load: [0.1, 0.2, 0.3],
            gauges: [("residual".into(), 1e-9)].into(),
        }),
    ]
}

#[tokio::test]
async fn the_older_daemon_obeys_what_it_knows_and_refuses_the_rest() {
    let heard = converse().await.unwrap();
    let [
        Report::Hello(greeting),
        Report::Answer(Ok(started)),
        Report::Output(output),
        Report::Metrics(metrics),
        Report::Answer(refused),
        Report::Exit(exit),
    ] = &heard[..]
    else {
        panic!("{heard:?}")
    };
    assert_eq!(greeting, &hello().unwrap());
    assert_eq!(started.pids, [(Rank(0), 4000), (Rank(1), 4001)].into());
    assert_eq!(output.lines[0].1, "\"solver\" has started");
    assert_eq!(metrics.gauges["residual"], 1e-9);
    assert_eq!(refused, &Err(Refusal::UnknownOrder(2)));
    assert_eq!(exit.outcome, Err(Signal::Terminate));
}
