//! What can be said of generated C without a compiler. `.ci/c` compiles and runs it.

use opal_dss::{Opal, Pack, Pmix, Tail, Unpack};

use crate::schemas::file_of;

#[test]
fn what_c_cannot_express_is_refused_by_field() {
    #[derive(Pack, Unpack)]
    #[dss(id = 150)]
    struct Record(u8);

    #[derive(Pack, Unpack)]
    struct Plan {
        early: Tail,
        n: u8,
        #[dss(when = n.is_power_of_two())]
        coded: u8,
        #[dss(serde)]
        foreign: u8,
        hollow: Vec<()>,
        #[dss(framing = bare)]
        bare: u8,
        record: Record,
    }

    let lines = |refusals: Vec<_>| Vec::from_iter(refusals.iter().map(ToString::to_string));
    let everywhere = [
        "plan.coded: `n.is_power_of_two()` is Rust code",
        "plan.early: it needs the buffer to end after it, and another field follows",
        "plan.foreign: it is packed by serde",
        "plan.hollow: an element can have no bytes, so the input would not bound their count",
    ];
    assert_eq!(
        lines(file_of::<Plan, _>(Opal).to_c("wire").unwrap_err()),
        everywhere
    );
    let refusals = file_of::<Plan, _>(Pmix).to_c("wire").unwrap_err();
    let paths = Vec::from_iter(refusals.iter().map(|refusal| &*refusal.path));
    assert_eq!(
        paths,
        [
            "plan.bare",
            "plan.coded",
            "plan.early",
            "plan.foreign",
            "plan.hollow",
            "plan.record",
            "record"
        ]
    );
}

#[test]
fn text_from_a_schema_stays_text() {
    #[derive(Pack, Unpack)]
    #[dss(name = "a*/b", discriminant = String, check = |_| { let _ = "*/ evil(); /*"; Ok(()) })]
    enum Odd {
        #[dss(id = "\"); evil(); ??/\n")]
        Int(u8),
    }

    let file = file_of::<Odd, _>(Opal);
    let files = file.to_c("wire").unwrap();
    assert!(
        files.header.contains("\"* / evil(); / *\"") && files.header.contains("uint8_t int_;"),
        "{}",
        files.header
    );
    assert!(
        files
            .source
            .contains(r#""\"\051; evil\050\051; \?\?/\012""#),
        "{}",
        files.source
    );
    assert!(file.to_c("wire\"\n#include \"x").is_err() && file.to_c("opal").is_err());
}

#[test]
fn a_value_whose_condition_is_false_is_refused_and_not_dropped() {
    #[derive(Default, PartialEq, Pack, Unpack)]
    struct Inner(u8, String);

    #[derive(Pack, Unpack)]
    struct Plan {
        is_sent: bool,
        #[dss(when = *is_sent)]
        inner: Inner,
        #[dss(when = *is_sent, none = -1)]
        limit: Option<i32>,
    }

    let source = file_of::<Plan, _>(Opal).to_c("wire").unwrap().source;
    for test in [
        "0 != value->inner.field_0",
        r#"0 != strcmp("", text_of(value->inner.field_1))"#,
        "-1 != value->limit",
    ] {
        assert!(
            source.contains(&format!("if ({test}) return BAD_VALUE;")),
            "{test}"
        );
    }
}
