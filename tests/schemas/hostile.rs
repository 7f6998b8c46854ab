//! Files that no derive wrote.

use opal_dss::dynamic::Type;
use opal_dss::schema_file::SchemaFile;
use opal_dss::{ErrorKind, Opal, Reader};

fn file(root: &str, types: impl IntoIterator<Item = String>) -> String {
    let types = Vec::from_iter(types).join(",");
    format!(r#"{{"version": 1, "dialect": "opal", "root": {root}, "types": [{types}]}}"#)
}

fn structure(name: &str, fields: &str) -> String {
    format!(r#"{{"name": "{name}", "is": {{"struct": [{fields}]}}}}"#)
}

/// `len` structs, each of which holds the next in these fields. The last holds `end`.
fn chain(len: usize, fields: &[&str], end: &str) -> String {
    let link = |index: usize| {
        let next = if index + 1 < len {
            format!(r#""t{}""#, index + 1)
        } else {
            end.into()
        };
        let fields = fields
            .iter()
            .map(|name| format!(r#"{{"name": "{name}", "type": {next}}}"#));
        structure(&format!("t{index}"), &Vec::from_iter(fields).join(","))
    };
    file(r#""t0""#, (0..len).map(link))
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let with = |fields: &str| file(r#""a""#, [structure("a", fields)]);
    for (json, cause) in [
        (String::new(), "not a schema file: EOF"),
        (r#"{"calls": []}"#.into(), "missing field `version`"),
        (
            r#"{"version": 2, "new": 0}"#.into(),
            "has version 2, and this release reads version 1",
        ),
        (" ".repeat(SchemaFile::MAX_LEN + 1), "4 MiB at most"),
        (file(&r#"{"box":"#.repeat(5000), []), "not a schema file"),
        (file(r#""a""#, []), r#"root: there is no type "a""#),
        (
            file(r#""a""#, [structure("a", ""), structure("a", "")]),
            r#"two have the name "a""#,
        ),
        (
            with(r#"{"name": "x", "type": "int8", "wen": "true"}"#),
            "unknown field `wen`",
        ),
        (
            with(r#"{"name": "\u001b[2J", "type": "int8"}"#),
            "a control character",
        ),
        (
            with(r#"{"name": "x", "type": "a"}"#),
            "it holds itself with no list or box between",
        ),
        (
            file(
                r#""a""#,
                [r#"{"name": "a", "is": {"newtype": {"type": {"box": "a"}}}}"#.into()],
            ),
            "it holds itself",
        ),
        (chain(100, &["x"], r#""int8""#), "nest more than 64 deep"),
        (
            with(r#"{"name": "x", "type": {"list": {"of": "int8", "count": {"field": "x"}}}}"#),
            "a.x: its count is no earlier integer",
        ),
        (
            with(r#"{"name": "x", "type": {"list": {"of": "int8", "count": {"type": "a"}}}}"#),
            "its count or flag is no integer",
        ),
        (
            with(r#"{"name": "x", "type": "int8", "default": {"value": 0}}"#),
            "it is not in an extensible type",
        ),
    ] {
        let error = SchemaFile::from_json(&json).unwrap_err().to_string();
        assert!(
            error.contains(cause) && !error.contains('\u{1b}'),
            "{error}"
        );
    }
}

#[track_caller]
fn meets_a_limit(json: &str) {
    let ty = Type::<Opal>::from_json(json).unwrap();
    let fault = ty.unpack(&mut Reader::plain(&[])).unwrap_err();
    assert!(
        matches!(fault.error.kind(), ErrorKind::LimitExceeded { .. }),
        "{fault}"
    );
    let file = SchemaFile::from(ty);
    assert!(file.compare(&file).is_compatible());
    assert!(file.to_c("wire").is_ok());
}

#[test]
fn values_with_no_bytes_cannot_multiply_without_end() {
    meets_a_limit(&chain(60, &["x", "y"], r#"{"tuple": []}"#));
}

#[test]
fn a_long_cycle_cannot_use_up_a_small_stack() {
    let cycle = chain(60, &["x", "y"], r#"{"box": "t0"}"#);
    std::thread::Builder::new()
        .stack_size(2 << 20)
        .spawn(move || meets_a_limit(&cycle))
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn a_type_can_hold_itself_through_a_conversion_or_with_an_id() {
    let own = r#"{"list": {"of": {"converted": {"of": "a", "by": {"code": "B"}}}}}"#;
    for body in [
        r#"{"newtype": {"type": OWN}}"#,
        r#"{"struct": [{"type": OWN}]}"#,
    ] {
        let definition = format!(
            r#"{{"name": "a", "id": 150, "is": {}}}"#,
            body.replace("OWN", own)
        );
        let file = SchemaFile::from_json(&file(r#""a""#, [definition])).unwrap();
        let one_empty_list = [0, 0, 0, 1, 0, 0, 0, 0];
        let node = file
            .root::<Opal>()
            .unwrap()
            .unpack(&mut Reader::plain(&one_empty_list));
        assert_eq!(node.unwrap().range(), 0..8);
        assert!(file.to_c("wire").is_ok());
    }
}
