//! What can be read of a payload that does not decode.

use opal_dss::dynamic::Type;
use opal_dss::pmix::Proc;
use opal_dss::{Buffer, Coding, Mode, Pmix, Size, Text};
use opal_rml::prrte::Tag;
use opal_rml::prrte::message::{Command, DataRequest, Event, Input, Output, Plm, StackTraces};

use crate::buffer::Reading;

/// Reads the pack calls that come before the error.
pub(crate) fn salvage(tag: u32, payload: &[u8]) -> Reading<Pmix> {
    let mode = Pmix::detect_mode(payload).unwrap_or_default();
    let broadcast = broadcast(payload).filter(|_| Tag(tag) == Tag::XCAST);
    let buffer = Buffer::from_bytes(Pmix, mode, broadcast.unwrap_or(payload).to_vec());
    if mode == Mode::Described {
        return Reading::of(buffer, None);
    }
    let types = match buffer.reader().peek_value::<(Size, Proc, Tag)>() {
        Ok((_, _, inner)) if broadcast.is_some() => {
            let envelope = vec![Type::of::<Size>(), Type::of::<Proc>(), Type::of::<u32>()];
            [envelope, opening(inner)].concat()
        }
        _ => opening(Tag(tag)),
    };
    Reading::of(buffer, Some(&types))
}

/// The contents of an uncompressed xcast, even if they are cut short. They are in a byte object,
/// which the library unpacks only whole, so this skips the object's header by hand.
fn broadcast(payload: &[u8]) -> Option<&[u8]> {
    let ([2, 0, 2, sized @ ..] | [9, 2, 1, 0, 9, 2, 27, sized @ ..]) = payload else {
        return None;
    };
    let last_of_size = sized.iter().position(|&byte| byte < 0x80)?;
    Some(&sized[last_of_size + 1..])
}

/// The types that a message of this tag starts with. Only tags with long messages are listed.
fn opening(tag: Tag) -> Vec<Type<Pmix>> {
    match tag {
        Tag::DAEMON => vec![Type::of::<Command>()],
        Tag::IOF_HNP => vec![Type::of::<Output>()],
        Tag::IOF_PROXY => vec![Type::of::<Input>()],
        Tag::PLM => vec![Type::of::<Plm>()],
        Tag::PRTED_CALLBACK => vec![Type::of::<Proc>(), Type::of::<Text>(), Type::of::<Text>()],
        Tag::DATA_SERVER => vec![Type::of::<DataRequest>()],
        Tag::NOTIFICATION => vec![Type::of::<Event>()],
        Tag::STACK_TRACE => vec![Type::of::<StackTraces>()],
        _ => Vec::new(),
    }
}
