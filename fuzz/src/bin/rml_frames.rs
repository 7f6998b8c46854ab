//! The frame decoder: how a stream is cut into pieces changes nothing, and frames encode back.

#![no_main]

use libfuzzer_sys::fuzz_target;
use opal_rml::Limits;
use opal_rml::frame::{Decoder, Handshake, NameOrder};
use opal_rml::orte::Frame;

/// The frames of a stream, the byte order of their names, and how the stream ends.
fn decode(stream: &[u8], piece: usize) -> (Vec<Frame>, Option<NameOrder>, Result<(), String>) {
    let mut decoder = Decoder::new().with_limits(Limits::default().with_max_bytes(4096));
    let mut frames = Vec::new();
    let fed = stream.chunks(piece).try_for_each(|piece| {
        decoder.push(piece);
        while let Some(frame) = decoder.next_frame()? {
            frames.push(frame);
        }
        Ok(())
    });
    let end = fed
        .and_then(|()| decoder.finish())
        .map_err(|error| error.to_string());
    (frames, decoder.name_order(), end)
}

fuzz_target!(|data: &[u8]| {
    let [piece, stream @ ..] = data else { return };
    let whole = decode(stream, usize::MAX);
    assert_eq!(decode(stream, usize::from(*piece) + 1), whole);

    let (frames, Some(order), _) = whole else {
        return;
    };
    for frame in frames {
        let mut wire = Vec::new();
        frame.encode(order, &mut wire).unwrap();
        let mut decoder = Decoder::new().with_name_order(order);
        decoder.push(&wire);
        assert_eq!(decoder.next_frame().unwrap().as_ref(), Some(&frame));
        decoder.finish().unwrap();

        if let Ok(handshake) = Handshake::decode(&frame.payload) {
            let again = Frame::handshake(frame.header.origin, frame.header.destination, &handshake);
            assert_eq!(Handshake::decode(&again.payload).unwrap(), handshake);
        }
    }
});
