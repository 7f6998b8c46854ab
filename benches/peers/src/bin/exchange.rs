//! Times messages over loopback, beside tokio-util's length codec with postcard. It is a program of
//! its own, since it counts allocations.

#[path = "../../../loopback/mod.rs"]
mod loopback;

use rivals::contest::{Entry, Operation, race};

fn main() {
    rivals::c::keep_heap_warm();
    println!(
        "{:8} {:24} {:>14} {:>12}",
        "message", "", "µs a message", "allocations"
    );
    for traffic in loopback::traffic() {
        let (mut entries, mut allocations) = (Vec::new(), Vec::new());
        for (name, enter) in loopback::CONTESTANTS {
            let mut exchange = enter(traffic.clone());
            allocations.push(exchange.warm_up());
            entries.push(Entry::writing(
                name,
                Operation::Reuse,
                &(),
                exchange,
                |(), exchange| exchange.run(),
            ));
        }
        let (times, batch) = (race(&mut entries), f64::from(traffic.batch));
        for ((entry, time), allocations) in entries.iter().zip(times).zip(allocations) {
            let (time, allocations) = (time / batch / 1e3, allocations as f64 / batch);
            println!(
                "{:8} {:24} {time:14.2} {allocations:12}",
                traffic.name, entry.name
            );
        }
    }
}
