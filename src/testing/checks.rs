//! Checks that a type's `Pack` and `Unpack` agree.

use alloc::string::ToString;
use core::fmt::Debug;

use crate::buffer::Buffer;
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Limits;
use crate::reader::Reader;
use crate::traits::pack::Pack;
use crate::traits::unpack::UnpackOwned;
use crate::wire::coding::Coding;
use crate::wire::mode::Mode;

/// Sends a value through a buffer of each mode, and returns it as it arrives.
///
/// The result equals `value` unless a rule leaves something out. This
/// function cannot know which losses you expect, so compare the two yourself. A value that holds
/// bytes of one mode, as a nested buffer or unknown fields do, is sent in that mode alone.
///
/// # Errors
///
/// If packing refuses the value, as it does a `String` with a NUL inside.
///
/// # Panics
///
/// If what was packed does not unpack, leaves bytes over, or packs again to other bytes; if the two
/// modes deliver different values; or if a refused value leaves bytes in the buffer.
#[track_caller]
pub fn round_trip<T, D>(dialect: D, value: &T) -> Result<T>
where
    T: Pack<D::Dialect> + UnpackOwned<D::Dialect> + Debug,
    D: Coding,
{
    let call = Trial::<T, D>::of_one(dialect);
    let is_mismatch = |error: &Error| *error.kind() == ErrorKind::ModeMismatch;
    let ((plain, arrived), (_, arrived_described)) = match [Mode::Plain, Mode::Described]
        .map(|mode| call.send(mode, value))
    {
        [Ok((_, arrived)), Err(error)] | [Err(error), Ok((_, arrived))] if is_mismatch(&error) => {
            return Ok(arrived);
        }
        [plain, described] => (plain?, described?),
    };
    let again = call.packed(Mode::Plain, &arrived_described);
    assert!(
        again == Ok(plain) || again.is_err_and(|error| is_mismatch(&error)),
        "the modes disagree\n    plain: {arrived:?}\ndescribed: {arrived_described:?}"
    );
    Ok(arrived)
}

/// Checks that unpacking arbitrary bytes as a `T` is well behaved, in each mode: any value that
/// comes out can be packed, and a second round trip gives the same bytes.
///
/// A type with an id is also read as a call of any count. Bytes that do not decode pass the check.
///
/// # Panics
///
/// If a value that was read cannot be packed or does not pack to the same bytes twice, or if an error
/// moves the reader or points outside the input.
#[track_caller]
pub fn check_bytes<T, D>(dialect: D, bytes: &[u8])
where
    T: Pack<D::Dialect> + UnpackOwned<D::Dialect> + Debug,
    D: Coding,
{
    for mode in [Mode::Plain, Mode::Described] {
        Trial::<T, D>::of_one(dialect).receive(mode, bytes);
        if const { <T as Pack<D::Dialect>>::LAYOUT.id.is_some() } {
            let of_many = Trial {
                dialect,
                pack: |buffer, values: &alloc::vec::Vec<T>| buffer.pack_slice(values),
                unpack: |reader| reader.unpack_slice(),
            };
            of_many.receive(mode, bytes);
        }
    }
}

/// One way to pack a `T`, and the matching way to unpack it.
struct Trial<T, D: Coding> {
    dialect: D,
    pack: fn(&mut Buffer<D>, &T) -> Result<()>,
    unpack: fn(&mut Reader<'_, D>) -> Result<T>,
}

impl<T: Pack<D::Dialect> + UnpackOwned<D::Dialect>, D: Coding> Trial<T, D> {
    fn of_one(dialect: D) -> Self {
        Self {
            dialect,
            pack: Buffer::pack,
            unpack: |reader| reader.unpack(),
        }
    }
}

impl<T: Debug, D: Coding> Trial<T, D> {
    #[track_caller]
    fn packed(&self, mode: Mode, value: &T) -> Result<Buffer<D>> {
        let mut buffer = Buffer::new(self.dialect, mode);
        let packed = (self.pack)(&mut buffer, value);
        assert!(
            packed.is_ok() || buffer.as_bytes().is_empty(),
            "refusing {value:?} left bytes in {buffer:?}"
        );
        packed.map(|()| buffer)
    }

    /// Gives the bytes of a value, and what a reader makes of them.
    #[track_caller]
    fn send(&self, mode: Mode, value: &T) -> Result<(Buffer<D>, T)> {
        let first = self.packed(mode, value)?;
        // The packed value can be shorter than its original input, and would then get too low a
        // heap limit.
        let mut reader = first.reader().with_limits(Limits {
            expansion: usize::MAX,
            ..Limits::DEFAULT
        });
        let read = (self.unpack)(&mut reader).and_then(|read| reader.finish().map(|()| read));
        let arrived = match read {
            Ok(arrived) => arrived,
            Err(error) => {
                panic!(
                    "what was packed does not unpack: {error}\n sent: {value:?}\nbytes: {first:?}"
                )
            }
        };
        let second = self.packed(mode, &arrived);
        assert!(
            second.as_ref() == Ok(&first),
            "packing again gives other bytes\n   sent: {value:?}\narrived: {arrived:?}\n  first: {first:?}\n second: {second:?}"
        );
        Ok((first, arrived))
    }

    #[track_caller]
    fn receive(&self, mode: Mode, bytes: &[u8]) {
        let mut reader = Reader::new(self.dialect, mode, bytes);
        match (self.unpack)(&mut reader) {
            Ok(value) => {
                // A reader takes the types that a coding lacks, since they may have been stored.
                if let Err(error) = self.send(mode, &value)
                    && !matches!(error.kind(), ErrorKind::NotInCoding(_))
                {
                    panic!("what was read as {mode} does not pack: {error}\nread: {value:?}");
                }
            }
            Err(error) => {
                let error_text = error.to_string();
                assert!(reader.position() == 0, "{error_text}: the reader moved");
                assert!(
                    error.offset().is_some_and(|at| at <= bytes.len()),
                    "{error_text}: the input has only {} bytes",
                    bytes.len()
                );
            }
        }
    }
}
