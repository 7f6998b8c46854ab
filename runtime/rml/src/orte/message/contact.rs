//! How daemons tell each other where they listen.

use opal_dss::opal::{ProcessName, Value, ValueData};
use opal_dss::{Decoder, Encoder, Framing, Opal, Pack, Result, Text, Unpack};

use crate::orte::uri::Uri;

/// The key of the control protocol's own URI. The `pmix.*.uri` keys are for PMIx listeners.
const URI_KEY: &str = "opal.puri";

/// A daemon's name and the addresses where it listens.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct Contact {
    /// The daemon.
    pub name: ProcessName,
    /// Its contact URI, and those of its PMIx server.
    #[dss(count = i32, each)]
    pub values: Vec<Value>,
}

impl Contact {
    /// Returns the contact URI among the values, if there is one that parses.
    pub fn uri(&self) -> Option<Uri> {
        self.values.iter().find_map(|value| match &value.data {
            ValueData::String(text) if value.key == URI_KEY => text.to_str()?.parse().ok(),
            _ => None,
        })
    }
}

impl From<&Uri> for Contact {
    fn from(uri: &Uri) -> Self {
        Self {
            name: uri.name(),
            values: vec![Value::new(URI_KEY, uri.to_string())],
        }
    }
}

/// A daemon's contact URI, as Open MPI sends it when built with an old PMIx.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct LegacyContact {
    /// The daemon.
    pub name: ProcessName,
    /// Its contact URI. It is not empty.
    #[dss(check = is_not_empty)]
    pub uri: Text,
}

fn is_not_empty(uri: &Text) -> Result<()> {
    if uri.as_bytes().is_empty() {
        Err(opal_dss::Error::invalid("the URI is empty"))
    } else {
        Ok(())
    }
}

/// The contact details of every daemon of a launch, mpirun included.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(rename_all = "snake_case")
)]
pub enum Wireup {
    /// The usual layout.
    Contacts(Vec<Contact>),
    /// The layout of an Open MPI that was built with an old PMIx. No flag marks it, so the decoder
    /// recognises it by its first entry.
    Legacy(Vec<LegacyContact>),
}

impl Wireup {
    /// Returns the contact URIs that parse, in either layout.
    pub fn uris(&self) -> Vec<Uri> {
        match self {
            Self::Contacts(contacts) => contacts.iter().filter_map(Contact::uri).collect(),
            Self::Legacy(contacts) => contacts
                .iter()
                .filter_map(|contact| contact.uri.to_str()?.parse().ok())
                .collect(),
        }
    }
}

impl Pack for Wireup {
    fn pack_into<E: Encoder<Opal>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
        match self {
            Self::Contacts(all) => all.iter().try_for_each(|entry| out.pack(entry, framing)),
            Self::Legacy(all) => all.iter().try_for_each(|entry| out.pack(entry, framing)),
        }
    }
}

#[derive(Unpack)]
#[dss(dialect = opal)]
struct ToTheEnd<T>(#[dss(count = rest)] Vec<T>);

impl<'de> Unpack<'de> for Wireup {
    fn unpack_from<R: Decoder<'de, Opal>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
        // In the usual layout, the bytes after the name read at best as an empty string, which
        // `LegacyContact` refuses.
        if input.peek::<LegacyContact>(framing).is_ok() {
            input.unpack(framing).map(|ToTheEnd(all)| Self::Legacy(all))
        } else {
            input
                .unpack(framing)
                .map(|ToTheEnd(all)| Self::Contacts(all))
        }
    }
}
