//! The keys that a rank has committed, kept as the rank packed them.

use std::sync::{Arc, OnceLock};

use opal_dss::pmix::{DataArray, Info, KeyValue, Value};
use opal_dss::{Bytes, Pack, Pmix, Result, Text, Unpack};

use crate::message::Encoding;

/// The key of an array that holds the real key with its value, and then qualifiers.
pub(super) const QUALIFIED_VALUE: &str = "pmix.qual.val";

/// The keys that one rank has committed for its own node or for the other nodes.
///
/// They are unpacked one at a time, since all at once would take many times the room of their bytes.
#[derive(Clone, Debug, Pack, Unpack)]
#[dss(dialect = pmix)]
pub(super) struct ModexData {
    encoding: Encoding,
    bytes: Bytes,
    /// The keys in sorted order, cached on first use so that each get does not unpack all pairs.
    #[dss(skip)]
    keys: OnceLock<Arc<Vec<Text>>>,
}

impl PartialEq for ModexData {
    fn eq(&self, other: &Self) -> bool {
        (self.encoding, &self.bytes) == (other.encoding, &other.bytes)
    }
}

impl ModexData {
    /// Checks the bytes, because a client stops reading a reply at bad data, and would miss the
    /// ranks after it.
    pub(super) fn new(encoding: Encoding, bytes: Bytes) -> Result<Self> {
        let keys = OnceLock::new();
        let data = Self {
            encoding,
            bytes,
            keys,
        };
        data.pairs().try_for_each(|pair| pair.map(drop))?;
        Ok(data)
    }

    pub(super) fn len(&self) -> usize {
        self.bytes.len()
    }

    /// Adds the pairs of an earlier commit that this one does not replace.
    pub(super) fn merged_with(self, earlier: &Self) -> Result<Self> {
        let identities = self.pairs().map(|pair| identity(&pair?.0));
        let replaced = sorted(identities.collect::<Result<_>>()?);
        let mut bytes = Vec::new();
        for pair in earlier.pairs() {
            let (pair, packed) = pair?;
            if replaced.binary_search(&identity(&pair)?).is_err() {
                match earlier.encoding == self.encoding {
                    true => bytes.extend(packed),
                    false => bytes.extend(self.encoding.pack(&pair)?),
                }
            }
        }
        bytes.extend(&self.bytes);
        Ok(Self {
            encoding: self.encoding,
            bytes: bytes.into(),
            keys: OnceLock::new(),
        })
    }

    /// No key stands for whatever keys there are.
    pub(super) fn has(&self, key: Option<&Text>) -> bool {
        let find_keys = || {
            let keys = self
                .pairs()
                .flatten()
                .map(|(pair, _)| split(&pair).0.clone());
            Arc::new(sorted(keys.collect()))
        };
        key.is_none_or(|key| self.keys.get_or_init(find_keys).binary_search(key).is_ok())
    }

    pub(super) fn bytes_in(&self, encoding: Encoding) -> Result<Bytes> {
        if encoding == self.encoding {
            return Ok(self.bytes.clone());
        }
        let mut bytes = Vec::new();
        for pair in self.pairs() {
            bytes.extend(encoding.pack(&pair?.0)?);
        }
        Ok(bytes.into())
    }

    /// Yields each pair with its bytes, and ends after an error.
    fn pairs(&self) -> impl Iterator<Item = Result<(KeyValue, &[u8])>> {
        let mut rest = &self.bytes[..];
        std::iter::from_fn(move || {
            let bytes = Some(std::mem::take(&mut rest)).filter(|bytes| !bytes.is_empty())?;
            Some(self.encoding.unpack_first(bytes).map(|(pair, len)| {
                rest = &bytes[len..];
                (pair, &bytes[..len])
            }))
        })
    }
}

/// Counts a rank's commits. Keys reach a node by several routes, so an older one can come later.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Pack, Unpack)]
pub(super) struct Epoch(pub u64);

/// What one node knows of the data of a rank on another.
#[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
#[dss(dialect = pmix)]
pub(super) struct Snapshot {
    pub epoch: Epoch,
    /// `None` says only that earlier epochs are outdated.
    pub data: Option<ModexData>,
}

/// Returns the key that a get names, and its qualifiers.
fn split(pair: &KeyValue) -> (&Text, &[Info]) {
    match &pair.value {
        Value::DataArray(DataArray::Info(infos))
            if pair.key == QUALIFIED_VALUE && !infos.is_empty() =>
        {
            (&infos[0].key, &infos[1..])
        }
        _ => (&pair.key, &[]),
    }
}

/// A pair replaces one with the same key and the same qualifiers, in any order.
fn identity(pair: &KeyValue) -> Result<(Text, Vec<Vec<u8>>)> {
    let (key, qualifiers) = split(pair);
    let pack = |info: &Info| Pmix::PLAIN.to_vec(&(&info.key, &info.value));
    let qualifiers = qualifiers.iter().map(pack).collect::<Result<_>>()?;
    Ok((key.clone(), sorted(qualifiers)))
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items
}
