//! The derive: each wire rule in both dialects and modes, typed and dynamic.

mod conditions;
mod conversions;
mod enums;
mod extensible;
mod framing;
mod generics;
mod layouts;
mod lists;
mod options;
mod support;
mod views;
