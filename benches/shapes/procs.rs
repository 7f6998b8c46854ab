//! The procs of a job, as a user would declare them: integers, and a list that is empty.

use super::Random;

owned! {
    #[repr(C)]
    pub struct Name {
        jobid: u32,
        vpid: u32,
    }

    pub struct Attribute {
        key: u16,
        value: String,
    }
}

/// Declares the job, with or without a rule on its procs.
macro_rules! job {
    ($(#$rule:tt)?) => {
        owned! {
            $(#$rule)?
            pub struct Proc {
                name: Name,
                parent: u32,
                local_rank: u16,
                node_rank: u16,
                state: u32,
                app_idx: u32,
                app_rank: i32,
                attributes: Vec<Attribute>,
            }

            pub struct Job {
                procs: Vec<Proc>,
            }
        }

        /// 100,000 procs.
        pub fn sample() -> Job {
            let procs = (0..100_000).zip(slots()).map(|(vpid, (parent, slot))| Proc {
                name: Name { jobid: 0x5e2b_0001, vpid },
                parent,
                local_rank: slot,
                node_rank: slot,
                state: 1,
                app_idx: 0,
                app_rank: vpid as i32,
                attributes: Vec::new(),
            });
            Job { procs: procs.collect() }
        }
    };
}

job!();

/// A proc is a record, so its fields have no counts.
pub mod with_id {
    use super::{Attribute, Name, slots};

    job!(#[dss(id(opal = 151, pmix = 501))]);
}

/// The daemon and the number of each slot, on nodes of 16 to 128 slots.
fn slots() -> impl Iterator<Item = (u32, u16)> {
    let mut random = Random::new();
    (1..).flat_map(move |daemon| {
        (0..16 * random.between(1, 8) as u16).map(move |slot| (daemon, slot))
    })
}
