//! A failure or a panic leaves none of its work behind.

use std::panic::{AssertUnwindSafe, catch_unwind};

use opal_dss::AttributeScope::Global;
#[cfg(feature = "opal")]
use opal_dss::opal::{Attribute, AttributeKey, Attributes};
use opal_dss::{Buffer, Encoder, Framing, Opal, Pack, Result, Tail, Unpack};

/// Sends its value, or else a 0.
struct OrZero<T>(T);

impl<T: Pack> Pack for OrZero<T> {
    fn pack_into<E: Encoder<Opal>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
        match catch_unwind(AssertUnwindSafe(|| out.pack(&self.0, framing))) {
            Ok(Ok(())) => Ok(()),
            _ => out.pack(&0u8, framing),
        }
    }
}

#[derive(Debug, PartialEq, Pack, Unpack)]
struct Fragile(#[dss(check = |number| if *number == 0 { panic!("zero") } else { Ok(()) })] u8);

fn bytes_of(value: &impl Pack) -> Vec<u8> {
    let mut buffer = Buffer::plain();
    buffer.pack(value).unwrap();
    buffer.as_bytes().to_vec()
}

#[test]
fn a_hand_written_impl_can_go_on_after_a_failed_pack() {
    let expected = bytes_of(&(7u8, 0u8, 9u8));
    assert_eq!(
        bytes_of(&(7u8, OrZero((1u32, vec!["a", "b\0"])), 9u8)),
        expected
    );
    assert_eq!(
        bytes_of(&(7u8, OrZero((Tail::default(), "\0")), 9u8)),
        expected
    );
    assert_eq!(
        bytes_of(&(7u8, OrZero((vec![1u8; 999], Fragile(0))), 9u8)),
        expected
    );
}

#[test]
fn failed_packs_use_up_no_depth() {
    let failures: Vec<_> = (0..100).map(|_| OrZero(vec![vec!["\0"]])).collect();
    assert_eq!(bytes_of(&failures).len(), 8 + 100 * 5);
}

#[test]
fn a_panic_in_unpack_extend_leaves_the_vector_and_the_position() {
    let mut buffer = Buffer::plain();
    buffer.pack_slice(&[1u8, 2, 0]).unwrap();
    let mut kept = vec![Fragile(9)];
    catch_unwind(AssertUnwindSafe(|| buffer.unpack_slice_extend(&mut kept))).unwrap_err();
    assert_eq!(kept, [Fragile(9)]);
    assert_eq!(buffer.unpack_slice::<u8>().unwrap(), [1, 2, 0]);
}

#[cfg(feature = "opal")]
#[test]
fn a_panic_in_extend_leaves_the_attributes() {
    let attribute = |key| Attribute::new(AttributeKey(key), 7u8, Global);
    for len in [1, 10, 100] {
        let before: Attributes = (0..len).map(attribute).collect();
        let mut attributes = before.clone();
        let more = (200..).map(|key| {
            if key < 203 {
                attribute(key)
            } else {
                panic!("spent")
            }
        });
        catch_unwind(AssertUnwindSafe(|| attributes.extend(more))).unwrap_err();
        assert_eq!(attributes, before);
    }
}
