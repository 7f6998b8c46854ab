//! Users' own types, and their data. We and the peers compile these same files.
//!
//! The first four have the fields, sizes and lengths of text of the data sets in
//! <https://github.com/djkoloski/rust_serialization_benchmark>. A tuple of floats is a struct here.
//!
//! The module that includes this one supplies `Random`, and two macros that add its derives:
//! `owned!` to write and read a type, and `borrowed!` to read one that has a lifetime `'a`.

pub mod log;
pub mod mesh;
pub mod minecraft_savedata;
pub mod mk48;
pub mod procs;

use super::Random;
