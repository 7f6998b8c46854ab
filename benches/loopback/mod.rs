//! Messages over a loopback TCP connection, with both ends on one thread.
//!
//! Each contestant sends a batch one way, receives it, and keeps only the last message.

#[path = "../../tests/limits/meter.rs"]
#[allow(dead_code, reason = "only the count is used")]
mod meter;

use std::hint::black_box;
use std::net::{Ipv4Addr, TcpListener, TcpStream};

use futures_util::future::join;
use futures_util::{SinkExt, StreamExt};
use opal_dss::bytes::BytesMut;
use opal_dss::stream::{Codec, Error, Stream};
use opal_dss::{Bytes, Opal, Pack, Unpack};
use tokio::io::AsyncWriteExt;
use tokio::runtime::{Builder, Runtime};
use tokio_util::codec::{FramedRead, FramedWrite, LengthDelimitedCodec};

#[derive(Clone, Default, PartialEq, Pack, Unpack, serde::Serialize, serde::Deserialize)]
pub(crate) struct Message {
    host: String,
    ranks: Vec<u32>,
    sensors: Vec<(String, u32)>,
    payload: Bytes,
}

/// A message, and how many of it make a batch.
#[derive(Clone)]
pub(crate) struct Traffic {
    pub(crate) name: &'static str,
    message: Message,
    pub(crate) batch: u32,
}

pub(crate) fn traffic() -> [Traffic; 2] {
    let message = |len| Message {
        host: "node001".into(),
        ranks: (0..8).collect(),
        sensors: (0..4)
            .map(|core| (format!("core{core}"), 40 + core))
            .collect(),
        payload: vec![7; len].into(),
    };
    [
        Traffic {
            name: "small",
            message: message(32),
            batch: 100,
        },
        Traffic {
            name: "16-MiB",
            message: message(16 << 20),
            batch: 1,
        },
    ]
}

/// Exchanges one batch, and says whether the last message arrived whole if it is asked to look.
pub(crate) struct Exchange(Box<dyn FnMut(bool) -> bool>);

impl Exchange {
    pub(crate) fn run(&mut self) {
        self.0(false);
    }

    /// Checks a few batches, and returns the allocations of one more.
    pub(crate) fn warm_up(&mut self) -> usize {
        assert!((0..8).all(|_| self.0(true)), "another message arrived");
        meter::measure(|| self.run()).1.calls
    }
}

type Contestant = (&'static str, fn(Traffic) -> Exchange);

pub(crate) const CONTESTANTS: [Contestant; 4] = [
    ("Stream", blocking),
    ("Codec::frame", |traffic| codec(traffic, true)),
    ("Codec in Framed", |traffic| codec(traffic, false)),
    ("length codec, postcard", postcard),
];

fn connection() -> [TcpStream; 2] {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let near = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    [near, listener.accept().unwrap().0].map(|end| {
        end.set_nodelay(true)
            .and_then(|()| end.set_nonblocking(true))
            .unwrap();
        end
    })
}

fn tokio_connection() -> (Runtime, [tokio::net::TcpStream; 2]) {
    let runtime = Builder::new_current_thread().enable_io().build().unwrap();
    let ends = runtime.block_on(async { connection().map(|end| end.try_into().unwrap()) });
    (runtime, ends)
}

fn blocking(Traffic { message, batch, .. }: Traffic) -> Exchange {
    let [mut sender, mut receiver] =
        connection().map(|end| Stream::<Message, Message, _>::new(end, Opal::PLAIN));
    let mut last = None;
    Exchange(Box::new(move |looks| {
        let (mut unsent, mut unreceived) = (batch, batch);
        while unreceived > 0 {
            let mut sent = sender.flush();
            while sent.is_ok() && unsent > 0 {
                (sent, unsent) = (sender.send(&message), unsent - 1);
            }
            assert!(matches!(sent, Ok(()) | Err(Error::Unfinished(_))));
            let received = match last.take() {
                Some(old) => receiver.recv_reusing(old),
                None => receiver.recv(),
            };
            match received {
                Ok(message) => (last, unreceived) = (black_box(message), unreceived - 1),
                Err(error) => assert!(matches!(error, Error::NotReady(_) | Error::Unfinished(_))),
            }
        }
        !looks || last.as_ref() == Some(&message)
    }))
}

fn codec(Traffic { message, batch, .. }: Traffic, is_vectored: bool) -> Exchange {
    let (runtime, [near, far]) = tokio_connection();
    let message: &'static Message = Box::leak(message.into());
    let mut sender = FramedWrite::new(near, Codec::<(), &Message>::new(Opal::PLAIN));
    let mut framer = Codec::<(), Message>::new(Opal::PLAIN);
    let mut receiver = FramedRead::new(far, Codec::<Message, ()>::new(Opal::PLAIN));
    let mut last = Message::default();
    Exchange(Box::new(move |looks| {
        let sending = async {
            for _ in 0..batch {
                match is_vectored {
                    true => sender
                        .get_mut()
                        .write_all_buf(framer.frame(message).unwrap())
                        .await
                        .unwrap(),
                    false => sender.send(message).await.unwrap(),
                }
            }
        };
        let receiving = async {
            for _ in 0..batch {
                receiver.decoder_mut().reuse(std::mem::take(&mut last));
                last = black_box(receiver.next().await.unwrap().unwrap());
            }
        };
        runtime.block_on(join(sending, receiving));
        !looks || last == *message
    }))
}

fn postcard(Traffic { message, batch, .. }: Traffic) -> Exchange {
    let (runtime, [near, far]) = tokio_connection();
    let length = || {
        LengthDelimitedCodec::builder()
            .max_frame_length(64 << 20)
            .new_codec()
    };
    let (mut sender, mut receiver) = (
        FramedWrite::new(near, length()),
        FramedRead::new(far, length()),
    );
    let (mut scratch, mut last) = (BytesMut::new(), Message::default());
    Exchange(Box::new(move |looks| {
        let sending = async {
            for _ in 0..batch {
                postcard::to_io(&message, opal_dss::bytes::BufMut::writer(&mut scratch)).unwrap();
                sender.send(scratch.split().freeze()).await.unwrap();
            }
        };
        let receiving = async {
            for _ in 0..batch {
                let frame = receiver.next().await.unwrap().unwrap();
                drop(std::mem::take(&mut last));
                last = black_box(postcard::from_bytes(&frame).unwrap());
            }
        };
        runtime.block_on(join(sending, receiving));
        !looks || last == message
    }))
}
