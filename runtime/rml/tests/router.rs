//! One daemon's routes, lifeline and contacts.

mod support;

use opal_dss::Buffer;
use opal_dss::opal::{JobId, ProcessName, Vpid};
use opal_rml::Error;
use opal_rml::orte::Uri;
use opal_rml::orte::{Phase, Router};
use opal_rml::routing::{Module, Tree};
use support::daemon;

/// In this tree 0 has 1 and 2; 1 has 3 and 5; 2 has 4 and 6; 3 has 7.
fn router(vpid: u32) -> Router {
    Router::new(
        daemon(vpid),
        Tree::new(Module::Radix(2.try_into().unwrap()), 8),
    )
    .unwrap()
}

fn name(jobid: u32, vpid: u32) -> ProcessName {
    ProcessName {
        jobid: JobId(jobid),
        vpid: Vpid(vpid),
    }
}

fn rank(vpid: u32) -> ProcessName {
    name(daemon(0).jobid.0 + 1, vpid)
}

fn uri(name: ProcessName, port: u16) -> Uri {
    Uri::new(name, ([127, 0, 0, 1], port).into())
}

#[test]
fn only_a_daemon_in_the_tree_has_a_router() {
    for name in [daemon(8), rank(0), name(JobId::INVALID.0, 0)] {
        assert!(matches!(
            Router::new(name, router(0).tree()),
            Err(Error::Unroutable { .. })
        ));
    }
}

#[test]
fn daemons_are_reached_through_the_tree() {
    let router = router(1);
    let hops = [0, 1, 2, 3, 4, 5, 6, 7].map(|vpid| router.next_hop(daemon(vpid)).unwrap());
    assert_eq!(hops, [0, 1, 0, 3, 0, 5, 0, 3].map(daemon));
    assert_eq!(router.parent(), Some(daemon(0)));
    for unknown in [
        daemon(8),
        daemon(Vpid::WILDCARD.0),
        rank(0),
        name(0x7777_0000, 0),
    ] {
        assert!(!router.route_is_defined(unknown));
    }
}

#[test]
fn the_plan_changes_only_with_the_number_of_daemons() {
    let mut router = router(3);
    router.route_lost(daemon(7)).unwrap();
    assert!(!router.update_plan(8).unwrap());
    assert_eq!(router.num_routes(), 0);

    assert!(router.update_plan(12).unwrap());
    assert!(router.children().eq([daemon(11)]));
    assert_eq!(router.num_routes(), 1);

    assert!(router.update_plan(4).unwrap());
    assert_eq!(router.num_routes(), 0);
    assert!(router.update_plan(3).is_err());
    assert_eq!(router.tree().daemons(), 4);
}

#[test]
fn routes_are_added_updated_and_deleted() {
    let mut router = router(1);
    assert_eq!(
        router
            .update_route(rank(Vpid::WILDCARD.0), daemon(6))
            .unwrap(),
        None
    );
    assert_eq!(router.update_route(rank(0), daemon(7)).unwrap(), None);
    assert_eq!(router.next_hop(rank(0)), Some(daemon(3)));
    assert_eq!(router.next_hop(rank(1)), Some(daemon(0)));

    assert_eq!(
        router.update_route(rank(0), daemon(1)).unwrap(),
        Some(daemon(7))
    );
    assert_eq!(router.next_hop(rank(0)), Some(rank(0)));
    assert_eq!(router.routes().len(), 2);

    assert_eq!(router.delete_route(rank(0)), Some(daemon(1)));
    assert_eq!(router.next_hop(rank(0)), Some(daemon(0)));
    router.delete_route(rank(Vpid::WILDCARD.0));
    assert!(!router.route_is_defined(rank(0)));
    assert_eq!(router.delete_route(rank(0)), None);
}

#[test]
fn a_route_to_a_daemon_overrides_the_tree() {
    let mut router = router(7);
    router.update_route(daemon(0), daemon(0)).unwrap();
    assert_eq!(router.next_hop(daemon(0)), Some(daemon(0)));
    assert!(!router.route_is_defined(rank(0)));
    router.delete_route(daemon(0));
    assert_eq!(router.next_hop(daemon(0)), Some(daemon(3)));
}

#[test]
fn senseless_routes_are_refused() {
    let mut router = router(1);
    for (target, via) in [
        (rank(Vpid::INVALID.0), daemon(0)),
        (name(JobId::WILDCARD.0, 0), daemon(0)),
        (daemon(Vpid::WILDCARD.0), daemon(0)),
        (daemon(1), daemon(0)),
        (daemon(2), daemon(1)),
        (rank(0), daemon(Vpid::WILDCARD.0)),
    ] {
        assert!(matches!(
            router.update_route(target, via),
            Err(Error::Unroutable { .. })
        ));
    }
    assert_eq!(router.routes().len(), 0);
}

#[test]
fn losing_a_child_cuts_off_its_subtree_until_it_returns() {
    let mut router = router(1);
    router.update_route(rank(0), daemon(3)).unwrap();
    for _ in 0..2 {
        router.route_lost(daemon(3)).unwrap();
        assert_eq!((router.num_routes(), router.routes().len()), (1, 0));
    }
    assert!(router.xcast_targets().eq([daemon(5)]));
    assert!(!router.route_is_defined(daemon(7)));

    router.update_route(daemon(3), daemon(3)).unwrap();
    assert_eq!(
        (router.num_routes(), router.next_hop(daemon(7))),
        (2, Some(daemon(3)))
    );
}

#[test]
fn losing_the_lifeline_is_fatal_until_finalizing() {
    assert_eq!(router(0).lifeline(), None);
    let mut router = router(3);
    assert!(matches!(
        router.route_lost(daemon(1)),
        Err(Error::LifelineLost { .. })
    ));

    router.set_lifeline(daemon(0));
    router.route_lost(daemon(1)).unwrap();
    assert!(router.route_lost(daemon(0)).is_err());
    router.set_phase(Phase::Finalizing);
    router.route_lost(daemon(0)).unwrap();
}

#[test]
fn an_aborting_mpirun_xcasts_to_every_living_daemon() {
    let (mut mpirun, mut relay) = (router(0), router(1));
    assert!(mpirun.xcast_targets().eq([1, 2].map(daemon)));
    mpirun.route_lost(daemon(4)).unwrap();
    mpirun.set_phase(Phase::Aborting);
    relay.set_phase(Phase::Aborting);
    assert!(mpirun.xcast_targets().eq([1, 2, 3, 5, 6, 7].map(daemon)));
    assert!(relay.xcast_targets().eq([3, 5].map(daemon)));
    assert_eq!(mpirun.num_routes(), 2);
}

#[test]
fn a_reset_forgets_all_but_the_plan() {
    let mut router = router(3);
    router.update_plan(12).unwrap();
    router.add_contact(uri(daemon(7), 1));
    router.update_route(rank(0), daemon(3)).unwrap();
    router.route_lost(daemon(7)).unwrap();
    router.set_lifeline(daemon(0));
    router.set_phase(Phase::Finalizing);

    router.reset();
    assert!(router.children().eq([7, 11].map(daemon)));
    assert_eq!(
        (router.contact(daemon(7)), router.routes().len()),
        (None, 0)
    );
    assert_eq!(
        (router.lifeline(), router.phase()),
        (Some(daemon(1)), Phase::Running)
    );
}

#[test]
fn a_callback_buffer_gives_contacts_or_nothing() {
    let pair = |vpid, text: String| (Vpid(vpid), text);
    let good = (
        pair(1, uri(daemon(1), 1).to_string()),
        pair(2, uri(daemon(2), 2).to_string()),
    );
    let mut buffer = Buffer::described();
    buffer.pack(&good).unwrap();

    for bad in [
        pair(3, "nonsense".into()),
        pair(3, uri(daemon(4), 4).to_string()),
    ] {
        let (mut router, mut buffer) = (router(0), buffer.clone());
        buffer.pack(&bad).unwrap();
        let mut reader = buffer.reader();
        assert!(router.read_callback(daemon(0).jobid, &mut reader).is_err());
        assert_eq!((router.contact(daemon(1)), reader.position()), (None, 0));
    }

    let mut router = router(0);
    buffer
        .read(|reader| router.read_callback(daemon(0).jobid, reader))
        .unwrap();
    assert_eq!(router.contact(daemon(2)), Some(&uri(daemon(2), 2)));
    assert!(buffer.is_at_end());
}

#[test]
fn another_mpirun_serves_its_family() {
    let (other, their_rank) = (name(0x7777_0000, 0), name(0x7777_0001, 5));
    let mut router = router(0);
    let update = |router: &mut Router, name, port| {
        let mut buffer = Buffer::plain();
        buffer.pack(&uri(name, port).to_string()).unwrap();
        router.read_mpirun_update(&mut buffer.reader())
    };
    update(&mut router, other, 1).unwrap();
    assert_eq!(router.next_hop(their_rank), Some(other));

    router.update_route(other, daemon(4)).unwrap();
    update(&mut router, other, 2).unwrap();
    assert_eq!(router.contact(other), Some(&uri(other, 2)));
    assert_eq!(router.next_hop(their_rank), Some(daemon(2)));
    assert!(matches!(
        update(&mut router, their_rank, 3),
        Err(Error::Unroutable { .. })
    ));
}
