//! The built-in records through `serde`.

use std::fmt::Debug;

use opal_dss::AttributeScope::Local;
#[cfg(feature = "opal")]
use opal_dss::opal::{AttributeKey, Job};
use opal_dss::{Buffer, Bytes, ErrorKind, Mode, Opal, Text, TextList};
#[cfg(feature = "pmix")]
use opal_dss::{pmix, prrte};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::api::support::*;

#[track_caller]
fn through_json<T: Serialize + DeserializeOwned + PartialEq + Debug>(
    value: &T,
) -> serde_json::Value {
    let text = serde_json::to_string(value).unwrap();
    assert_eq!(&serde_json::from_str::<T>(&text).unwrap(), value);
    text.parse().unwrap()
}

#[test]
fn text_keeps_null_and_bytes_that_are_not_utf8() {
    let texts = [Text::NULL, "".into(), "é\n".into(), (&b"\xff"[..]).into()];
    assert_eq!(through_json(&texts), json!([null, "", "é\n", [255]]));
    assert_eq!(
        through_json(&TextList::from([&b"a"[..], b"", b"\xff", b"b\0c"])),
        json!(["a", "", [255], "b\0c"])
    );
    assert!(serde_json::from_value::<TextList>(json!([null])).is_err());
}

#[cfg(feature = "pmix")]
#[cfg(feature = "opal")]
#[test]
fn records_keep_even_what_the_wire_leaves_out() {
    let mut job = job();
    job.attributes
        .set(AttributeKey(1), Bytes::from_static(b"\0\xff"), Local);
    let json = through_json(&job);
    assert_eq!(
        (&json["apps"][1]["argv"][3], &json["attributes"][1]["scope"]),
        (&json!("--verbose"), &json!("Local"))
    );

    let mut job = prrte::Job::new("job");
    job.info_cache
        .push(pmix::Info::new("procs", vec![pmix::Proc::new("job", 1)]).required());
    job.attributes.set(1.into(), 5u32, Local);
    assert_eq!(through_json(&job)["nspace"], "job");
}

#[test]
fn a_buffer_keeps_its_mode() {
    let json = through_json(&Buffer::from_bytes(Opal, Mode::Described, vec![9]));
    assert_eq!(json, json!({ "mode": "Described", "bytes": [9] }));
    assert_eq!(
        serde_json::from_value::<Buffer>(json).unwrap().mode(),
        Mode::Described
    );
}

#[cfg(feature = "opal")]
#[test]
fn a_count_that_was_edited_in_json_cannot_reach_the_wire() {
    let mut json = through_json(&job());
    json["num_procs"] = json!(4);
    let job: Job = serde_json::from_value(json).unwrap();
    assert_eq!(
        pack_error(Opal, &job).kind(),
        &ErrorKind::CountMismatch {
            expected: 4,
            found: 3
        }
    );
}
