//! The standard traits of the library's own containers.

use opal_dss::AttributeScope::{Global, Local};
use opal_dss::opal::{Attribute, AttributeKey, Attributes, AttributesView};
use opal_dss::{Buffer, Bytes, Text, TextList, TextListView, TextRef, from_slice, prrte, to_vec};

#[test]
fn lists_and_their_views_can_be_looped_over() {
    let attribute = |key, scope| Attribute::new(AttributeKey(key), 7u8, scope);
    let mixed = [attribute(1, Global), attribute(2, Local)];
    let attributes = Attributes::from_iter(mixed.clone());
    assert_eq!(Vec::from_iter(&attributes), mixed);

    let bytes = to_vec(&(attributes, TextList::from(["a", "b"]))).unwrap();
    let (attributes, texts): (AttributesView, TextListView) = from_slice(&bytes).unwrap();
    assert!(attributes.into_iter().map(|it| it.key.0).eq([1, 2]));
    assert_eq!(Vec::from_iter(&texts), ["a", "b"]);
}

#[test]
fn prrte_attributes_extend_and_find() {
    let attribute = |key| prrte::Attribute {
        key: prrte::AttributeKey(key),
        value: true.into(),
        scope: Global,
    };
    let mut attributes = prrte::Attributes::new();
    attributes.extend([attribute(1), attribute(2)]);
    assert_eq!(attributes.find(2.into()), Some(&attribute(2)));
    assert_eq!(attributes.find(3.into()), None);
    assert_eq!((&attributes).into_iter().count(), 2);
}

#[test]
fn text_is_parsed_and_borrowed() {
    let text: Text = "node001".parse().unwrap();
    assert_eq!(text.as_text_ref(), TextRef::new("node001"));
    assert_eq!(Text::NULL.as_text_ref(), TextRef::NULL);
}

#[test]
fn a_buffer_lends_lists_and_gives_its_bytes() {
    let mut buffer = Buffer::plain();
    buffer.pack_slice(&[1u8, 2]).unwrap();
    buffer.pack_slice(&["a"]).unwrap();
    buffer.pack(&9u8).unwrap();
    assert_eq!(buffer.unpack_slice_bytes(), Ok(&[1, 2][..]));
    assert!(buffer.unpack_slice_view::<&str>().unwrap().iter().eq(["a"]));
    assert_eq!(buffer.as_ref().len(), 21);
    assert_eq!(Bytes::from(buffer), [0, 0, 0, 1, 9][..]);
}
