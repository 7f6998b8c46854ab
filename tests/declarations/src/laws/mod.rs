//! The checks, and the program that runs them.

mod batch;
mod c;
mod case;
mod command;
mod files;
mod readers;
mod reference;
mod report;
mod reuse;
mod round_trip;
mod upgrades;
mod versions;
mod work;

pub use self::batch::Batch;
pub use self::command::main;
pub use self::report::Report;

/// A broken law.
struct Breach {
    law: &'static str,
    evidence: String,
}

type Verdict<T = ()> = Result<T, Breach>;

/// `breach!(law, evidence..)` is an `Err`, whose evidence is given as to `format!`.
macro_rules! breach {
    ($law:literal, $($evidence:tt)+) => {
        Err($crate::laws::Breach { law: $law, evidence: format!($($evidence)+) })
    };
}
use breach;

/// What a reader gave, for evidence.
fn shown(read: &opal_dss::Result<impl ToString>) -> String {
    match read {
        Ok(value) => value.to_string(),
        Err(error) => format!("error: {error}"),
    }
}
