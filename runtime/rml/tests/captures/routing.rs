use std::collections::HashMap;

use opal_dss::opal::RmlTag;
use opal_rml::frame::Kind;
use opal_rml::orte::Router;
use opal_rml::routing::{Module, Tree};

use crate::reader::{self, Capture, Hop};

/// The hops of messages between daemons of one job family.
fn daemon_hops(capture: &Capture) -> impl Iterator<Item = &Hop> {
    let within_a_family = |hop: &&Hop| hop.from.jobid == hop.to.jobid;
    capture
        .hops
        .iter()
        .filter(within_a_family)
        .filter(|hop| hop.frame.header.kind == Kind::Message)
}

/// The tree that the capture's command line asks for.
fn tree(capture: &Capture) -> Tree {
    let command = capture.expected["command"].as_str().unwrap();
    let parameter = |name| command.split(' ').skip_while(|&word| word != name).nth(1);
    let mut module = Module::select(parameter("routed").unwrap_or("")).unwrap();
    if let Some(radix) = parameter("routed_radix") {
        module = module.with_radix(radix.parse().unwrap());
    }
    Tree::new(
        module,
        daemon_hops(capture)
            .map(|hop| hop.from.vpid.0 + 1)
            .max()
            .unwrap(),
    )
}

#[test]
fn every_hop_is_our_next_hop() {
    let mut checked = 0;
    for capture in reader::all() {
        let tree = tree(&capture);
        for hop in daemon_hops(&capture) {
            let next = Router::new(hop.from, tree)
                .unwrap()
                .next_hop(hop.frame.header.destination);
            assert_eq!(
                next,
                Some(hop.to),
                "{}: {:?}",
                capture.name,
                hop.frame.header
            );
            checked += 1;
        }
    }
    assert_eq!(checked, 775);
}

#[test]
fn xcasts_go_to_our_targets() {
    for capture in reader::all() {
        let tree = tree(&capture);
        let mut sent = HashMap::<_, Vec<_>>::new();
        for hop in daemon_hops(&capture).filter(|hop| hop.frame.header.tag == RmlTag::XCAST) {
            sent.entry(hop.from).or_default().push(hop.to);
        }
        assert!(!sent.is_empty(), "{}", capture.name);
        for (from, mut targets) in sent {
            targets.sort_by_key(|target| target.vpid.0);
            targets.dedup();
            let router = Router::new(from, tree).unwrap();
            assert!(
                router.xcast_targets().eq(targets),
                "{}: from {from}",
                capture.name
            );
        }
    }
}
