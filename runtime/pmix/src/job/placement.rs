//! Checks a job's programs and nodes, and works out which ranks they have.

use std::collections::HashSet;
use std::ops::Range;

use super::{Node, NodeId, Program, Seat};

pub(super) fn spans(programs: &[Program]) -> Result<Vec<Range<u32>>, String> {
    let mut next = 0u32;
    let span = |(number, program): (usize, &Program)| {
        let directory = program.directory.iter().map(|path| path.as_os_str());
        let mut words = program.argv.iter().map(|word| &**word).chain(directory);
        if program.argv.is_empty() || program.size == 0 {
            return Err(format!(
                "program {number} needs a command and at least one rank"
            ));
        } else if words.any(|word| word.as_encoded_bytes().contains(&0)) {
            return Err(format!(
                "program {number} has a NUL in its command or directory"
            ));
        }
        let first = next;
        next = (first.checked_add(program.size)).ok_or("the job has too many ranks")?;
        Ok(first..next)
    };
    programs.iter().enumerate().map(span).collect()
}

pub(super) fn seats(nodes: &[Node], size: u32) -> Result<Vec<Seat>, String> {
    let placed: usize = nodes.iter().map(|node| node.ranks.len()).sum();
    if size == 0 {
        return Err("a job needs at least one program".into());
    } else if placed != size as usize {
        return Err(format!(
            "the programs have {size} ranks, but the nodes have {placed}"
        ));
    }
    let (mut seats, mut names) = (vec![None; placed], HashSet::new());
    for (node, Node { name, ranks }) in (0..).map(NodeId).zip(nodes) {
        if name.is_empty() || name.contains([',', '\0']) {
            return Err(format!("{name:?} is not a host name"));
        } else if !names.insert(name) {
            return Err(format!("two nodes are called {name}"));
        } else if ranks.len() > u16::MAX.into() {
            return Err(format!(
                "{name} has more than the 65,535 ranks that PMIx allows on a node"
            ));
        }
        for (&rank, local_rank) in ranks.iter().zip(0..) {
            match seats.get_mut(rank.0 as usize) {
                Some(seat @ None) => *seat = Some(Seat { node, local_rank }),
                Some(Some(_)) => return Err(format!("rank {rank} is placed twice")),
                None => {
                    return Err(format!(
                        "{name} has rank {rank}, but the job's size is {size}"
                    ));
                }
            }
        }
    }
    Ok(seats.into_iter().flatten().collect())
}
