//! What the derive's wire rules do at run time. Generated code calls these, and holds no logic.

pub(crate) mod columns;
pub(crate) mod convert;
pub(crate) mod early;
pub(crate) mod fields;
pub(crate) mod lists;
pub(crate) mod unknown;
