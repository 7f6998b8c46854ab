//! Which ranks of a launch are ours. mpirun does not say, but each daemon can work it out.

use opal_rml::Limits;
use opal_rml::opal_dss::opal::{RankingPolicy, Vpid};
use opal_rml::orte::message::Launch;
use opal_rml::orte::text::{Host, expand_procs_per_node};

use crate::Result;

/// The ranks of `daemon`, each with the index of its app.
pub(crate) fn of(daemon: Vpid, launch: &Launch, hosts: &[Host]) -> Result<Vec<(Vpid, usize)>> {
    let Some(text) = &launch.procs_per_node else {
        let ours = launch
            .job
            .procs()
            .iter()
            .filter(|proc| proc.parent == daemon);
        return Ok(ours
            .map(|proc| (proc.name.vpid, proc.app_idx as usize))
            .collect());
    };
    let apps = expand_procs_per_node(&text.to_string(), Limits::default())?;
    let node = hosts.iter().position(|host| host.daemon == Some(daemon));
    let node = node.ok_or("the node regex does not name this daemon")?;
    let ranking = launch
        .job
        .map
        .as_ref()
        .map_or(RankingPolicy::BY_SLOT, |map| map.ranking);

    // Nodes are ranked in the order in which the apps first use them.
    let mut order = Vec::new();
    for (index, &count) in apps.iter().flat_map(|counts| counts.iter().enumerate()) {
        if count > 0 && !order.contains(&index) {
            order.push(index);
        }
    }

    // The node and the app of each rank.
    let mut places = Vec::new();
    for (app, counts) in apps.iter().enumerate() {
        let count = |node: usize| counts.get(node).copied().unwrap_or(0);
        let turns = order
            .iter()
            .flat_map(|&node| (0..count(node)).map(move |turn| (turn, node)));
        let mut turns: Vec<_> = turns.collect();
        match ranking.without(RankingPolicy::GIVEN) {
            RankingPolicy::BY_SLOT => {}
            RankingPolicy::BY_NODE => turns.sort_by_key(|&(turn, _)| turn),
            other => return Err(format!("cannot rank {other}: use --rank-by slot or node").into()),
        }
        places.extend(turns.into_iter().map(|(_, node)| (node, app)));
    }
    let ours = (0..).zip(places).filter(|&(_, (at, _))| at == node);
    Ok(ours.map(|(rank, (_, app))| (Vpid(rank), app)).collect())
}
