//! What a buffer refuses, because its reader would take it for something else.

use opal_dss::dynamic::{self, Type};
use opal_dss::pmix::{DataArray, Nspace, Proc, SupportFlags, Topology, UntypedArray, Value};
use opal_dss::{Buffer, ErrorKind, Mode, Pack, Pmix, PmixV3, Reader, Result, Size, Tail, Unpack};

#[track_caller]
fn kind_of<T: std::fmt::Debug>(result: Result<T>) -> ErrorKind {
    result.unwrap_err().kind().clone()
}

#[track_caller]
fn names_the_setting<T: std::fmt::Debug>(result: Result<T>, name: &str) {
    let kind = kind_of(result);
    assert!(
        matches!(kind, ErrorKind::NeedsSetting { setting, .. } if setting == name),
        "{kind}"
    );
}

#[test]
fn nothing_is_packed_after_a_value_that_has_to_come_last() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Exit(u8, #[dss(trailing)] Option<u8>);

    let mut other = Buffer::plain();
    other.pack(&7u8).unwrap();
    let mut buffer = Buffer::plain();
    buffer.pack(&Exit(1, Some(9))).unwrap();
    buffer.pack(&Exit(0, None)).unwrap();
    buffer.pack(&()).unwrap();
    let bytes = buffer.as_bytes().to_vec();
    let seven = dynamic::Value::List(vec![dynamic::Value::Int(7).into()]);
    for refused in [
        buffer.pack(&7u8),
        buffer.pack_slice::<u8>(&[]),
        buffer.pack_iter(0..3u8),
        buffer.copy_payload(&other),
        Type::of::<u8>().pack(&mut buffer, &seven),
    ] {
        assert_eq!(kind_of(refused), ErrorKind::NotLast);
    }
    assert_eq!(buffer.as_bytes(), bytes);

    other.copy_payload(&buffer).unwrap();
    assert_eq!(kind_of(other.pack(&7u8)), ErrorKind::NotLast);
}

#[test]
fn a_buffer_that_is_emptied_takes_values_again() {
    let emptiers: [fn(&mut Buffer); 4] = [
        Buffer::clear,
        |buffer| drop(buffer.unload()),
        |buffer| buffer.load(Vec::new()),
        |buffer| assert!(buffer.read_from(&[0; 4][..], 0).unwrap()),
    ];
    for empty in emptiers {
        let mut buffer = Buffer::plain();
        buffer.pack(&Tail("ab".into())).unwrap();
        empty(&mut buffer);
        buffer.pack(&7u8).unwrap();
        assert_eq!(buffer.unpack_last(), Ok(7u8));
    }
}

#[test]
fn a_nested_buffer_has_the_mode_and_the_coding_of_the_outer() {
    let (mut described, mut v3) = (Buffer::described(), Buffer::new(PmixV3, Mode::Plain));
    assert!(opal_dss::to_vec(&described).is_ok() && Pmix::PLAIN.to_vec(&v3).is_ok());
    described.pack(&42).unwrap();
    v3.pack(&42).unwrap();
    assert_eq!(
        kind_of(opal_dss::to_vec(&described)),
        ErrorKind::ModeMismatch
    );
    assert_eq!(kind_of(Pmix::PLAIN.to_vec(&v3)), ErrorKind::ModeMismatch);
}

#[test]
fn the_v3_coding_refuses_the_types_that_came_later() {
    let (nspace, mut buffer) = (Nspace::from("job"), Buffer::new(PmixV3, Mode::Plain));
    let value = Value::from(nspace.clone());
    let wire = Pmix::PLAIN.to_vec(&value).unwrap();
    let node = Type::of::<Value>().unpack(&mut Reader::new(Pmix, Mode::Plain, &wire));
    for refused in [
        buffer.pack(&nspace),
        buffer.pack_slice::<Nspace>(&[]),
        buffer.pack(&value),
        buffer.pack(&DataArray::Nspace(Vec::new())),
        Type::of::<Value>().pack(&mut buffer, &node.unwrap().value),
    ] {
        let message = kind_of(refused).to_string();
        assert_eq!(
            message,
            "the pmix-v3 coding does not have proc_nspace (type 60)"
        );
    }
    buffer.pack(&Value::from(Proc::new("job", 1))).unwrap();
}

fn topology(release: Option<&str>, len: usize) -> Topology {
    let info = release.map(|it| format!(r#"<info name="hwlocVersion" value="{it}"/>"#));
    Topology {
        xml: format!("<topology>{}</topology>", info.unwrap_or_default()).into(),
        support: SupportFlags((0..len).map(|at| u8::from(at % 3 == 0)).collect()),
    }
}

#[test]
fn a_tail_has_the_length_of_the_release_that_the_xml_names() {
    for (release, len) in [
        ("1.11.13", 28),
        ("2.0.4", 29),
        ("2.3.0", 31),
        ("2.9.0", 32),
        ("2.11.2rc1", 33),
    ] {
        let sent = (Value::from(topology(Some(release), len)), 7u32);
        let bytes = Pmix::PLAIN.to_vec(&sent).unwrap();
        assert_eq!(Pmix::PLAIN.from_slice(&bytes), Ok(sent));
        let node = Type::of::<(Value, u32)>().unpack(&mut Reader::new(Pmix, Mode::Plain, &bytes));
        assert_eq!(node.unwrap().range(), 0..bytes.len());
    }
}

#[test]
fn any_other_tail_needs_the_setting_at_both_ends() {
    for (release, len) in [
        (None, 33),
        (None, 28),
        (Some("2.9.0"), 33),
        (Some("2.11.2"), 32),
        (Some("3.0.0"), 33),
    ] {
        let sent = (topology(release, len), 7u32);
        names_the_setting(Pmix::PLAIN.to_vec(&sent), "with_topology_tail");
        let format = Pmix::PLAIN.with_topology_tail(len as u8);
        let bytes = format.to_vec(&sent).unwrap();
        names_the_setting(
            Pmix::PLAIN.from_slice::<(Topology, u32)>(&bytes),
            "with_topology_tail",
        );
        names_the_setting(format.to_vec(&topology(release, 30)), "with_topology_tail");
        assert_eq!(format.from_slice(&bytes), Ok(sent));
    }
}

#[test]
fn the_next_count_is_not_taken_for_the_size_of_an_untyped_array() {
    let sent = (DataArray::Undef(Size(0)), [2u32, 8, 9]);
    let tag_only = Pmix::PLAIN.with_untyped_array(UntypedArray::TagOnly);
    let bytes = tag_only.to_vec(&sent).unwrap();
    names_the_setting(
        Pmix::PLAIN.from_slice::<DataArray>(&bytes),
        "with_untyped_array",
    );
    assert_eq!(
        Pmix::PLAIN.from_slice(&Pmix::PLAIN.to_vec(&sent).unwrap()),
        Ok(sent)
    );

    let (sized, sent) = (
        Pmix::PLAIN.with_untyped_array(UntypedArray::Sized),
        DataArray::Undef(Size(6)),
    );
    names_the_setting(Pmix::PLAIN.to_vec(&sent), "with_untyped_array");
    assert_eq!(sized.from_slice(&sized.to_vec(&sent).unwrap()), Ok(sent));
}

#[test]
fn a_byte_that_could_lengthen_a_tail_is_refused_when_it_is_packed() {
    let (short, longest) = (topology(Some("2.9.0"), 32), topology(Some("2.11.2"), 33));
    let then = |topology: &Topology, next| vec![Value::from(topology.clone()), next];

    for next in [Value::Undef, Value::Bool(true)] {
        let error = Pmix::PLAIN.to_vec(&then(&short, next.clone())).unwrap_err();
        assert_eq!(error.path(), "[0].topo.support");
        names_the_setting(Err::<(), _>(error), "with_topology_tail");
        let twice = [then(&short, next.clone()), then(&short, 7u8.into())].concat();
        names_the_setting(Pmix::PLAIN.to_vec(&twice), "with_topology_tail");

        let told = Pmix::PLAIN.with_topology_tail(32);
        for (format, sent) in [
            (told, then(&short, next.clone())),
            (Pmix::PLAIN, then(&longest, next)),
        ] {
            assert_eq!(format.from_slice(&format.to_vec(&sent).unwrap()), Ok(sent));
        }
    }

    let (mut buffer, mut empty_call) = (Buffer::new(Pmix, Mode::Plain), Buffer::default());
    empty_call.pack_slice::<u8>(&[]).unwrap();
    buffer.pack(&short).unwrap();
    buffer.pack(&()).unwrap();
    names_the_setting(buffer.pack_slice::<u8>(&[]), "with_topology_tail");
    names_the_setting(buffer.copy_payload(&empty_call), "with_topology_tail");
    buffer.pack(&7u8).unwrap();
    buffer.copy_payload(&empty_call).unwrap();
    assert_eq!(buffer.unpack(), Ok((short, 7u8)));
    assert_eq!(buffer.unpack_slice::<u8>(), Ok(Vec::new()));
}
