use opal_rml::frame::{Handshake, Kind};

use crate::reader;

#[test]
fn frames_are_those_that_another_decoder_counted() {
    for capture in reader::all() {
        let (name, expected) = (&capture.name, &capture.expected);
        let (handshakes, messages): (Vec<_>, Vec<_>) = capture
            .hops
            .iter()
            .partition(|hop| hop.frame.header.kind == Kind::Ident);
        assert_eq!(expected["handshake_frames"], handshakes.len(), "{name}");
        assert_eq!(expected["user_frames"], messages.len(), "{name}");
        for (tag, count) in expected["frames_per_tag"].as_object().unwrap() {
            let tagged = messages
                .iter()
                .filter(|hop| hop.frame.header.tag.0.to_string() == *tag);
            assert_eq!(*count, tagged.count(), "{name}, tag {tag}");
        }
        for hop in handshakes {
            assert_eq!(
                Handshake::decode(&hop.frame.payload).unwrap(),
                Handshake::current()
            );
        }
    }
}
