//! What can be read of a payload that does not decode.

use opal_dss::dynamic::Type;
use opal_dss::opal::{RmlTag, Signature};
use opal_dss::{Buffer, Coding, Mode, Opal};
use opal_rml::orte::message::{
    self, Command, Contact, DataReply, DataRequest, Help, Input, Output, Plm,
};

use crate::buffer::Reading;

/// Reads the pack calls that come before the error.
pub(crate) fn salvage(tag: u32, payload: &[u8]) -> Reading<Opal> {
    let tag = RmlTag(tag);
    let buffer = |mode| Buffer::from_bytes(Opal, mode, payload.to_vec());
    if Opal::detect_mode(payload) == Some(Mode::Described) {
        return Reading::of(buffer(Mode::Described), None);
    }
    let buffer = buffer(Mode::Plain);
    let types: Vec<_> = match (tag, buffer.reader().unpack::<(i8, Signature, RmlTag)>()) {
        // A broadcast that is not compressed.
        (RmlTag::XCAST, Ok((0, _, inner))) => {
            let envelope = [
                Type::of::<i8>(),
                Type::of::<Signature>(),
                Type::of::<RmlTag>(),
            ];
            envelope.into_iter().chain(opening(inner)).collect()
        }
        _ => Vec::from_iter(opening(tag)),
    };
    Reading::of(buffer, Some(&types))
}

/// The type that a message of this tag starts with. Only tags with long messages are listed.
fn opening(tag: RmlTag) -> Option<Type> {
    Some(match tag {
        RmlTag::DAEMON => Type::of::<Command>(),
        RmlTag::IOF_HNP => Type::of::<Output>(),
        RmlTag::IOF_PROXY => Type::of::<Input>(),
        RmlTag::PLM => Type::of::<Plm>(),
        RmlTag::ORTED_CALLBACK => Type::of::<Contact>(),
        RmlTag::DATA_SERVER => Type::of::<DataRequest>(),
        RmlTag::DATA_CLIENT => Type::of::<DataReply>(),
        RmlTag::SHOW_HELP => Type::of::<Help>(),
        RmlTag::NOTIFICATION => Type::of::<message::Event>(),
        _ => return None,
    })
}
