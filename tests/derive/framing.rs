//! Messages, records, framings, newtypes, columns, skipped fields and nested buffers.

#[cfg(feature = "dynamic")]
use opal_dss::dynamic::{Type, Value};
use opal_dss::{Buffer, Byte, Bytes, ErrorKind, Mode, Opal, Pack, Pmix, Reader, Unpack};

use crate::support::*;

#[derive(Clone, Copy, Debug, PartialEq, Pack, Unpack)]
struct Message {
    rank: u8,
    nice: i8,
}

const MESSAGE: Message = Message { rank: 1, nice: 2 };

#[test]
fn a_message_is_one_call_for_each_field() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Unit;

    pinned_alike(&MESSAGE, "1x12 01 1x7 02");
    pinned_alike(&Unit, "");
}

#[test]
fn a_record_frames_its_fields_and_those_of_a_message_in_it() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(id(opal = 150, pmix = 151))]
    struct Record {
        inherited: Message,
        #[dss(framing = bare)]
        bare: Message,
        #[dss(framing = call)]
        call: Message,
    }

    let fields = "t12 01 t7 02  01 02  1x12 01 1x7 02";
    let record = Record {
        inherited: MESSAGE,
        bare: MESSAGE,
        call: MESSAGE,
    };
    pinned(
        &record,
        &format!("1x150 {fields}"),
        &format!("1x151 {fields}"),
    );
}

#[test]
fn a_framing_on_the_type_is_the_default_for_its_fields() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(framing = bare)]
    struct Tuple(u8, #[dss(framing = tagged)] u8, u8);

    pinned_alike(&Tuple(1, 2, 3), "01 t12 02 03");
}

#[test]
fn a_cut_among_fused_fields_names_the_field() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(framing = bare, name = "fused")]
    struct Fixed {
        a: u8,
        b: u32,
        r#type: u16,
    }

    for (wire, path, offset) in [
        ("01 0000", "fused.b", 1),
        ("01 00000002 00", "fused.type", 5),
    ] {
        let error = unpack_error::<Fixed>(wire);
        assert_eq!((&*error.path(), error.offset().unwrap()), (path, offset));
    }
}

#[test]
fn skipped_fields_are_read_as_their_defaults() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Worker(#[dss(skip)] usize, u8, #[dss(skip, default = -1)] i32);

    packs_to(Opal, &Worker(5, 6, 7), "1x12 06");
    pinned_alike(&Worker(0, 6, -1), "1x12 06");
}

#[test]
fn a_newtype_is_its_field_or_an_alias_of_it() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Plain(u8);

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(id = 151)]
    struct Port(Plain);

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(id = 152)]
    struct Flag(bool);

    pinned_alike(&[Plain(1), Plain(2)], "2x12 0102");
    pinned_alike(&[Port(Plain(1)), Port(Plain(2))], "2x151 t12 0102");
    pinned(&[Flag(true), Flag(false)], "2x152 t2 0c 0100", "2x152 0100");
}

#[cfg(feature = "dynamic")]
#[test]
fn display_names_a_number_in_dynamic_values() {
    #[derive(Clone, Copy, Pack, Unpack)]
    #[dss(id = 150, display)]
    struct Colour(u8);

    impl opal_dss::Integer for Colour {
        const BITS: u32 = 8;

        fn to_i128(self) -> i128 {
            self.0.into()
        }

        fn wrapping_from(number: i128) -> Self {
            Self(number as u8)
        }
    }

    impl std::fmt::Display for Colour {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            if self.0 == 1 {
                f.write_str("RED")
            } else {
                self.0.fmt(f)
            }
        }
    }

    let call = Type::of::<Colour>().unpack(&mut Reader::plain(&[0, 0, 0, 2, 1, 9]));
    assert_eq!(
        call.unwrap().to_string(),
        "colour[2]\n  [0]: RED (1)\n  [1]: 9"
    );
}

#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(id = 152, columns)]
struct Point {
    #[dss(bits = Byte)]
    x: u8,
    y: i8,
    #[dss(skip)]
    seen: bool,
}

fn points() -> [Point; 2] {
    [(1, 2), (3, 4)].map(|(x, y)| Point { x, y, seen: false })
}

#[test]
fn a_run_of_columns_is_each_field_for_all_values() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(id = 153)]
    struct Alias(Point);

    pinned_alike(&points(), "2x152 t1 0103 t7 0204");
    pinned_alike(&points()[0], "1x152 t1 01 t7 02");
    pinned_alike(&points().map(Box::new), "2x152 t1 0103 t7 0204");
    pinned_alike(&points().map(Alias), "2x153 t152 t1 0103 t7 0204");
    pinned_alike(&[] as &[Point; 0], "0x152 t1 t7");
    survives(&points().to_vec());
}

#[test]
fn columns_may_vary_in_width_and_nest() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(columns)]
    struct Host(String, Point);

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(id = 154, columns)]
    struct Single(u8);

    let [first, second] = points();
    pinned(
        &vec![Host("a".into(), first), Host(String::new(), second)],
        "1x9 00000002 2x3 00000002 6100 00000001 00 2x152 t1 0103 t7 0204",
        "1x9 04 2x3 04 6100 02 00 2x152 0103 0204",
    );
    pinned_alike(&[Single(1), Single(2)], "2x154 t12 0102");
}

#[cfg(feature = "dynamic")]
#[test]
fn a_cut_column_keeps_the_cells_before_it() {
    let fault = Type::of::<Point>()
        .unpack(&mut Reader::plain(&[0, 0, 0, 2, 1, 3, 2]))
        .unwrap_err();
    assert_eq!(fault.error.path(), "point.y[1]");
    let rows = fault.partial.unwrap();
    let cell = |row: usize, name| {
        rows.elements()[row]
            .field(name)
            .map(|cell| (cell.value.clone(), cell.range()))
    };
    assert_eq!(cell(1, "x"), Some((Value::Int(3), 5..6)));
    assert_eq!(cell(0, "y"), Some((Value::Int(2), 6..7)));
    assert_eq!(cell(1, "y"), None);
}

#[derive(Debug, PartialEq, Pack, Unpack)]
struct InBytes {
    #[dss(nested = Bytes)]
    inner: Message,
    after: u8,
}

#[test]
fn a_nested_field_is_a_buffer_in_the_same_mode() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(dialect = opal)]
    struct InBuffer {
        #[dss(nested = Buffer)]
        inner: Option<Message>,
    }

    let nested = InBytes {
        inner: MESSAGE,
        after: 3,
    };
    survives(&nested);
    survives_in(Opal, &InBuffer { inner: None });
    survives_in(
        Opal,
        &InBuffer {
            inner: Some(MESSAGE),
        },
    );
    for mode in MODES {
        let by_hand = (Bytes::from(packed(Pmix, mode, &MESSAGE)), 3u8);
        assert_eq!(packed(Pmix, mode, &nested), packed(Pmix, mode, &by_hand));
        let by_hand = Some(Buffer::from_bytes(Opal, mode, packed(Opal, mode, &MESSAGE)));
        assert_eq!(
            packed(
                Opal,
                mode,
                &InBuffer {
                    inner: Some(MESSAGE)
                }
            ),
            packed(Opal, mode, &by_hand)
        );
    }
}

#[test]
fn a_nested_value_has_to_fill_its_buffer_and_cannot_leave_it() {
    let long = unpack_error::<InBytes>("1x20 0000000b 1x12 01 1x7 02 ff 1x12 03");
    assert_eq!(
        (long.kind(), long.offset().unwrap()),
        (&ErrorKind::TrailingBytes { remaining: 1 }, 18)
    );
    let short = bytes::<Opal>(Mode::Plain, "1x20 00000009 1x12 01 1x7 02 1x12 03");
    assert_eq!(
        Reader::plain(&short)
            .unpack::<InBytes>()
            .unwrap_err()
            .path(),
        "in_bytes.inner.nice"
    );
}
