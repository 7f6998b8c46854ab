//! The tokio codec.

mod support;

use futures_util::{SinkExt, StreamExt};
use opal_dss::opal::RmlTag;
use opal_rml::frame::{Codec, Handshake, NameOrder};
use opal_rml::orte::Frame;
use opal_rml::{Error, Limits};
use support::daemon;
use tokio_util::codec::{Framed, FramedRead};

fn message() -> Frame {
    Frame::message(daemon(0), daemon(1), RmlTag(2), vec![7; 1000].into())
}

#[tokio::test]
async fn frames_cross_a_narrow_pipe_in_the_order_of_the_caller() {
    for order in [NameOrder::LittleEndian, NameOrder::BigEndian] {
        let (near, far) = tokio::io::duplex(7);
        let hello = Frame::handshake(daemon(1), daemon(0), &Handshake::current());
        let caller = async {
            let mut framed = Framed::new(near, Codec::<Frame>::new().with_name_order(order));
            framed.send(hello.clone()).await.unwrap();
            assert_eq!(framed.next().await.unwrap().unwrap(), message());
            assert!(framed.next().await.is_none());
        };
        let listener = async {
            let mut framed = Framed::new(far, Codec::<Frame>::new());
            assert_eq!(framed.next().await.unwrap().unwrap(), hello);
            framed.send(message()).await.unwrap();
        };
        tokio::join!(caller, listener);
    }
}

#[tokio::test]
async fn cut_and_long_frames_are_errors() {
    let mut wire = Vec::new();
    message().encode(NameOrder::NATIVE, &mut wire).unwrap();

    let cut = FramedRead::new(&wire[..100], Codec::<Frame>::new())
        .next()
        .await
        .unwrap();
    assert!(matches!(
        cut,
        Err(Error::Truncated {
            received: 100,
            expected: 1064,
            ..
        })
    ));

    let strict = Codec::<Frame>::new().with_limits(Limits::default().with_max_bytes(999));
    let long = FramedRead::new(&wire[..64], strict).next().await.unwrap();
    assert!(matches!(long, Err(Error::TooLarge { size: 1000, .. })));
}
