//! The checks of one type in one dialect, behind function pointers.

use std::fmt::Debug;

use arbitrary::{Arbitrary, Unstructured};
use opal_dss::dynamic::Type;
use opal_dss::testing::{check_bytes, round_trip};
use opal_dss::{Buffer, Dialect, Mode, Pack, Reader, Result, UnpackOwned};

use crate::agreement::assert_dynamic_agrees;
use crate::common::MODES;
use crate::common::model::{Transmit, assert_same};

/// A type in a dialect.
pub struct Subject {
    /// The dialect's name and the type's.
    pub name: (&'static str, &'static str),
    /// Whatever decodes from these bytes encodes to a fixed point.
    pub raw_bytes: fn(&[u8]),
    /// A random value arrives as the model says.
    pub round_trip: fn(&[u8]),
    /// The dynamic decoder makes of these bytes what the typed one does.
    pub dynamic: fn(&[u8]),
    /// The bytes of a random value, if it packs.
    pub sample: fn(&[u8], Mode) -> Option<Vec<u8>>,
}

impl Subject {
    /// `MAY_REFUSE` is for a type with random values that cannot be packed.
    pub(crate) fn of<T, Random, D: Dialect, const MAY_REFUSE: bool>(name: &'static str) -> Self
    where
        T: Pack<D> + UnpackOwned<D> + Transmit + Debug + PartialEq,
        Random: for<'a> Arbitrary<'a> + Into<T>,
    {
        Self {
            name: (D::NAME, name),
            raw_bytes: |bytes| check_bytes::<T, D>(D::default(), bytes),
            round_trip: |bytes| {
                let Some(value) = random::<Random>(bytes).map(Into::<T>::into) else {
                    return;
                };
                match round_trip(D::default(), &value) {
                    Ok(arrived) => assert_same(&arrived, &value.as_transmitted(Mode::Plain)),
                    Err(error) => assert!(MAY_REFUSE, "{error}: {value:?}"),
                }
            },
            dynamic: |bytes| {
                for mode in MODES {
                    assert_dynamic_agrees(Type::of::<T>(), copy::<T, D>, mode, bytes);
                }
            },
            sample: |bytes, mode| {
                let mut buffer = Buffer::new(D::default(), mode);
                buffer.pack::<T>(&random::<Random>(bytes)?.into()).ok()?;
                Some(buffer.as_bytes().to_vec())
            },
        }
    }
}

fn random<T: for<'a> Arbitrary<'a>>(bytes: &[u8]) -> Option<T> {
    Unstructured::new(bytes).arbitrary().ok()
}

/// Reads what the dynamic decoder takes for one unit, and packs it again.
fn copy<T: Pack<D> + UnpackOwned<D>, D: Dialect>(reader: &mut Reader<'_, D>) -> Result<Buffer<D>> {
    let mut buffer = Buffer::new(D::default(), reader.mode());
    let packed = match Type::<D>::of::<T>().id() {
        Some(_) => buffer.pack_slice(&reader.unpack_vec::<T>()?),
        None => buffer.pack(&reader.unpack::<T>()?),
    };
    packed.expect("what was read packs");
    Ok(buffer)
}

/// Splits an input into the entry that its first byte picks, and the rest.
pub fn pick<'a, 'b, T>(table: &'a [T], input: &'b [u8]) -> Option<(&'a T, &'b [u8])> {
    let (&index, rest) = input.split_first()?;
    Some((table.get(usize::from(index))?, rest))
}
