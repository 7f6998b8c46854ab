//! The derive: each wire rule in both dialects and modes, typed and dynamic.

#![cfg_attr(
    not(feature = "default"),
    allow(unused, reason = "some tests need a feature")
)]
#![forbid(unused_must_use)]

mod as_sent;
#[path = "../common/basics.rs"]
mod basics;
mod by_hand;
mod conditions;
mod conversions;
mod converted_types;
mod enums;
mod extensible;
mod floats;
mod framing;
mod generics;
mod layouts;
mod lists;
mod options;
mod ordinary;
mod pmix_v3;
mod reach;
mod reuse;
mod serde_fields;
mod shapes;
mod standard;
mod support;
mod to_the_end;
mod unknown_fields;
mod views;
mod work;
