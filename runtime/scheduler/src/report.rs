//! Answers to the load and occupancy queries.

use std::collections::BTreeMap;

use opal_dss::{Pack, Unpack};

use crate::cluster::Cluster;
use crate::config::{Config, Policy};
use crate::job::Share;
use crate::machine::Machine;
use crate::units::{Quanta, ShareId};

/// Totals for the cluster and for each class.
#[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
#[dss(extensible, discard_unknown, dialect = opal)]
#[non_exhaustive]
pub struct Load {
    /// The size of a quantum.
    pub quantum_gb: u32,
    /// Machines in service.
    pub online: u64,
    /// Machines that are dead, and have not been taken out of service.
    pub dead: u64,
    /// Machines that have been taken out of service.
    pub offline: u64,
    /// The quanta of the machines in service.
    pub available: Quanta,
    /// The available quanta that no share uses.
    pub free: Quanta,
    /// Machines by order.
    pub machines: BTreeMap<Quanta, MachineCount>,
    /// Classes by name.
    pub classes: BTreeMap<String, ClassLoad>,
}

/// The machines of one order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pack, Unpack)]
#[dss(extensible, discard_unknown, dialect = opal)]
#[non_exhaustive]
pub struct MachineCount {
    /// All that are known.
    pub all: u64,
    /// Those in service.
    pub online: u64,
    /// Those in service and idle.
    pub free: u64,
    /// Larger machines in service whose free quanta equal this order.
    pub partly_used: u64,
}

/// The processes of one class, by order.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(extensible, discard_unknown, dialect = opal)]
#[non_exhaustive]
pub struct ClassLoad {
    /// How it hands out memory.
    pub policy: Policy,
    /// How many processes its jobs could use in the next epoch.
    pub demanded: BTreeMap<Quanta, u64>,
    /// How many processes its jobs have.
    pub awarded: BTreeMap<Quanta, u64>,
}

impl Load {
    pub(crate) fn of(cluster: &Cluster, config: &Config) -> Self {
        let mut load = Self {
            quantum_gb: config.quantum_gb.get(),
            ..Self::default()
        };
        for machine in &cluster.machines {
            load.count(machine);
        }
        for (name, class) in &config.classes {
            let (demanded, awarded) = Default::default();
            load.classes.insert(
                name.clone(),
                ClassLoad {
                    policy: class.policy,
                    demanded,
                    awarded,
                },
            );
        }
        for job in cluster.jobs.values() {
            if let Some(class) = job.class(config)
                && let Some(totals) = load.classes.get_mut(&job.spec.class)
            {
                let demanded = totals.demanded.entry(job.order).or_default();
                *demanded = demanded.saturating_add(job.demand(class));
                *totals.awarded.entry(job.order).or_default() += job.held();
            }
        }
        load
    }

    fn count(&mut self, machine: &Machine) {
        let peers = self.machines.entry(machine.order).or_default();
        peers.all += 1;
        if !machine.online {
            self.offline += 1;
        } else if !machine.responsive {
            self.dead += 1;
        } else {
            self.online += 1;
            self.available += machine.order;
            self.free += machine.free();
            peers.online += 1;
            if machine.shares.is_empty() {
                peers.free += 1;
            } else if machine.free() > Quanta::ZERO {
                self.machines.entry(machine.free()).or_default().partly_used += 1;
            }
        }
    }
}

/// One machine and what is on it.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(extensible, discard_unknown, dialect = opal)]
#[non_exhaustive]
pub struct Occupancy {
    /// The machine.
    pub machine: Machine,
    /// Its shares.
    pub shares: BTreeMap<ShareId, Share>,
}

impl Occupancy {
    pub(crate) fn of(machine: &Machine, cluster: &Cluster) -> Self {
        let shares = machine
            .shares
            .iter()
            .filter_map(|&id| Some((id, cluster.share(id)?.clone())));
        Self {
            machine: machine.clone(),
            shares: shares.collect(),
        }
    }
}
