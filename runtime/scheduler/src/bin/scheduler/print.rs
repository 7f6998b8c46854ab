//! Replies as text.

use std::io::{Result, Write};

use scheduler::{Load, Occupancy, Status, Update};

pub(crate) fn update(out: &mut dyn Write, update: &Update) -> Result<()> {
    for (id, share) in update.removed.values().flatten() {
        let verb = if share.purged { "purge" } else { "stop " };
        writeln!(
            out,
            "{verb} job {} share {id} on {}",
            share.job, share.node.name
        )?;
    }
    for (id, share) in update.added.values().flatten() {
        writeln!(
            out,
            "start job {} share {id} on {}",
            share.job, share.node.name
        )?;
    }
    for (id, job) in update
        .jobs
        .iter()
        .filter(|(_, job)| job.status != Status::Active)
    {
        writeln!(out, "job {id} is {}", job.status)?;
    }
    Ok(())
}

pub(crate) fn load(out: &mut dyn Write, load: &Load) -> Result<()> {
    let Load {
        online,
        dead,
        offline,
        free,
        available,
        quantum_gb,
        ..
    } = load;
    writeln!(
        out,
        "machines: {online} online, {dead} dead, {offline} offline"
    )?;
    writeln!(out, "quanta of {quantum_gb} GB: {free} of {available} free")?;
    for (name, class) in &load.classes {
        for ((order, demanded), awarded) in class.demanded.iter().zip(class.awarded.values()) {
            let policy = class.policy;
            writeln!(
                out,
                "{name} ({policy}), order {order}: {awarded} of {demanded} processes"
            )?;
        }
    }
    Ok(())
}

pub(crate) fn occupancy(out: &mut dyn Write, machines: &[Occupancy]) -> Result<()> {
    let flag = |set, text| if set { text } else { "" };
    for Occupancy {
        machine, shares, ..
    } in machines
    {
        let flags = [
            flag(!machine.online, ", offline"),
            flag(!machine.responsive, ", dead"),
        ]
        .concat();
        writeln!(
            out,
            "{}: {} of {} quanta{flags}",
            machine.node.name, machine.used, machine.order
        )?;
        for (id, share) in shares {
            let (job, policy, order) = (share.job, share.policy, share.order);
            let flags = [
                flag(share.evicted, ", evicted"),
                flag(share.blacklisted, ", blacklisted"),
            ];
            writeln!(
                out,
                "  job {job} share {id}: {policy}, order {order}{}",
                flags.concat()
            )?;
        }
    }
    Ok(())
}
