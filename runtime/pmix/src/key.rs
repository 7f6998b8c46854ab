//! Reads the directives that come with a request, such as `pmix.timeout`.

use std::time::Duration;

use opal_dss::Text;
use opal_dss::pmix::{Info, Value};

/// Whether the PMIx standard keeps this key for itself.
pub(crate) fn is_reserved(key: &Text) -> bool {
    key.as_bytes().starts_with(b"pmix")
}

pub(crate) fn find<'a>(infos: &'a [Info], key: &str) -> Option<&'a Value> {
    let info = infos.iter().find(|info| info.key == key)?;
    Some(&info.value)
}

/// Whether a flag is present and true. A key with no value counts as true.
pub(crate) fn is_set(infos: &[Info], key: &str) -> bool {
    matches!(find(infos, key), Some(Value::Undef | Value::Bool(true)))
}

/// Reads a number that is not negative. Clients send the same directive as any of several integer types.
pub(crate) fn number(infos: &[Info], key: &str) -> Option<u64> {
    match *find(infos, key)? {
        Value::Int(number) => number.0.try_into().ok(),
        Value::Int8(number) => number.try_into().ok(),
        Value::Int16(number) => number.try_into().ok(),
        Value::Int32(number) => number.try_into().ok(),
        Value::Int64(number) => number.try_into().ok(),
        Value::Uint(number) => Some(number.0.into()),
        Value::Uint8(number) => Some(number.into()),
        Value::Uint16(number) => Some(number.into()),
        Value::Uint32(number) => Some(number.into()),
        Value::Uint64(number) => Some(number),
        Value::Size(number) => Some(number.0),
        _ => None,
    }
}

/// A timeout of 0 means none.
pub(crate) fn timeout(infos: &[Info]) -> Option<Duration> {
    let seconds = number(infos, "pmix.timeout").filter(|&seconds| seconds > 0);
    seconds.map(Duration::from_secs)
}

/// Whether an inherited variable could lead a rank to another server, job or store. Those that say
/// where libpmix is installed do not.
pub(crate) fn is_misleading_variable(name: &[u8]) -> bool {
    name.starts_with(b"PMIX_") && !name.ends_with(b"PREFIX")
}
