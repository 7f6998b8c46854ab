//! The shapes of the routing trees.

use std::iter;

use opal_dss::opal::Vpid;
use opal_rml::routing::{Module, Tree};
use proptest::prelude::*;

fn radix(radix: u32) -> Module {
    Module::Radix(radix.try_into().unwrap())
}

fn children(tree: Tree, vpid: u32) -> Vec<u32> {
    tree.children(Vpid(vpid)).map(|child| child.0).collect()
}

/// The way up from `from` to the nearest common ancestor and down to `to`, by parents alone.
fn path_by_parents(tree: Tree, from: Vpid, to: Vpid) -> Vec<Vpid> {
    let line = |start| iter::successors(Some(start), |&at| tree.parent(at)).collect::<Vec<_>>();
    let (up, down) = (line(from), line(to));
    let shared = up.iter().filter(|daemon| down.contains(daemon)).count();
    let descent = down[..down.len() - shared].iter().rev();
    up[..=up.len() - shared]
        .iter()
        .chain(descent)
        .copied()
        .collect()
}

#[test]
fn trees_have_the_shapes_of_open_mpi() {
    let shape = |module| [0, 1, 2, 3].map(|vpid| children(Tree::new(module, 12), vpid));
    assert_eq!(
        shape(radix(2)),
        [vec![1, 2], vec![3, 5], vec![4, 6], vec![7, 11]]
    );
    assert_eq!(
        shape(radix(3)),
        [vec![1, 2, 3], vec![4, 7, 10], vec![5, 8, 11], vec![6, 9]]
    );
    assert_eq!(shape(radix(1)), [[1], [2], [3], [4]]);
    assert_eq!(
        shape(Module::Binomial),
        [vec![1, 2, 4, 8], vec![3, 5, 9], vec![6, 10], vec![7, 11]]
    );
    assert_eq!(
        shape(Module::Direct),
        [(1..12).collect(), vec![], vec![], vec![]]
    );
}

#[test]
fn small_trees_agree_with_themselves_everywhere() {
    for module in [
        radix(1),
        radix(2),
        radix(3),
        radix(7),
        radix(64),
        Module::Binomial,
    ] {
        for daemons in [1, 2, 3, 16, 17, 70] {
            let tree = Tree::new(module, daemons);
            let all = (0..daemons).map(Vpid);
            for from in all.clone() {
                let below = all
                    .clone()
                    .filter(|&other| tree.parent(other) == Some(from));
                assert!(tree.children(from).eq(below), "{tree:?} {from:?}");
                for to in all.clone() {
                    assert!(
                        tree.path(from, to).eq(path_by_parents(tree, from, to)),
                        "{tree:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn direct_relays_nothing() {
    let tree = Tree::new(Module::Direct, 5);
    assert!(tree.path(Vpid(3), Vpid(4)).eq([Vpid(3), Vpid(4)]));
    assert_eq!(tree.parent(Vpid(3)), Some(Vpid(0)));
}

#[test]
fn a_vpid_outside_has_no_relatives() {
    for module in [
        radix(1),
        radix(2),
        radix(u32::MAX),
        Module::Binomial,
        Module::Direct,
    ] {
        for (daemons, outside) in [(0, Vpid(0)), (5, Vpid(5)), (u32::MAX, Vpid::INVALID)] {
            let tree = Tree::new(module, daemons);
            assert_eq!(tree.parent(outside), None);
            assert_eq!(tree.children(outside).count(), 0);
            assert_eq!(tree.next_hop(Vpid(0), outside), None);
            assert_eq!(tree.path(outside, Vpid(0)).count(), 0);
        }
    }
}

#[test]
fn modules_are_chosen_by_name_or_priority() {
    assert_eq!("Binomial".parse::<Module>().unwrap(), Module::Binomial);
    assert_eq!(Module::select("direct, radix").unwrap(), radix(64));
    assert_eq!(Module::select("^radix").unwrap(), Module::Binomial);
    assert_eq!(
        Module::default().with_radix(2.try_into().unwrap()),
        radix(2)
    );
    assert_eq!(
        Module::Direct.with_radix(2.try_into().unwrap()),
        Module::Direct
    );
    let error = Module::select("radix,debruijn").unwrap_err().to_string();
    assert_eq!(
        error,
        "bad routing module: expected radix, binomial or direct, found \"debruijn\""
    );
    assert!(Module::select("^radix,binomial,direct").is_err());
}

proptest! {
    #[test]
    fn the_largest_trees_do_not_overflow(
        module in prop_oneof![
            Just(Module::Binomial),
            (2..70u32).prop_map(radix),
            (2..=u32::MAX).prop_map(radix),
        ],
        from in 0..u32::MAX,
        to in 0..u32::MAX,
    ) {
        let (tree, from, to) = (Tree::new(module, u32::MAX), Vpid(from), Vpid(to));
        prop_assert!(tree.path(from, to).eq(path_by_parents(tree, from, to)));
        prop_assert!(tree.children(from).take(70).all(|child| tree.parent(child) == Some(from)));
    }
}
