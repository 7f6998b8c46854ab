//! Types for the `serde` rule. Some values of all but the first would be misread.

#![allow(missing_docs, reason = "the fields mean nothing")]

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::standard::coded;
use super::{Build, Describe, Value};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ordinary {
    Boxed(Box<u16>),
    Mapped {
        map: BTreeMap<String, Option<f64>>,
        code: u16,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum SkipsVariant {
    First(u16),
    #[serde(skip)]
    Local,
    Second(u16),
    Third(u16),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SkipsOneWay {
    #[serde(skip_serializing)]
    unwritten: u8,
    #[serde(skip_deserializing)]
    unread: u8,
    code: u16,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SkipsIf(
    u16,
    #[serde(default, skip_serializing_if = "Option::is_none")] Option<u8>,
);

coded! {
    Ordinary: |n| match n % 2 {
        0 => Self::Boxed(n.into()),
        _ => Self::Mapped { map: [("a".into(), None), ("b".into(), Some(1e-9))].into(), code: n },
    }, |it| match it {
        Self::Boxed(code) => **code,
        Self::Mapped { code, .. } => *code,
    };
    SkipsVariant: |n| match n % 8 {
        0 => Self::Second(n),
        1 => Self::Third(n),
        _ => Self::First(n),
    }, |it| match *it {
        Self::First(n) | Self::Second(n) | Self::Third(n) => n,
        Self::Local => 0,
    };
    SkipsOneWay: |n| Self { unwritten: 0, unread: u8::from(n % 4 == 0), code: n }, |it| it.code;
    SkipsIf: |n| Self(n, (n % 4 > 0).then_some(0)), |it| it.0;
}
