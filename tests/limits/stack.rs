//! A large value unpacks on a 2 MiB stack, or gives an error that names the limit.

use std::sync::Arc;

use opal_dss::{FromView, Limit, Opal, Pack, Unpack, View, from_slice, from_slice_reusing, to_vec};

use crate::limits::support::*;

#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(view, framing = bare)]
struct Page<const N: usize> {
    id: u8,
    data: [u8; N],
}

/// Reads the bytes as the type and as its view, and returns what stopped the former.
fn limit_for<T>(bytes: Vec<u8>, compare: fn(T, View<T>)) -> Option<Limit>
where
    T: Pack + for<'a> Unpack<'a> + for<'a> FromView<'a> + 'static,
    for<'a> View<'a, T>: Unpack<'a>,
{
    let (sender, limit) = std::sync::mpsc::channel();
    on_small_stack(move || {
        let limit = match (from_slice::<T>(&bytes), from_slice::<View<T>>(&bytes)) {
            (Ok(owned), Ok(view)) => {
                let owned = from_slice_reusing(&bytes, owned).unwrap();
                assert!(to_vec(&owned).unwrap() == bytes);
                compare(owned, view);
                None
            }
            (Ok(_), view) => {
                assert_eq!(stopped_by(view), Some(Limit::Stack));
                None
            }
            (owned, _) => stopped_by(owned),
        };
        sender.send(limit).unwrap();
    });
    limit.recv().unwrap()
}

fn are_equal<T: for<'a> FromView<'a> + PartialEq>(owned: T, view: View<T>) {
    assert!(owned == T::from_view(view));
}

#[test]
fn a_large_struct_in_a_box_or_a_list() {
    const FITS: usize = 128 << 10;
    const HUGE: usize = 4 << 20;

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(view, discriminant = u8, framing = bare)]
    enum Message {
        Boxed(Box<Page<FITS>>),
        Listed(#[dss(count = u8)] Vec<Page<FITS>>),
        HugeBoxed(Arc<Page<HUGE>>),
        HugeListed(#[dss(count = u8)] Vec<Page<HUGE>>),
        HugeToTheEnd(#[dss(count = rest)] Vec<Page<HUGE>>),
        Array(Box<[u8; HUGE]>),
        Pages(Box<[Page<FITS>; 3]>),
    }

    let limit = |head: &[u8], len| {
        limit_for::<Message>([head, &vec![7; len]].concat(), are_equal::<Message>)
    };
    assert_eq!(limit(&[0], 1 + FITS), None);
    assert_eq!(limit(&[1, 2], 2 * (1 + FITS)), None);
    for head in [&[2][..], &[3, 1], &[4]] {
        assert_eq!(limit(head, 1 + HUGE), Some(Limit::Stack));
    }
    assert_eq!(limit(&[5], HUGE), None);
    assert_eq!(limit(&[6], 3 * (1 + FITS)), None);
}

#[test]
fn large_converted_arrays() {
    #[derive(Clone, Debug, PartialEq, Pack, Unpack)]
    #[dss(view, exact, framing = bare)]
    struct Grid<const N: usize>([f64; N]);

    type Large = Box<Grid<{ 8 << 10 }>>;
    assert_eq!(
        limit_for::<Large>(vec![0; 64 << 10], are_equal::<Large>),
        None
    );
    let huge = limit_for::<Box<Grid<{ 1 << 20 }>>>(vec![0; 8 << 20], |_, _| ());
    assert_eq!(huge, Some(Limit::Stack));
}

/// Finds the longest chain that unpacks. `link` is the bytes of a level that has another below it.
fn longest_chain<T>(link: &[u8], last: &[u8]) -> usize
where
    T: Pack + for<'a> Unpack<'a> + for<'a> FromView<'a> + PartialEq + 'static,
    for<'a> View<'a, T>: Unpack<'a>,
{
    let chain = |len| [&link.repeat(len), last].concat();
    let is_refused = |&len: &usize| limit_for::<T>(chain(len), are_equal::<T>).is_some();
    // A view may go deeper than its owned type, and has to convert from there too.
    for bytes in (0..64).map(chain) {
        on_small_stack(move || drop(from_slice::<View<T>>(&bytes).map(T::from_view)));
    }
    // A reused value can get one level deeper with each message.
    let chains = Vec::from_iter((0..64).map(chain));
    on_small_stack(move || {
        let first = from_slice::<T>(&chains[0]).unwrap();
        let deepest = chains
            .iter()
            .try_fold(first, |old, bytes| from_slice_reusing(bytes, old));
        assert!(matches!(
            stopped_by(deepest),
            None | Some(Limit::Stack | Limit::Depth)
        ));
    });
    (0..).find(is_refused).unwrap()
}

#[test]
fn deep_values_with_large_fields() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(view, framing = bare)]
    struct Chain<const N: usize> {
        data: Option<[u8; N]>,
        next: Option<Box<Chain<N>>>,
    }

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(view, discriminant = u8, framing = bare)]
    enum Tree {
        Below(#[dss(count = u8)] Vec<Tree>),
        A([u8; 16 << 10]),
        B([u8; 16 << 10]),
        C([u8; 16 << 10]),
        D([u8; 16 << 10]),
        E([u8; 16 << 10]),
        F([u8; 16 << 10]),
        G([u8; 16 << 10]),
        H([u8; 16 << 10]),
    }

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(framing = bare, check = |_| Ok(()), view(check = |_| Ok(())))]
    struct Ruled {
        on: u8,
        #[dss(when = *on == 1, check = |_| Ok(()), view(check = |_| Ok(())))]
        inner: Option<(Data, Option<Box<Ruled>>)>,
    }
    type Data = Option<[u8; 8 << 10]>;

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(view, exact, framing = bare)]
    struct Measured {
        #[dss(count = u8)]
        below: Vec<(Measured, Option<[f32; 4 << 10]>)>,
    }

    assert!(longest_chain::<Chain<{ 16 << 10 }>>(&[0, 1], &[0, 0]) >= 16);
    assert!(longest_chain::<Chain<4096>>(&[0, 1], &[0, 0]) > 60);
    assert!(longest_chain::<Chain<500>>(&[0, 1], &[0, 0]) > 60);
    assert!(longest_chain::<Tree>(&[0, 1], &[0, 0]) >= 16);
    let measured = |len| [vec![1; len], vec![0; len + 1]].concat();
    let limits = (0..64).map(|len| limit_for::<Measured>(measured(len), are_equal::<Measured>));
    assert!(limits.take_while(Option::is_none).count() >= 4);
    for bytes in (0..64).map(measured) {
        on_small_stack(move || drop(from_slice::<View<Measured>>(&bytes).map(Measured::from_view)));
    }
    assert!(longest_chain::<Ruled>(&[1, 0, 1], &[0]) < 64);
}

/// Whether the limit on the stack refuses these bytes as a boxed `T`. Nothing else may.
fn is_too_large<T: for<'a> Unpack<'a> + 'static>(bytes: Vec<u8>) -> bool {
    let read = move || {
        let read = from_slice::<Box<T>>(&bytes);
        stopped_by(read.and_then(|old| from_slice_reusing(&bytes, old)))
    };
    let thread = std::thread::Builder::new().stack_size(2 << 20).spawn(read);
    let limit = thread.unwrap().join().unwrap();
    limit.inspect(|&it| assert_eq!(it, Limit::Stack)).is_some()
}

/// Checks that arrays of `N` words are read up to some size, and refused from there on.
macro_rules! at_every_size {
    ($is_refused:ident) => {
        at_every_size!($is_refused: 32 48 64 80 96 112 128 150 200 250 300 400 500 600)
    };
    ($is_refused:ident: $($kib:literal)*) => {{
        let refused = [$($is_refused::<{ $kib * 128 }>()),*];
        assert!(refused.is_sorted() && !refused[0] && refused[13]);
    }};
}

#[test]
fn a_large_field_with_many_rules() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(extensible, discard_unknown, check = |_| Ok(()))]
    struct Ruled<const N: usize> {
        on: u8,
        #[dss(default, when = *on == 1, flag = u8, nested = opal_dss::Bytes, exact, check = |_| Ok(()))]
        data: Option<[f64; N]>,
    }

    #[derive(Pack)]
    #[dss(extensible, discard_unknown)]
    struct Twin<const N: usize> {
        on: u8,
        #[dss(flag = u8, nested = opal_dss::Bytes)]
        data: Option<Box<[u64; N]>>,
    }

    fn is_refused<const N: usize>() -> bool {
        let data = vec![7; N].try_into().ok();
        is_too_large::<Ruled<N>>(to_vec(&Twin::<N> { on: 1, data }).unwrap())
    }

    at_every_size!(is_refused);
}

#[test]
fn a_large_field_with_one_rule_or_none() {
    #[derive(Unpack)]
    #[dss(exact, framing = bare)]
    struct Grid<const N: usize>(#[allow(dead_code)] [f64; N]);

    #[derive(Unpack)]
    #[dss(discriminant = u8, framing = bare)]
    #[allow(dead_code)]
    enum Plain<const N: usize> {
        Pair { id: u8, data: Option<[u64; N]> },
    }

    fn converted<const N: usize>() -> bool {
        is_too_large::<Grid<N>>(vec![0; 8 * N])
    }

    fn plain<const N: usize>() -> bool {
        is_too_large::<Plain<N>>([vec![0, 7, 1], vec![0; 8 * N]].concat())
    }

    at_every_size!(converted);
    at_every_size!(plain);
}

#[test]
fn deep_serde_values_with_large_fields() {
    #[derive(serde::Serialize, serde::Deserialize)]
    struct Link(Option<[[[u64; 32]; 32]; 3]>, Option<Box<Link>>);

    #[derive(Pack, Unpack)]
    struct Chain(#[dss(serde, framing = bare)] Link);

    on_small_stack(|| {
        let limit = |len| {
            stopped_by(from_slice::<Chain>(
                &[[0, 1].repeat(len), vec![0, 0]].concat(),
            ))
        };
        assert_eq!((limit(1), limit(30)), (None, Some(Limit::Stack)));
    });
}

#[test]
fn a_larger_limit_suits_a_larger_stack() {
    const LARGE: usize = 1 << 20;

    let format = Opal::PLAIN.with_limits(limits(|limits| limits.stack = 24 << 20));
    let read = move || format.from_slice::<Box<Page<LARGE>>>(&vec![7; 1 + LARGE]);
    let thread = std::thread::Builder::new().stack_size(25 << 20).spawn(read);
    assert_eq!(thread.unwrap().join().unwrap().unwrap().data[LARGE - 1], 7);
}
