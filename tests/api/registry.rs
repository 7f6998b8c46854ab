//! Registering, looking up and listing types.

use opal_dss::dynamic::{RegisterError, Registry};
use opal_dss::{Buffer, ErrorKind, Opal, Pack, Reader, TypeId, Unpack};

#[derive(Pack, Unpack)]
#[dss(id = 150, name = "checkpoint")]
struct Saved {
    step: u8,
    #[dss(count = u16)]
    files: Vec<String>,
}

#[derive(Pack, Unpack)]
struct HeartBeat {
    rank: u8,
}

#[test]
fn the_built_in_types_are_listed_by_id() {
    let (opal, pmix) = (Registry::opal(), Registry::pmix());
    let ids: Vec<_> = opal.iter().map(|ty| ty.id().unwrap()).collect();
    assert!(ids.len() == 47 && ids.is_sorted_by(|a, b| a < b));
    assert_eq!(
        (
            pmix.iter().filter_map(|ty| ty.id()).count(),
            pmix.iter().len()
        ),
        (71, 76)
    );
    assert!(
        opal.iter()
            .all(|ty| opal.by_name(ty.name()).unwrap().id() == ty.id())
    );
    assert!(
        pmix.iter()
            .all(|ty| pmix.by_name(ty.name()).unwrap().id() == ty.id())
    );
    assert_eq!(opal.by_id(TypeId(110)).unwrap().name(), "job");
    assert_eq!(pmix.by_name("info").unwrap().id(), Some(TypeId(24)));
}

#[test]
fn a_users_type_is_found_by_id_and_by_name() {
    let mut registry = Registry::<Opal>::empty();
    registry
        .register::<HeartBeat>()
        .and_then(|()| registry.register::<Saved>())
        .unwrap();
    assert_eq!(
        registry.iter().map(|ty| ty.name()).collect::<Vec<_>>(),
        ["checkpoint", "heart_beat"]
    );
    assert_eq!(registry.by_id(TypeId(150)).unwrap().name(), "checkpoint");
    assert!(registry.by_id(TypeId(151)).is_none() && registry.by_name("saved").is_none());
    assert_eq!(
        registry.by_name("checkpoint").unwrap().schema().to_string(),
        "checkpoint (type 150): these fields, in order\n  step   uint8\n  files  uint16 count, then a run of string"
    );
}

#[test]
fn a_clash_is_an_error_that_changes_nothing() {
    #[derive(Pack, Unpack)]
    #[dss(id = 150)]
    struct SameId;

    #[derive(Pack, Unpack)]
    #[dss(id = 151)]
    struct Checkpoint;

    let mut registry = Registry::<Opal>::empty();
    registry.register::<Saved>().unwrap();
    assert_eq!(
        registry.register::<SameId>(),
        Err(RegisterError::IdTaken {
            id: TypeId(150),
            holder: "checkpoint"
        })
    );
    assert_eq!(
        registry.register::<Checkpoint>(),
        Err(RegisterError::NameTaken("checkpoint"))
    );
    assert_eq!(
        registry.register::<Vec<u8>>(),
        Err(RegisterError::Anonymous)
    );
    assert_eq!(registry.iter().len(), 1);
}

#[test]
fn the_next_type_needs_a_described_buffer_and_a_registered_id() {
    let (mut registry, mut buffer) = (Registry::empty(), Buffer::described());
    assert!(registry.next_type(&buffer.reader()).unwrap_err().is_end());
    buffer
        .pack(&Saved {
            step: 1,
            files: vec![],
        })
        .unwrap();
    let error = registry.next_type(&buffer.reader()).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::UnknownType(name) if name.id == TypeId(150)));

    registry.register::<Saved>().unwrap();
    assert_eq!(
        registry.next_type(&buffer.reader()).unwrap().name(),
        "checkpoint"
    );
    assert!(
        registry
            .next_type(&Reader::plain(&[0, 0, 0, 1, 1]))
            .unwrap_err()
            .to_string()
            .contains("plain buffer")
    );
}
