//! The DSS's 47 types against Open MPI.

use std::any::Any;

use fastrand::Rng;
use opal_dss::opal::*;
use opal_dss::testing::arbitrary::Arbitrary;
use opal_dss::{AttributeScope, Opal};
use opal_dss_interop::Peer;

use crate::common::model::{assert_same, build};
use crate::common::types::opal_types;
use crate::directions::{
    CALLS, Exchanged, arms, built, built_as_written, c_to_rust, deliver, objects, offer, random,
    random_bytes, rust_to_c, seeded,
};

/// How many nodes the peer has for a job's bookmark to point at.
const POOL_SIZE: i32 = 64;

/// Open MPI writes these arms, and answers `ERROR` when it meets one.
const WRITE_ONLY_ARMS: [ValueData; 5] = [
    ValueData::Persist(1),
    ValueData::Scope(2),
    ValueData::DataRange(3),
    ValueData::InfoDirectives(4),
    ValueData::OpalProcState(5),
];

macro_rules! tests {
    ($($name:ident: $ty:ty,)*) => {
        mod from_c {
            use super::*;
            $(
                #[test]
                fn $name() {
                    c_to_rust::<$ty, _>(Opal, stringify!($name), CALLS);
                }
            )*
        }

        mod to_c {
            use super::*;
            $(tests!(@to_c $name $ty);)*
        }
    };
    // These two have tests of their own below.
    (@to_c node_stat $ty:ty) => {};
    (@to_c hwloc_topo $ty:ty) => {};
    (@to_c byte_object $ty:ty) => { tests!(@to_c byte_object $ty, random_bytes); };
    (@to_c $name:ident $ty:ty) => { tests!(@to_c $name $ty, readable); };
    (@to_c $name:ident $ty:ty, $draw:expr) => {
        #[test]
        fn $name() {
            rust_to_c::<$ty, _>(Opal, stringify!($name), CALLS, $draw);
        }
    };
}
opal_types!(tests);

/// A random value, less what C cannot handle.
fn readable<T: for<'a> Arbitrary<'a> + Any>(rng: &mut Rng) -> T {
    let mut value = random(rng);
    make_readable(&mut value);
    value
}

fn make_readable(any: &mut dyn Any) {
    if let Some(Value { data, .. }) = any.downcast_mut() {
        let arm = std::mem::discriminant(data);
        if WRITE_ONLY_ARMS
            .iter()
            .any(|other| std::mem::discriminant(other) == arm)
        {
            *data = ValueData::Ptr;
        }
    } else if let Some(Attribute {
        data: data @ AttributeData::Ptr,
        ..
    }) = any.downcast_mut()
    {
        *data = true.into();
    } else if let Some(AppContext { attributes, .. }) = any.downcast_mut() {
        keep_pointers_local(attributes);
    } else if let Some(Node { attributes, .. }) = any.downcast_mut() {
        keep_pointers_local(attributes);
    } else if let Some(Proc { attributes, .. }) = any.downcast_mut() {
        keep_pointers_local(attributes);
    } else if let Some(job) = any.downcast_mut::<Job>() {
        make_job_readable(job);
    }
}

fn keep_pointers_local(attributes: &mut Attributes) {
    let confine = |mut attribute: Attribute| {
        if attribute.data == AttributeData::Ptr {
            attribute.scope = AttributeScope::Local;
        }
        attribute
    };
    *attributes = attributes.iter().map(confine).collect();
}

fn make_job_readable(job: &mut Job) {
    // C keeps the info cache under this key, and so has no room for both.
    job.attributes.remove(AttributeKey::JOB_INFO_CACHE);
    let listed = job.lists_procs();
    keep_pointers_local(&mut job.attributes);
    // A pointer under the key that marks a listing job may have hidden such a mark.
    if !listed {
        job.set_num_procs(job.num_procs());
    }
    job.bookmark = job.bookmark.map(|index| index.rem_euclid(POOL_SIZE));
    job.info_cache
        .iter_mut()
        .for_each(|value| make_readable(value));
    job.apps.iter_mut().for_each(|app| make_readable(app));
    job.procs_mut()
        .iter_mut()
        .for_each(|proc| make_readable(proc));
}

#[test]
fn every_arm_goes_each_way_that_c_allows() {
    let calls = 4 * CALLS;
    assert_eq!(arms(&c_to_rust::<Value, _>(Opal, "value", calls)).len(), 28);
    assert_eq!(
        arms(&c_to_rust::<Attribute, _>(Opal, "attribute", calls)).len(),
        23
    );
    let values = rust_to_c::<Value, _>(Opal, "value", calls, readable);
    assert_eq!(arms(&values).len(), 28 - WRITE_ONLY_ARMS.len());
    let attributes = rust_to_c::<Attribute, _>(Opal, "attribute", calls, readable);
    assert_eq!(arms(&attributes).len(), 23 - 1);
}

#[test]
fn c_cannot_read_the_arms_that_are_kept_from_it() {
    let error = i64::from(Status::ERROR.0);
    for mut peer in Peer::in_both_modes(Opal) {
        for data in WRITE_ONLY_ARMS {
            let (answer, _) = offer(&mut peer, "value", &[Value::new("key", data)]);
            assert_eq!(answer.status(), error);
        }
        let pointer = Attribute::new(
            AttributeKey::PROC_HWLOC_LOCALE,
            AttributeData::Ptr,
            AttributeScope::Global,
        );
        let (answer, _) = offer(&mut peer, "attribute", &[pointer]);
        assert_eq!(answer.status(), error);
    }
}

#[test]
fn c_consumes_node_statistics_but_returns_null() {
    let mut rng = seeded();
    for mut peer in Peer::in_both_modes(Opal) {
        for _ in 0..CALLS {
            let answer = deliver(&mut peer, "node_stat", &[random::<NodeStats>(&mut rng)]);
            assert_eq!(answer.list("values"), [serde_json::Value::Null]);
        }
    }
}

#[test]
fn c_reads_a_topology_with_any_support_flags() {
    let mut rng = seeded();
    for mut peer in Peer::in_both_modes(Opal) {
        // Random XML would be no topology, so that comes from hwloc.
        let mut sent: Vec<Topology> =
            built(&peer.ask(&format!("pack hwloc_topo 6 {}", rng.u64(..))));
        for topology in &mut sent {
            rng.fill(&mut topology.discovery);
            rng.fill(&mut topology.cpubind);
            rng.fill(&mut topology.membind);
        }
        let found: Vec<Topology> = built(&deliver(&mut peer, "hwloc_topo", &sent));
        assert_eq!(found.len(), sent.len());
        for (found, sent) in found.into_iter().zip(sent) {
            assert_eq!(objects(&found.xml), objects(&sent.xml));
            assert_eq!(
                Topology {
                    xml: sent.xml.clone(),
                    ..found
                },
                sent
            );
        }
    }
}

/// Gives a Rust record the local attributes that C's had, and checks that neither side sends them.
fn local_attributes_stay_home<T: Exchanged<Opal>>(
    name: &str,
    attributes: fn(&mut T) -> &mut Attributes,
) {
    let (mut rng, mut withheld) = (seeded(), 0);
    for mut peer in Peer::in_both_modes(Opal) {
        for _ in 0..CALLS {
            let answer = peer.ask(&format!("pack {name} 1 {}", rng.u64(..)));
            let global_only: T = built_as_written(&answer).remove(0);
            let mut all: Vec<_> = attributes(&mut global_only.clone()).iter().collect();
            for local in answer.list("withheld") {
                let local = Attribute {
                    scope: AttributeScope::Local,
                    ..build(local)
                };
                all.insert(rng.usize(..=all.len()), local);
                withheld += 1;
            }
            let mut record = global_only.clone();
            *attributes(&mut record) = all.into_iter().collect();

            let mut written = peer.written(&answer);
            assert_eq!(peer.expected_bytes(&[record]), written);
            assert_same(
                &written.unpack().unwrap(),
                &global_only.as_transmitted(peer.mode()),
            );
        }
    }
    assert!(withheld > 0, "no {name} had a local attribute");
}

#[test]
fn both_sides_leave_out_local_attributes() {
    local_attributes_stay_home::<Job>("job", |job| &mut job.attributes);
    local_attributes_stay_home::<AppContext>("app_context", |app| &mut app.attributes);
    local_attributes_stay_home::<Node>("node", |node| &mut node.attributes);
    local_attributes_stay_home::<Proc>("proc", |proc| &mut proc.attributes);
}
