//! What unpacking into an old value allocates, and what it keeps.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::fmt::Debug;
use std::rc::Rc;
use std::sync::Arc;

use opal_dss::bytes::BytesMut;
use opal_dss::{
    Buffer, Bytes, Coding, ErrorKind, Format, Limit, Limits, Mode, Opal, Pack, Pmix, Tail, Text,
    TextList, UnknownFields, Unpack, UnpackOwned, from_slice, from_slice_reusing, to_vec,
};

use crate::limits::meter::measure;

/// After a turn each, the messages are unpacked into one another with no allocation.
#[track_caller]
fn steady<T, C: Coding>(coding: C, messages: &[T])
where
    T: Pack<C::Dialect> + UnpackOwned<C::Dialect> + Debug + PartialEq,
{
    for format in [Mode::Plain, Mode::Described].map(|mode| Format::new(coding, mode)) {
        let packed = Vec::from_iter(messages.iter().map(|sent| format.to_vec(sent).unwrap()));
        let mut last: T = format.from_slice(&packed[0]).unwrap();
        for round in 0..3 {
            for (sent, bytes) in messages.iter().zip(&packed) {
                let (read, usage) = measure(|| format.from_slice_reusing(bytes, last));
                last = read.unwrap();
                assert_eq!(last, *sent);
                assert!(
                    round == 0 || usage.calls == 0,
                    "{usage:?} for {sent:?} in {format:?}"
                );
            }
        }
    }
}

#[track_caller]
fn steady_in_both<T>(message: impl Fn(&str) -> T)
where
    T: Pack + Pack<Pmix> + UnpackOwned + UnpackOwned<Pmix> + Debug + PartialEq,
{
    let messages = [40, 300, 33].map(|len| message(&"n".repeat(len)));
    steady(Opal, &messages);
    steady(Pmix, &messages);
}

#[test]
fn strings_lists_options_and_boxes_are_reused() {
    steady_in_both(|text| {
        (
            text.to_owned(),
            Text::from(text),
            TextList::from([text, "b"]),
        )
    });
    steady_in_both(|text| {
        (
            vec![vec![text.to_owned(); 3]; 2],
            vec![7u32; text.len() - 33],
        )
    });
    steady_in_both(|text| {
        Some((
            Box::new(text.to_owned()),
            [text.to_owned(), text.to_owned()],
        ))
    });
    steady_in_both(|text| (Rc::new(text.to_owned()), Arc::new(vec![text.to_owned()])));
    steady_in_both(|text| VecDeque::from([Ok::<_, u8>(text.to_owned())]));
    steady_in_both(|text| {
        (
            Box::<[_]>::from([text.to_owned()]),
            Box::<str>::from("same"),
        )
    });
    steady_in_both(|text| {
        (
            Box::new([text.len() as u8; 20_000]),
            [text.len() as u16; 5_000],
        )
    });
    steady_in_both(|text| {
        (
            Bytes::from(text.to_owned()),
            BytesMut::from(text),
            Tail(text.to_owned().into()),
        )
    });
    #[cfg(feature = "std")]
    steady_in_both(|text| std::path::PathBuf::from(text));
}

#[derive(Debug, PartialEq, Pack, Unpack)]
#[dss(extensible, exact)]
struct Telemetry {
    sensors: Vec<(String, f32)>,
    samples: Option<Vec<[f64; 2]>>,
    #[dss(nullable)]
    unit: Option<String>,
    #[dss(none = String::new())]
    note: Option<String>,
    kind: Cow<'static, str>,
    count: u8,
    #[dss(count_from = count, each)]
    hosts: Vec<Host>,
    #[dss(when = *count > 0)]
    first: Option<String>,
    #[dss(count = call)]
    words: Vec<String>,
    #[dss(nested = Bytes, count = rest)]
    lines: Vec<String>,
    #[dss(default)]
    order: Option<Order>,
    #[dss(unknown)]
    rest: UnknownFields,
}

#[derive(Debug, PartialEq, Pack, Unpack)]
#[dss(id = 150)]
struct Host(String);

#[derive(Debug, PartialEq, Pack, Unpack)]
enum Order {
    Exit,
    Run { hosts: Vec<Host> },
}

#[test]
fn fields_with_rules_are_reused() {
    steady_in_both(|text| Telemetry {
        sensors: vec![(text.into(), 0.5); 64],
        samples: Some(vec![[1.0, 2.0]; text.len()]),
        unit: Some(text.into()),
        note: Some(text.into()),
        kind: text.to_owned().into(),
        count: 1,
        hosts: vec![Host(text.into())],
        first: Some(text.into()),
        words: vec![text.into(); 2],
        lines: vec![text.into(); 9],
        order: Some(Order::Run {
            hosts: vec![Host(text.into())],
        }),
        rest: UnknownFields::NONE,
    });
}

#[test]
fn a_relay_reuses_the_fields_that_it_does_not_know() {
    #[derive(Pack)]
    #[dss(extensible, discard_unknown)]
    struct New(u8, #[dss(default)] String);

    #[derive(Pack, Unpack)]
    #[dss(extensible)]
    struct Old(u8, #[dss(unknown)] UnknownFields);

    let [first, second] = ["first", "2nd"].map(|text| to_vec(&New(1, text.into())).unwrap());
    let old: Old = from_slice_reusing(&first, from_slice(&first).unwrap()).unwrap();
    let (relayed, usage) = measure(|| from_slice_reusing(&second, old).unwrap());
    assert_eq!((to_vec(&relayed), usage.calls), (Ok(second), 0));
}

#[cfg(all(feature = "opal", feature = "pmix", feature = "dynamic"))]
#[test]
fn the_built_in_records_are_reused() {
    use opal_dss::opal::{AttributeKey, Job};
    use opal_dss::{AttributeScope, pmix};

    let jobs = [50, 90].map(|len| {
        let mut job: Job = crate::limits::support::job(100, true);
        job.attributes.set(
            AttributeKey(201),
            "h".repeat(len).as_str(),
            AttributeScope::Global,
        );
        from_slice::<Job>(&to_vec(&job).unwrap()).unwrap()
    });
    steady(Opal, &jobs);
    steady(
        Pmix,
        &[50, 90].map(|len| vec![pmix::Info::new("key", "v".repeat(len).as_str()); 9]),
    );
}

#[test]
fn a_nested_buffer_is_reused() {
    let mut inner = Buffer::plain();
    inner.pack("inner").unwrap();
    let bytes = to_vec(&inner).unwrap();
    let old: Buffer = from_slice_reusing(&bytes, Buffer::plain()).unwrap();
    let (read, usage) = measure(|| from_slice_reusing(&bytes, old));
    assert_eq!((read, usage.calls), (Ok(inner), 0));
}

/// Each message is large in another place.
#[track_caller]
fn stays_small<T: Pack + UnpackOwned + Clone>(of_len: impl Fn(usize) -> T) {
    const LARGE: usize = 1 << 19;
    let (last, usage) = measure(|| {
        (0..40).fold(Vec::new(), |old: Vec<T>, index| {
            let mut sent = vec![of_len(40); 40];
            sent[index] = of_len(LARGE);
            from_slice_reusing(&to_vec(&sent).unwrap(), old).unwrap()
        })
    });
    assert!(
        usage.held < 6 * LARGE as isize,
        "{usage:?} for {} values",
        last.len()
    );
}

#[test]
fn a_peer_cannot_grow_every_part_of_a_reused_value() {
    #[derive(Clone, Pack, Unpack)]
    struct ToTheEnd {
        #[dss(nested = Bytes, count = rest)]
        words: Vec<u64>,
    }

    stays_small(|len| "a".repeat(len));
    stays_small(|len| Text::from("a".repeat(len)));
    stays_small(|len| TextList::from(["a".repeat(len)]));
    stays_small(|len| vec![0u8; len - 40]);
    stays_small(|len| Bytes::from(vec![0; len]));
    stays_small(|len| ToTheEnd {
        words: vec![0; len / 12],
    });
    #[cfg(feature = "std")]
    stays_small(|len| std::path::PathBuf::from("a".repeat(len)));
}

#[test]
fn reused_storage_counts_against_the_heap_limit() {
    let sent = (
        vec!["a".repeat(100); 3],
        Box::new(7u64),
        Text::from("t".repeat(50)),
    );
    let bytes = to_vec(&sent).unwrap();
    let results = (0..500).map(|heap| {
        let mut limits = Limits::default();
        limits.heap = heap;
        let format = Opal::PLAIN.with_limits(limits);
        let reused = format.from_slice_reusing(&bytes, sent.clone());
        assert_eq!(reused, format.from_slice(&bytes));
        reused.map_err(|error| error.kind().clone())
    });
    let refusals = Vec::from_iter(results.filter_map(Result::err));
    assert_eq!(refusals.len(), 3 * (size_of::<String>() + 100) + 8 + 50);
    assert!(matches!(
        refusals[0],
        ErrorKind::LimitExceeded {
            limit: Limit::Heap,
            ..
        }
    ));
}

#[test]
fn a_boxed_array_that_is_larger_than_the_stack_is_replaced() {
    type Image = Box<[u8; 8 << 20]>;
    let image = |byte| Image::try_from(vec![byte; 8 << 20]).unwrap();
    let read = from_slice_reusing(&to_vec(&image(1)).unwrap(), image(2)).unwrap();
    assert!(read == image(1));
}
