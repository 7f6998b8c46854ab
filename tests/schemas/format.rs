//! What a file holds.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use opal_dss::dynamic::{Registry, Type};
use opal_dss::opal::{Job, JobId, ProcState};
use opal_dss::schema_file::SchemaFile;
use opal_dss::testing::arbitrary::Unstructured;
use opal_dss::{
    Buffer, Bytes, Dialect, Opal, Pack, Pmix, Size, Tail, Text, UnknownFields, UnknownVariant,
    Unpack, testing,
};

use crate::schemas::{file_of, loaded_agrees};

const NO_LIMIT: i32 = -1;

#[derive(Debug, Pack, Unpack)]
#[dss(extensible, discard_unknown, discriminant = u8)]
pub(crate) enum Everything {
    Plan(Box<Plan>),
    #[dss(id = 7)]
    Trees(Vec<Tree>, #[dss(nested = Bytes)] Sample),
    Stop,
    #[dss(unknown)]
    Later(UnknownVariant),
}

#[derive(Debug, Pack, Unpack)]
#[dss(extensible, check = |_| Ok(()))]
pub(crate) struct Plan {
    #[dss(mask = 0x0f)]
    flags: u8,
    #[dss(none = NO_LIMIT)]
    limit: Option<i32>,
    #[dss(when = *flags & 2 != 0 && limit.is_some())]
    reason: Option<String>,
    #[dss(as = u8)]
    rows: usize,
    #[dss(count_from = rows * 2, exact)]
    cells: Vec<f32>,
    #[dss(count_before = cells, count = Size, each)]
    points: Vec<Point>,
    hosts: BTreeMap<String, (Port, [u8; 2])>,
    #[dss(count = call)]
    ranks: HashSet<u32>,
    #[dss(max_len = 8)]
    tag: Text,
    #[dss(nullable, framing = bare)]
    cwd: Option<String>,
    #[dss(string, check = |_| Ok(()))]
    address: std::net::IpAddr,
    wait: Duration,
    #[dss(default = 50)]
    priority: u8,
    #[dss(default = Some(vec![Some(1.5)]), flag = bool)]
    weights: Option<Vec<Option<f64>>>,
    #[dss(unknown)]
    rest: UnknownFields,
}

#[derive(Debug, Pack, Unpack)]
#[dss(id(opal = 150, pmix = 500), columns)]
struct Point {
    #[dss(bits = u8)]
    x: i8,
    y: u16,
}

#[derive(Debug, Pack, Unpack)]
#[dss(id = 151)]
struct Port(u16);

#[derive(Debug, Pack, Unpack)]
pub(crate) struct Tree(Vec<Tree>);

#[derive(Debug, Pack, Unpack)]
#[dss(discriminant = String)]
pub(crate) enum Sample {
    #[dss(id = "cpu")]
    Load(#[dss(count = rest)] Vec<f64>),
    Idle(#[dss(trailing)] Option<bool>),
    #[dss(unknown)]
    Other(String, Tail),
}

/// Files are stored, so this one is never written again. A later format gets a file of its own.
const GOLDEN: &str = include_str!("../data/golden/schema-1.json");

#[test]
fn the_file_of_every_rule_is_as_it_was_stored() {
    assert_eq!(Type::<Opal>::of::<Everything>().to_json(), GOLDEN);
    testing::assert_compatible::<Everything, _>(Opal, GOLDEN);
    assert_eq!(Type::<Opal>::from_json(GOLDEN).unwrap().to_json(), GOLDEN);
}

#[test]
fn a_loaded_schema_reads_and_writes_as_the_derived_one() {
    let (mut random, mut drawn) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..200 {
        let bytes = Vec::from_iter(std::iter::repeat_with(|| random.u8(..)).take(2000));
        // A `Tail` is in no mode, and unknown fields are not drawn.
        if let Ok(value) = testing::draw::<Everything, _>(Opal, &mut Unstructured::new(&bytes)) {
            loaded_agrees(Opal, &value);
            loaded_agrees(Pmix, &value);
            drawn += 1;
        }
    }
    assert!(drawn > 150, "{drawn}");
}

#[test]
fn a_file_is_read_however_it_was_saved() {
    let plain = SchemaFile::from_json(GOLDEN).unwrap();
    let pretty =
        serde_json::to_string_pretty(&GOLDEN.parse::<serde_json::Value>().unwrap()).unwrap();
    for saved in [
        format!("\u{feff}{GOLDEN}"),
        GOLDEN.replace('\n', "\r\n"),
        pretty,
    ] {
        assert_eq!(SchemaFile::from_json(&saved).unwrap(), plain);
    }
}

#[test]
fn loading_a_file_again_takes_no_more_memory() {
    let [first, second] = [(); 2].map(|()| Type::<Opal>::from_json(GOLDEN).unwrap().schema());
    assert!(std::ptr::eq(first, second));
}

#[test]
fn a_file_is_of_one_dialect() {
    let error = Type::<Pmix>::from_json(GOLDEN).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the schema is of the opal dialect, not pmix"
    );
}

#[test]
fn every_built_in_type_has_a_file_that_loads_and_matches_itself() {
    fn check<D: Dialect>(registry: Registry<D>) {
        for ty in registry.iter() {
            let file = SchemaFile::from_json(&ty.to_json())
                .unwrap_or_else(|error| panic!("{}: {error}", ty.name()));
            assert_eq!(file.compare(&ty.into()).breaks, [], "{}", ty.name());
            assert_eq!(file.root::<D>().unwrap().id(), ty.id());
        }
    }
    check(Registry::opal());
    check(Registry::pmix());
}

#[test]
fn a_built_in_type_keeps_its_rust_rules_and_labels() {
    #[derive(Pack, Unpack)]
    struct Launch(Job, ProcState);

    let launch = Launch(Job::new(JobId::new(1, 2)), ProcState::RUNNING);
    loaded_agrees(Opal, &launch);
    let mut buffer = Buffer::plain();
    buffer.pack(&launch).unwrap();
    let node = file_of::<Launch, _>(Opal)
        .root::<Opal>()
        .unwrap()
        .unpack(&mut buffer.reader())
        .unwrap();
    assert_eq!(node.field("1").unwrap().label().as_deref(), Some("RUNNING"));
}

#[test]
fn types_of_one_name_are_told_apart_and_equal_ones_are_not() {
    #[derive(Pack, Unpack)]
    struct Time<T>(T, u8);

    type Root = (Time<Time<u8>>, Time<Time<u16>>, Time<u8>, Time<Time<u8>>);
    let json = Type::<Opal>::of::<Root>().to_json();
    assert_eq!(json.matches(r#""is":"#).count(), 4, "{json}");
    loaded_agrees::<Root, _>(
        Opal,
        &(
            Time(Time(1, 2), 3),
            Time(Time(400, 5), 6),
            Time(7, 8),
            Time(Time(9, 10), 11),
        ),
    );
}
