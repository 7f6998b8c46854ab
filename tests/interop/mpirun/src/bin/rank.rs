//! A rank in Rust. It exchanges a key with the others, and checks what it reads.

use opal_pmix::{Client, Rank, Result};

fn main() -> Result<()> {
    let mut client = Client::connect()?;
    let (me, size) = (client.rank(), client.size());
    client.fence()?;
    if std::env::args().any(|argument| argument == "long") {
        let text = client.get(Rank(0), "demo.long")?.unwrap();
        assert_eq!(text.get(), Some("x".repeat(100_000)));
        client.fence()?;
        return client.finalize();
    }
    assert_eq!(client.get(Rank((me.0 + 1) % size), "demo.missing")?, None);
    client.put("demo.global", format!("card of {me}"))?;
    client.put(&format!("demo.of.{me}"), me.0)?;
    client.commit()?;
    client.fence()?;
    for rank in (0..size).map(Rank) {
        let card = client.get(rank, "demo.global")?;
        assert_eq!(card, Some(format!("card of {rank}").into()));
        let found = client.get(Rank::UNDEF, &format!("demo.of.{rank}"))?;
        assert_eq!(found, Some(rank.0.into()));
    }
    assert_eq!(client.get(Rank((me.0 + 1) % size), "demo.missing")?, None);
    let local = client
        .get(me, "pmix.lrank")?
        .and_then(|rank| rank.get::<u16>());
    // Open MPI 4, whose jobs have numbers for names, does not give a program's size.
    if client.job().to_string().parse::<u32>().is_err() {
        assert!(client.get(Rank::WILDCARD, "pmix.app.size")?.is_some());
    }
    let mut job_key = |key| client.get(Rank::WILDCARD, key).map(Option::unwrap);
    assert!(job_key("pmix.univ.size")?.get() >= Some(size));
    let peers: String = job_key("pmix.lpeers")?.get().unwrap();
    assert_eq!(
        peers.split(',').nth(local.unwrap().into()),
        Some(&*me.to_string())
    );
    assert_eq!(
        job_key("pmix.local.size")?.get(),
        Some(peers.split(',').count() as u32)
    );
    println!("rank {me} of {size}, local {}", local.unwrap());
    client.fence()?;
    if std::env::args().any(|argument| argument == "abort") {
        client.abort(7, "giving up")?;
    }
    client.finalize()
}
