//! The faults that users of Open MPI and PMIx meet, and what each comes to here.

use opal_dss::dynamic::{Registry, Type};
use opal_dss::opal::{self, Attribute, AttributeData, AttributeKey, Job, Signature, ValueData};
use opal_dss::{
    AttributeScope, Buffer, Coding, Envar, ErrorKind, Hint, Int, Mode, Opal, Pid, Pmix, Reader,
    Size, Text, TextList, TextRef, TypeId, Uint, UnpackOwned, pmix,
};

use crate::api::support::*;

fn plain<T: UnpackOwned>(wire: &str) -> Result<T, ErrorKind> {
    Reader::plain(&hex(wire))
        .unpack()
        .map_err(|error| error.kind().clone())
}

#[test]
fn the_wrong_mode_is_diagnosed() {
    let (described, plain) = (hex("09 00000001 09 0000002a"), hex("00000001 0000002a"));
    for (mut reader, hint, words) in [
        (
            Reader::plain(&described),
            Hint::LooksDescribed,
            "looks described",
        ),
        (Reader::described(&plain), Hint::LooksPlain, "looks plain"),
    ] {
        let dynamic = Type::of::<i32>().unpack(&mut reader).unwrap_err().error;
        for error in [
            reader.unpack_slice::<i32>().unwrap_err(),
            unpack_error::<i32, _>(reader),
            dynamic,
        ] {
            assert!(
                error.hint() == Some(hint) && error.to_string().contains(words),
                "{error}"
            );
        }
    }
    for (written, read, hint) in [
        (Mode::Described, Mode::Plain, Hint::LooksDescribed),
        (Mode::Plain, Mode::Described, Hint::LooksPlain),
    ] {
        let wire = packed(Pmix, written, &42i32);
        assert_eq!(
            unpack_error::<i32, _>(Reader::new(Pmix, read, &wire)).hint(),
            Some(hint)
        );
        assert_eq!(Pmix::detect_mode(&wire), Some(written));
    }
}

#[test]
fn no_bytes_is_a_clean_end_and_any_cut_is_not() {
    for mode in MODES {
        assert!(unpack_error::<pmix::Info, _>(Reader::new(Pmix, mode, &[])).is_end());
        assert!(
            Reader::new(Opal, mode, &[])
                .unpack_slice::<u8>()
                .unwrap_err()
                .is_end()
        );
        let wire = packed(Opal, mode, &(1u8, job()));
        for len in 0..wire.len() {
            let error = unpack_error::<(u8, Job), _>(Reader::new(Opal, mode, &wire[..len]));
            let is_cut = matches!(error.kind(), ErrorKind::Truncated { needed, remaining } if needed > remaining);
            assert_eq!((error.is_end(), is_cut), (len == 0, len > 0), "{error}");
            assert!(error.offset().unwrap() <= len);
        }
    }
}

#[test]
fn a_wrong_type_names_both() {
    let (wide, flag) = (
        packed(Opal, Mode::Described, &7u64),
        packed(Opal, Mode::Described, &true),
    );
    let error = unpack_error::<bool, _>(Reader::described(&wide));
    assert_eq!(
        error.to_string(),
        "bool: expected bool (type 2), found uint64 (type 15), at byte 5"
    );
    let error = unpack_error::<i8, _>(Reader::described(&flag));
    assert_eq!(
        error.to_string(),
        "int8: expected int8 (type 7), found bool (type 2), at byte 5"
    );
    let error = unpack_error::<i8, _>(Reader::new(Pmix, Mode::Described, &[9, 2, 1, 1]));
    assert_eq!(
        error.to_string(),
        "int8: expected int8 (type 7), found bool (type 1), at byte 2"
    );
}

#[test]
fn a_system_width_integer_of_another_width_is_read_by_value() {
    assert_eq!(plain("00000001 0e fffffffe"), Ok(Size(0xffff_fffe)));
    assert_eq!(plain("00000001 08 fffe"), Ok(Int(-2)));
    assert_eq!(plain("00000001 0a fffffffffffffffe"), Ok(Int(-2)));
    assert_eq!(plain("00000001 0d fffe"), Ok(Pid(0xfffe)));
    assert_eq!(plain("00000001 0e 00000100"), Ok(true));
    assert_eq!(plain("00000002 07 ff01"), Ok([Int(-1), Int(1)]));

    let out_of_range = |value, target| ErrorKind::OutOfRange { value, target };
    assert_eq!(
        plain::<Int>("00000001 0a 0000000080000000"),
        Err(out_of_range(1 << 31, "i32"))
    );
    assert_eq!(
        plain::<Uint>("00000001 0f 0000000100000000"),
        Err(out_of_range(1 << 32, "u32"))
    );
    assert_eq!(
        plain::<Size>("00000001 09 ffffffff"),
        Err(out_of_range(-1, "u64"))
    );
    assert!(
        matches!(plain::<Size>("00000001 03 00"), Err(ErrorKind::BadWidth(name)) if name.name == Some("string"))
    );
}

#[test]
fn a_bad_string_is_an_error_in_every_type_that_holds_one() {
    for (string, kind) in [
        ("ffffffff 6100", ErrorKind::BadLength(-1)),
        (
            "7fffffff 6100",
            ErrorKind::Truncated {
                needed: 0x7fff_ffff,
                remaining: 2,
            },
        ),
        ("00000002 6162", ErrorKind::MissingNul),
        ("00000003 610000", ErrorKind::InnerNul),
    ] {
        let one = format!("00000001 {string}");
        let found = [
            plain::<String>(&one).unwrap_err(),
            plain::<Text>(&one).unwrap_err(),
            plain::<f64>(&one).unwrap_err(),
            plain::<Envar>(&one).unwrap_err(),
            plain::<TextList>(&format!("00000001 00000001 {one}")).unwrap_err(),
            plain::<Attribute>(&format!("00000001 0001 03 {string}")).unwrap_err(),
            unpack_error::<TextRef, _>(Reader::plain(&hex(&one)))
                .kind()
                .clone(),
        ];
        assert!(
            found.iter().all(|found| *found == kind),
            "{string}: {found:?}"
        );
    }
}

#[test]
fn a_zlib_stream_is_recognised() {
    let zlib = hex("789c cb48cdc9c90700 062c0215");
    for mode in MODES {
        let (opal, pmix) = (
            Reader::new(Opal, mode, &zlib),
            Reader::new(Pmix, mode, &zlib),
        );
        let many = opal.clone().unpack_slice::<Job>().unwrap_err();
        for error in [
            many,
            unpack_error::<Job, _>(opal),
            unpack_error::<pmix::Info, _>(pmix),
        ] {
            assert!(
                error.hint() == Some(Hint::LooksCompressed) && error.offset().unwrap() <= 4,
                "{error}"
            );
        }
    }
}

#[test]
fn a_decimal_comma_is_read_and_other_stray_text_is_not() {
    let read = |text: &str| Reader::plain(&packed(Opal, Mode::Plain, text)).unpack::<f32>();
    assert_eq!(read("1,500000"), Ok(1.5));
    assert_eq!(
        Reader::new(Pmix, Mode::Plain, &packed(Pmix, Mode::Plain, "-1,500000")).unpack(),
        Ok(-1.5f64)
    );
    for text in [
        "",
        "-",
        "1.500000x",
        "1,5,0",
        "1.000,5",
        " 1.5",
        "one",
        "1;500000",
    ] {
        assert_eq!(
            read(text).unwrap_err().kind(),
            &ErrorKind::BadFloat(text.into())
        );
    }
    assert_eq!(
        packed(Opal, Mode::Plain, &1.5f32),
        packed(Opal, Mode::Plain, "1.500000")
    );
}

#[test]
fn two_counts_that_disagree_are_an_unpack_error() {
    let signature = "00000001  00000001 0f 0000000000000002  00000001 00000007 00000000";
    assert_eq!(
        plain::<Signature>(signature),
        Err(ErrorKind::CountMismatch {
            expected: 2,
            found: 1
        })
    );

    let mut wire = packed(Opal, Mode::Described, &job());
    let num_procs = find(&wire, &hex("1f 0e 00000003"));
    for claimed in [2, 4] {
        wire[num_procs + 5] = claimed;
        assert!(matches!(
            unpack_error::<Job, _>(Reader::described(&wire)).kind(),
            ErrorKind::TypeMismatch { .. }
        ));
    }
}

#[test]
fn what_c_would_misread_is_a_pack_error() {
    for error in [
        pack_error(Opal, "a\0b"),
        pack_error(Pmix, &Text::from("\0")),
        pack_error(Opal, std::path::Path::new("a\0")),
        pack_error(Pmix, &pmix::App::new(["a", "b\0"], 1)),
        pack_error(Opal, &opal::Value::new("key", "a\0b")),
    ] {
        assert_eq!(error.kind(), &ErrorKind::InnerNul);
    }

    let too_long = &ErrorKind::BadLength(1 << 31);
    assert_eq!(pack_error(Opal, &[(); 1 << 31][..]).kind(), too_long);
    assert_eq!(
        Buffer::plain()
            .pack_iter(std::iter::repeat_n(0u8, 1 << 31))
            .unwrap_err()
            .kind(),
        too_long
    );
}

#[test]
#[cfg(target_pointer_width = "64")] // With 32 bits, no allocation can be this large.
fn a_blob_of_2_gib_is_a_pack_error() {
    let too_long = &ErrorKind::BadLength(1 << 31);
    // These pages are never touched, and so take no memory.
    let huge = opal_dss::Bytes::from(vec![0; 1 << 31]);
    assert_eq!(pack_error(Opal, &huge).kind(), too_long);
    assert_eq!(pack_error(Pmix, &huge).kind(), too_long);
    assert_eq!(pack_error(Opal, &huge[..]).kind(), too_long);
}

#[test]
fn arms_that_c_cannot_unpack_go_both_ways() {
    use ValueData::*;
    for (data, arm) in [
        (Persist(1), "21 01"),
        (Scope(2), "22 02"),
        (DataRange(3), "23 03"),
        (InfoDirectives(4), "24 00000004"),
        (OpalProcState(5), "25 05"),
    ] {
        let (value, wire) = (
            opal::Value::new("k", data),
            format!("00000001 00000002 6b00 {arm}"),
        );
        assert_eq!(
            (packed(Opal, Mode::Plain, &value), plain(&wire)),
            (hex(&wire), Ok(value))
        );
    }
    let (pointer, wire) = (
        Attribute::new(AttributeKey(1), AttributeData::Ptr, AttributeScope::Global),
        "00000001 0001 1c",
    );
    assert_eq!(
        (packed(Opal, Mode::Plain, &pointer), plain(wire)),
        (hex(wire), Ok(pointer))
    );
    assert_eq!(
        plain::<Attribute>("00000001 0001 63"),
        Err(ErrorKind::UnknownVariant {
            of: "attribute_data",
            found: 99
        })
    );
}

fn pmix_error<T: UnpackOwned<Pmix>>(wire: &[u8]) -> String {
    unpack_error::<T, _>(Reader::new(Pmix, Mode::Plain, wire)).to_string()
}

#[test]
fn a_varint_too_wide_for_its_type_is_located() {
    assert_eq!(
        pmix_error::<u16>(&hex("02 808004")),
        "uint16: 65536 does not fit in u16, at byte 1"
    );
    assert_eq!(
        pmix_error::<pmix::Proc>(&hex("02 04 6100 8080808010")),
        "proc.rank: 4294967296 does not fit in u32, at byte 4"
    );
}

#[test]
fn an_unknown_pmix_id_is_located() {
    assert_eq!(
        pmix_error::<pmix::Info>(&hex("02 04 6b00 00 63")),
        "info.value: value has no variant 99, at byte 5"
    );
    assert_eq!(
        pmix_error::<pmix::Value>(&hex("02 27 63 00")),
        "value.data_array: data_array has no variant 99, at byte 2"
    );
    let error = Registry::pmix()
        .next_type(&Reader::new(Pmix, Mode::Described, &hex("09 02 63")))
        .unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::UnknownType(name) if name.id == TypeId(99)));
}

#[test]
fn namespaces_and_keys_are_as_long_as_c_allows() {
    let text = |len| "a".repeat(len);
    let then = |text: String, rest: &[u8]| [&packed(Pmix, Mode::Plain, &text), rest].concat();
    assert_eq!(
        packed(Pmix, Mode::Plain, &pmix::Proc::new(text(255), 0)),
        then(text(255), &[0])
    );
    assert_eq!(
        packed(
            Pmix,
            Mode::Plain,
            &pmix::Info::new(text(511), pmix::Value::Undef)
        ),
        then(text(511), &[0, 0])
    );

    let message = "proc.nspace: expected at most 255 bytes of text, found 256, at byte 1";
    assert_eq!(pmix_error::<pmix::Proc>(&then(text(256), &[0])), message);
    assert_eq!(
        unpack_error::<pmix::ProcView, _>(Reader::new(Pmix, Mode::Plain, &then(text(256), &[0])))
            .to_string(),
        message
    );
    assert_eq!(
        pmix_error::<pmix::Info>(&then(text(512), &[0, 0])),
        "info.key: expected at most 511 bytes of text, found 512, at byte 1"
    );
    assert_eq!(
        pack_error(Pmix, &pmix::Proc::new(text(256), 0)).path(),
        "proc.nspace"
    );
    assert_eq!(
        pack_error(Pmix, &pmix::Info::new(text(512), true)).path(),
        "info.key"
    );
}
