use std::time::Duration;

use opal_pmix::{Ending, Event, Job, Node, NodeId, Options, Program, Rank, Server};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let job = Job::new(
        [Program::new(["./hello"], 4)],
        [Node::new("localhost", 0..4)],
    )?;
    let mut server = Server::start(job, NodeId(0), Options::default())?;
    let (mut running, mut failure) = (Vec::new(), None);
    for rank in (0..4).map(Rank) {
        let child = server.command(rank)?.spawn()?;
        server.started(rank, child.id());
        running.push((rank, child));
    }
    while !running.is_empty() {
        for event in server.wait(Some(Duration::from_millis(10)))? {
            println!("{event}"); // such as "rank 2 connected"
            if let Event::Aborted { .. } | Event::Lost { .. } = event {
                failure.get_or_insert(event.to_string());
            }
        }
        running.retain_mut(|(rank, child)| {
            if failure.is_some() {
                _ = child.kill();
            }
            let Ok(Some(status)) = child.try_wait() else {
                return true;
            };
            if server.exited(*rank) != Some(Ending::Finalized) || !status.success() {
                failure.get_or_insert(format!("rank {rank} failed ({status})"));
            }
            false
        });
    }
    server.close()?;
    failure.map_or(Ok(()), |failure| Err(failure.into()))
}
