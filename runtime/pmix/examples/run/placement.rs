//! Reads the command line, and puts jobs on this node.

use opal_pmix::opal_dss::pmix::Value;
use opal_pmix::{Job, Node, Program, Rank, Spawn};
use rustix::thread::{CpuSet, sched_getaffinity};

use crate::Result;

const USAGE: &str = "usage: run -n RANKS [--bind] [--keep-going] PROGRAM [ARGUMENT...]";

pub(crate) struct Placement {
    host: String,
    /// The processors that ranks are bound to in turn, or none.
    processors: Vec<u32>,
    /// How many ranks have been placed.
    placed: usize,
    /// The death of a rank does not end the job.
    pub keeps_going: bool,
}

impl Placement {
    pub(crate) fn from_arguments() -> Result<(Self, Job)> {
        let mut placement = Self {
            host: rustix::system::uname().nodename().to_str()?.into(),
            processors: Vec::new(),
            placed: 0,
            keeps_going: false,
        };
        let (mut words, mut size) = (std::env::args_os().skip(1).peekable(), None);
        while let Some(flag) = words.next_if(|word| word.as_encoded_bytes().starts_with(b"-")) {
            match flag.to_str() {
                Some("-n") => {
                    size = words
                        .next()
                        .and_then(|size| size.to_str()?.parse::<u16>().ok())
                }
                Some("--bind") => placement.processors = allowed_processors()?,
                Some("--keep-going") => placement.keeps_going = true,
                _ => return Err(USAGE.into()),
            }
        }
        let size = u32::from(size.ok_or(USAGE)?);
        let job = Job::new(
            [Program::new(words, size)],
            [Node::new(&placement.host, 0..size)],
        )?;
        let job = placement.bind(job)?;
        Ok((placement, job))
    }

    pub(crate) fn place(&mut self, spawn: &Spawn) -> Result<Job> {
        let size = u16::try_from(spawn.size()).map_err(|_| "a node holds at most 65,535 ranks")?;
        for wish in (0..spawn.programs().len()).flat_map(|program| spawn.directives(program)) {
            if let (b"pmix.host", Value::String(hosts)) = (wish.key.as_bytes(), &wish.value) {
                let hosts = hosts.to_string();
                let mut names = hosts.split(',').filter_map(|host| host.split(':').next());
                if !names.any(|name| name == self.host || name == "localhost") {
                    return Err(format!("{hosts:?} is not this node").into());
                }
            }
        }
        self.bind(spawn.place([Node::new(&self.host, 0..u32::from(size))])?)
    }

    fn bind(&mut self, mut job: Job) -> Result<Job> {
        let turns = self.processors.iter().cycle().skip(self.placed);
        for (rank, &processor) in (0..job.size()).map(Rank).zip(turns) {
            job.bind(rank, [processor])?;
        }
        self.placed += job.size() as usize;
        Ok(job)
    }
}

fn allowed_processors() -> Result<Vec<u32>> {
    let allowed = sched_getaffinity(None)?;
    Ok((0..CpuSet::MAX_CPU as u32)
        .filter(|&number| allowed.is_set(number as usize))
        .collect())
}
