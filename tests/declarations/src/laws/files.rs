//! A schema from a file reads and writes as the derived one, or names the Rust code that it lacks.

use opal_dss::{Coding, Error};

use super::case::Case;
use super::{Verdict, breach, shown};
use crate::support::Form;

/// `bytes` are those of a value that arrives.
pub(super) fn check<D: Coding>(case: &Case<D>, bytes: &[u8]) -> Verdict {
    let codec = case.subject.codec;
    if codec.dynamic.id().is_none() && case.form == Form::Slice {
        return Ok(());
    }
    let loaded = match &codec.loaded {
        Ok(loaded) => loaded,
        Err(error) => {
            return breach!(
                "its schema file does not load",
                "{error}\n{}",
                codec.dynamic.to_json()
            );
        }
    };
    let [derived, read] =
        [&codec.dynamic, loaded].map(|ty| ty.unpack(&mut case.reader(bytes)).map_err(Error::from));
    let mut again = case.buffer();
    let packed = read
        .clone()
        .and_then(|node| loaded.pack(&mut again, &node.value));
    let needs_rust = |error: &Error| {
        ["is Rust code", "is packed by"]
            .iter()
            .any(|cause| error.to_string().contains(cause))
    };
    match &packed {
        Err(error) if needs_rust(error) && (read.is_err() || read == derived) => Ok(()),
        Ok(()) if read == derived && again.as_bytes() == bytes => Ok(()),
        _ => breach!(
            "its schema file disagrees",
            "derived {}\nloaded  {}\nagain   {packed:?} {again:?}",
            shown(&derived),
            shown(&read)
        ),
    }
}
