//! Every vector, cut at every length.

use opal_dss::dynamic::Registry;
use opal_dss::{Buffer, Dialect, ErrorKind, Mode, Opal, Pmix, Reader, Result, View};

use crate::common::calls;
use crate::common::cases::{self, Call};
use crate::common::types::{opal_views, pmix_views, prrte_types};
use crate::vectors::for_each_buffer;

/// Cuts `bytes`, which `read` takes unit by unit. The units before a cut are read, a cut between two
/// is a clean end, and any other is a truncation that leaves the position.
fn cut_everywhere<D: Dialect, U>(
    dialect: D,
    mode: Mode,
    bytes: &[u8],
    units: &[U],
    read: impl Fn(&mut Reader<'_, D>, &U) -> Result<()>,
) {
    let mut whole = Reader::new(dialect, mode, bytes);
    for unit in units {
        let start = whole.position();
        read(&mut whole, unit).unwrap();
        for len in start..whole.position() {
            let mut reader = Reader::new(dialect, mode, &bytes[..len]);
            let error = units
                .iter()
                .try_for_each(|unit| read(&mut reader, unit))
                .expect_err("a cut buffer was read whole");
            let as_expected = match error.kind() {
                ErrorKind::End => len == start,
                ErrorKind::Truncated { needed, remaining } => len > start && needed > remaining,
                _ => false,
            };
            assert!(as_expected, "cut at {len}: {error}");
            assert!(
                (start..=len).contains(&error.offset().unwrap()),
                "cut at {len}: {error}"
            );
            assert_eq!(reader.position(), start, "cut at {len}: {error}");
        }
    }
    whole.finish().unwrap();
}

macro_rules! cuts {
    ($module:ident, $dialect:ident, $views:ident) => {
        mod $module {
            use super::*;

            fn cut_every_vector(read: impl Fn(&mut Reader<'_, $dialect>, &Call) -> Result<()>) {
                for_each_buffer(cases::$module(), |case, mode| {
                    cut_everywhere($dialect, mode, case.bytes(mode), &case.calls, &read);
                });
            }

            fn read_typed(reader: &mut Reader<'_, $dialect>, call: &Call) -> Result<()> {
                (calls::$module(&call.type_name).copy)(
                    reader,
                    &mut Buffer::new($dialect, reader.mode()),
                )
            }

            #[test]
            fn typed() {
                cut_every_vector(read_typed);
            }

            #[test]
            fn dynamic() {
                let registry = Registry::$module();
                cut_every_vector(|reader, call| {
                    registry.by_name(&call.type_name).unwrap().unpack(reader)?;
                    Ok(())
                });
            }

            #[test]
            fn views() {
                cut_every_vector(|reader, call| {
                    let view: Option<Read<$dialect>> = $views!(view_readers)(&call.type_name);
                    match view {
                        Some(read) => read(reader),
                        None => read_typed(reader, call),
                    }
                });
            }
        }
    };
}

type Read<D> = fn(&mut Reader<'_, D>) -> Result<()>;

macro_rules! view_readers {
    ($($name:ident: $ty:ty,)*) => {
        |name: &str| -> Option<Read<_>> {
            match name {
                $(stringify!($name) => Some(|reader| reader.unpack_slice_view::<View<'_, $ty>>().map(drop)),)*
                _ => None,
            }
        }
    };
}

cuts!(opal, Opal, opal_views);
#[cfg(feature = "pmix-views")]
cuts!(pmix, Pmix, pmix_views);

#[test]
fn prrte_objects() {
    macro_rules! readers {
        ($($name:ident: $ty:ty,)*) => {
            [$((stringify!($name), |reader| reader.unpack::<$ty>().map(drop))),*]
        };
    }
    let typed: [(&str, Read<Pmix>); 5] = prrte_types!(readers);
    let registry = Registry::pmix();
    for_each_buffer(cases::prrte(), |case, mode| {
        let (name, bytes) = (cases::prrte_type(case), case.bytes(mode));
        let (_, read) = typed.iter().find(|(known, _)| *known == name).unwrap();
        cut_everywhere(Pmix, mode, bytes, &[read], |reader, read| read(reader));

        let ty = registry.by_name(&name).unwrap();
        cut_everywhere(Pmix, mode, bytes, &[ty], |reader, ty| {
            Ok(ty.unpack(reader).map(drop)?)
        });
    });
}
