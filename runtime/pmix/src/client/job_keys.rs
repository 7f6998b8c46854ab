//! What the launcher has said about the job, its nodes, its programs and its ranks.

use std::collections::HashMap;

use opal_dss::pmix::{DataArray, Info, KeyValue, Rank, Value};

use crate::error::Result;
use crate::key;
use crate::message::{JobData, Wire};

#[derive(Debug)]
pub(super) struct JobKeys {
    own_rank: Rank,
    /// The job's own keys, with an array for the session and for each node and program.
    job: Vec<KeyValue>,
    ranks: HashMap<Rank, Vec<KeyValue>>,
}

impl JobKeys {
    pub(super) fn new(own_rank: Rank, mut data: JobData, wire: Wire) -> Result<Self> {
        let mut ranks = HashMap::<_, Vec<_>>::new();
        for data in data.ranks(wire)? {
            ranks.entry(data.proc.rank).or_default().extend(data.pairs);
        }
        data.pairs.retain(|pair| pair.key != JobData::RANK_KEY);
        Ok(Self {
            own_rank,
            job: data.pairs,
            ranks,
        })
    }

    /// A rank's keys include those of its node and its program. The job's include those of this
    /// process's node and program, and of the session.
    pub(super) fn get(&self, rank: Rank, key: &str) -> Option<&Value> {
        if rank != Rank::WILDCARD {
            return self.of_rank(rank, key).or_else(|| self.around(rank, key));
        }
        find(&self.job, key)
            .or_else(|| self.around(self.own_rank, key))
            .or_else(|| {
                self.arrays("pmix.ssn.arr")
                    .find_map(|infos| key::find(infos, key))
            })
    }

    fn of_rank(&self, rank: Rank, key: &str) -> Option<&Value> {
        find(self.ranks.get(&rank)?, key)
    }

    /// Looks among the keys of a rank's node and of its program.
    fn around(&self, rank: Rank, key: &str) -> Option<&Value> {
        let links = [
            ("pmix.node.arr", "pmix.nodeid"),
            ("pmix.node.arr", "pmix.hname"),
            ("pmix.app.arr", "pmix.appnum"),
        ];
        links.into_iter().find_map(|(kind, link)| {
            let own = self.of_rank(rank, link)?;
            let mut arrays = self
                .arrays(kind)
                .filter(|infos| key::find(infos, link) == Some(own));
            arrays.find_map(|infos| key::find(infos, key))
        })
    }

    fn arrays(&self, kind: &'static str) -> impl Iterator<Item = &[Info]> {
        self.job.iter().filter_map(move |pair| match &pair.value {
            Value::DataArray(DataArray::Info(infos)) if pair.key == kind => Some(&infos[..]),
            _ => None,
        })
    }
}

pub(super) fn find<'a>(pairs: &'a [KeyValue], key: &str) -> Option<&'a Value> {
    let pair = pairs.iter().find(|pair| pair.key == key)?;
    Some(&pair.value)
}
