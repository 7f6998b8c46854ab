//! A rank in Rust. It exchanges a key with the others, and checks what it reads.

use opal_pmix::{Client, Rank, Result};

fn main() -> Result<()> {
    let mut client = Client::connect()?;
    let (me, size) = (client.rank(), client.size());
    client.fence()?;
    assert_eq!(client.get(Rank((me.0 + 1) % size), "demo.missing")?, None);
    client.put("demo.global", format!("card of {me}"))?;
    client.commit()?;
    client.fence()?;
    for rank in (0..size).map(Rank) {
        let card = client.get(rank, "demo.global")?;
        assert_eq!(card, Some(format!("card of {rank}").into()));
    }
    assert_eq!(client.get(Rank((me.0 + 1) % size), "demo.missing")?, None);
    let local = client
        .get(me, "pmix.lrank")?
        .and_then(|rank| rank.get::<u16>());
    println!("rank {me} of {size}, local {}", local.unwrap());
    client.fence()?;
    if std::env::args().any(|argument| argument == "abort") {
        client.abort(7, "giving up")?;
    }
    client.finalize()
}
