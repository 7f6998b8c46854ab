//! Random values of PRRTE's objects.

use alloc::vec::Vec;

use arbitrary::Result;

use super::common::bookmark;
use super::edges::{Dice, drawn, newtypes, records};
use crate::pmix::Nspace;
use crate::prrte::*;

newtypes!(
    AppFlags,
    AttributeKey,
    JobFlags,
    JobState,
    NodeFlags,
    NodeState,
    ProcState
);

records! {
    Attribute { key, value, scope }
    App { idx, app, num_procs, first_rank, argv, env, cwd, flags, attributes }
    Proc { name, parent, local_rank, node_rank, state, app_idx, app_rank, cpuset, attributes }
    Node { name, num_procs, flags, state, attributes }
    Map { req_mapper, last_mapper, mapping, ranking, binding, num_nodes }
}

drawn! {
    Attributes: |dice| dice.list(Dice::draw::<Attribute>)?;
    Job: |dice| job(dice)?;
}

fn job(dice: &mut Dice<'_, '_>) -> Result<Job> {
    let mut job = Job::new(dice.draw::<Nspace>()?.0);
    job.flags = dice.draw()?;
    job.offset = dice.draw()?;
    job.stdin_target = dice.draw()?;
    job.total_slots_alloc = dice.draw()?;
    job.bookmark = bookmark(dice)?;
    job.state = dice.draw()?;
    job.launcher = dice.draw()?;
    job.map = dice.draw()?;
    job.attributes = dice.draw()?;
    job.set_procs(dice.draw::<Vec<Proc>>()?);
    job.info_cache = dice.draw()?;
    job.personality = dice.draw()?;
    job.apps = dice.draw()?;
    Ok(job)
}
