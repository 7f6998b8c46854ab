//! Nothing of an old value shows in the one that is unpacked into it.

use std::cell::Cell;
use std::rc::Rc;

use opal_dss::{
    Bytes, Error, ErrorKind, Pack, Reader, Result, Unpack, from_slice, from_slice_reusing, to_vec,
};

#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(extensible, discard_unknown)]
struct Task {
    name: String,
    #[dss(skip)]
    cache: String,
    #[dss(skip, default = 3)]
    retries: u8,
    #[dss(when = !name.is_empty())]
    ranks: Vec<u32>,
    #[dss(default = "idle".into(), check = is_short)]
    queue: String,
}

fn is_short(text: &impl AsRef<str>) -> Result<()> {
    (text.as_ref().len() < 9)
        .then_some(())
        .ok_or(Error::invalid("too long"))
}

#[derive(Pack)]
#[dss(extensible, discard_unknown)]
struct Loose<T>(T);

fn used() -> Task {
    Task {
        name: "old".into(),
        cache: "secret".into(),
        retries: 0,
        ranks: vec![1],
        queue: "old".into(),
    }
}

#[test]
fn fields_that_are_not_on_the_wire_get_their_defaults() {
    let bytes = to_vec(&Loose("")).unwrap();
    let expected = Task {
        name: String::new(),
        cache: String::new(),
        retries: 3,
        ranks: vec![],
        queue: "idle".into(),
    };
    assert_eq!(from_slice_reusing(&bytes, used()), Ok(expected));
}

#[test]
fn an_error_is_that_of_unpacking_afresh() {
    let bytes = to_vec(&Loose(("", "far too long"))).unwrap();
    let mut reader = Reader::plain(&bytes);
    let error = reader.unpack_reusing(used()).unwrap_err();
    assert_eq!(
        (error.path().as_str(), reader.position()),
        ("task.queue", 0)
    );
    assert_eq!(Err(error), from_slice::<Task>(&bytes));

    let bytes = [to_vec(&used()).unwrap(), vec![0]].concat();
    for cut in 0..=bytes.len() {
        assert_eq!(
            from_slice_reusing(&bytes[..cut], used()),
            from_slice(&bytes[..cut])
        );
    }
    let error = from_slice_reusing(&bytes, used()).unwrap_err();
    assert_eq!(*error.kind(), ErrorKind::TrailingBytes { remaining: 1 });
}

#[test]
fn what_the_old_value_shares_is_left_alone() {
    let old = (Rc::new(String::from("old")), Bytes::from(b"old".to_vec()));
    let new = (Rc::new(String::from("new")), Bytes::from(b"new".to_vec()));
    assert_eq!(
        from_slice_reusing(&to_vec(&new).unwrap(), old.clone()),
        Ok(new)
    );
    assert_eq!((old.0.as_str(), &old.1[..]), ("old", &b"old"[..]));
}

#[test]
fn an_old_value_with_a_destructor_is_dropped() {
    thread_local!(static REMOVED: Cell<String> = Cell::default());

    #[derive(Pack, Unpack)]
    struct TemporaryFile<T> {
        path: String,
        tag: T,
    }

    impl<T> Drop for TemporaryFile<T> {
        fn drop(&mut self) {
            REMOVED.set(self.path.clone());
        }
    }

    let files = |path: &str| {
        vec![TemporaryFile {
            path: path.into(),
            tag: 0u8,
        }]
    };
    let bytes = to_vec(&files("new")).unwrap();
    let read = from_slice_reusing(&bytes, files("old")).unwrap();
    assert_eq!(
        (read[0].path.as_str(), REMOVED.take().as_str()),
        ("new", "old")
    );
}
