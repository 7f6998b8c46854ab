//! The vectors: buffers that the C libraries wrote, with the values that went into them.

use opal_dss::{Buffer, Coding, Mode};
use serde_json::Value as Json;

/// One buffer, in both modes.
#[derive(Clone, Debug)]
pub(crate) struct Case {
    pub(crate) name: String,
    pub(crate) calls: Vec<Call>,
    plain: Vec<u8>,
    described: Vec<u8>,
}

/// One top-level pack call.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub(crate) type_name: String,
    /// As far as C's bytes hold them.
    pub(crate) values: Vec<Json>,
}

impl Case {
    pub(crate) fn from_json(case: &Json) -> Self {
        let (types, values) = (list(&case["types"]), list(&case["values"]));
        assert_eq!(types.len(), values.len(), "{case}");
        let call = |(type_name, values)| Call {
            type_name: string(type_name).into(),
            values: list(values).iter().map(as_c_writes).collect(),
        };
        Self {
            name: string(&case["name"]).into(),
            calls: types.iter().zip(values).map(call).collect(),
            plain: hex(&case["plain"]),
            described: hex(&case["described"]),
        }
    }

    /// Puts in the bytes of the buffer's mode.
    pub(crate) fn loaded_into<C: Coding>(&self, mut buffer: Buffer<C>) -> Buffer<C> {
        buffer.load(self.bytes(buffer.mode()).to_vec());
        buffer
    }

    pub(crate) fn bytes(&self, mode: Mode) -> &[u8] {
        match mode {
            Mode::Plain => &self.plain,
            Mode::Described => &self.described,
        }
    }
}

/// Written by Open MPI 4.1.4.
pub(crate) fn opal() -> Vec<Case> {
    parse(include_str!("../data/vectors/opal.jsonl"), 273)
}

/// Written by libpmix 4.2.2.
pub(crate) fn pmix() -> Vec<Case> {
    parse(include_str!("../data/vectors/pmix.jsonl"), 94)
}

/// Written in the v3 coding, by libpmix 4.2.2 and then by 3.2.5.
pub(crate) fn pmix_v3() -> Vec<Case> {
    let fixed = parse(include_str!("../data/vectors/pmix-v3-fixed.jsonl"), 69);
    let random = parse(include_str!("../data/vectors/pmix-v3-seed1.jsonl"), 100);
    [fixed, random].concat()
}

/// Written by libpmix 6.0.0 and then by 6.1.0, with hwloc 2.11 or later.
pub(crate) fn pmix_6() -> Vec<Case> {
    [
        parse(include_str!("../data/vectors/pmix-v51-fixed.jsonl"), 101),
        parse(include_str!("../data/vectors/pmix-v51-seed1.jsonl"), 100),
        parse(include_str!("../data/vectors/pmix-v61-fixed.jsonl"), 100),
        parse(include_str!("../data/vectors/pmix-v61-seed1.jsonl"), 100),
    ]
    .concat()
}

/// One object each, which PRRTE 3.0.11 repacks unchanged. A name starts with the kind of object.
pub(crate) fn prrte() -> Vec<Case> {
    parse(include_str!("../data/vectors/prrte.jsonl"), 9)
}

/// The registry's name for the object that a PRRTE case holds.
pub(crate) fn prrte_type(case: &Case) -> String {
    format!("prte_{}", case.name.split('_').next().unwrap())
}

fn parse(lines: &str, count: usize) -> Vec<Case> {
    let case = |line| Case::from_json(&serde_json::from_str(line).unwrap());
    let cases: Vec<_> = lines.lines().map(case).collect();
    assert_eq!(cases.len(), count);
    cases
}

/// The spelling of a value, with each float cut to the six decimals that C writes.
pub(crate) fn as_c_writes(json: &Json) -> Json {
    match json {
        Json::Number(float) if float.is_f64() => {
            let text = format!("{:.6}", float.as_f64().unwrap());
            text.parse::<f64>().unwrap().into()
        }
        Json::Array(elements) => elements.iter().map(as_c_writes).collect(),
        Json::Object(fields) => {
            let fields = fields.iter();
            fields
                .map(|(name, field)| (name.clone(), as_c_writes(field)))
                .collect()
        }
        other => other.clone(),
    }
}

pub(crate) fn list(json: &Json) -> &[Json] {
    json.as_array()
        .unwrap_or_else(|| panic!("expected a list, found {json}"))
}

pub(crate) fn string(json: &Json) -> &str {
    json.as_str()
        .unwrap_or_else(|| panic!("expected a string, found {json}"))
}

/// Unlike indexing, this does not take a missing key for NULL.
pub(crate) fn field<'a>(json: &'a Json, key: &str) -> &'a Json {
    let key = key.trim_start_matches("r#");
    json.get(key)
        .unwrap_or_else(|| panic!("expected `{key}` in {json}"))
}

/// Hex digits, bare or inside the C struct that holds them.
pub(crate) fn hex(json: &Json) -> Vec<u8> {
    let inside = ["hex", "bytes", "base_ptr"].map(|key| json.get(key));
    let digits = string(inside.into_iter().flatten().next().unwrap_or(json));
    hex::decode(digits).unwrap()
}
