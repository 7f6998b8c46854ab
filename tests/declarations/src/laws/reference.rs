//! Compares each case with what another version of the library made of it.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use opal_dss::Coding;

use super::case::Case;
use super::{Verdict, breach};

/// The entry of each case, by its label.
pub(super) type Transcript = BTreeMap<String, String>;

/// The entry of a case that is refused, or whose bytes do not unpack.
const NOTHING: &str = "nothing";

/// Whether the value arrives, a hash of what is read, and the bytes in hex.
pub(super) fn entry<D: Coding>(case: &Case<D>) -> String {
    let mut buffer = case.buffer();
    let packed = (case.subject.codec.pack)(&mut buffer, case.form, case.value);
    let Ok(read) = packed.and_then(|()| case.load(case.subject, buffer.as_bytes())) else {
        return NOTHING.into();
    };
    let fate = if read == case.expected() {
        "arrives"
    } else {
        "changes"
    };
    format!("{fate} {} {:x}", hash(read), buffer.into_remaining())
}

/// What arrived `there` keeps its bytes, and whatever was stored there is read as it was.
pub(super) fn check<D: Coding>(case: &Case<D>, there: Option<&String>) -> Verdict {
    let Some(there) = there else {
        return breach!("the transcript is of another batch", "it lacks this case");
    };
    let [fate, read, hex] = there.split(' ').collect::<Vec<_>>()[..] else {
        return match there == NOTHING {
            true => Ok(()),
            false => breach!("the transcript is damaged", "{there}"),
        };
    };
    let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).expect("the transcript has hex");
    let bytes = Vec::from_iter((0..hex.len()).step_by(2).map(byte));
    let (loaded, here) = (case.load(case.subject, &bytes), entry(case));
    if loaded.as_ref().map(hash).as_deref() != Ok(read) {
        let loaded = super::shown(&loaded);
        return breach!(
            "the bytes of the reference are not read as they were",
            "{hex} gives {loaded}"
        );
    }
    if fate == "arrives" && here != *there {
        return breach!(
            "it arrives in the reference, and here is refused or has other bytes",
            "there {there}\nhere  {here}"
        );
    }
    Ok(())
}

fn hash(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
