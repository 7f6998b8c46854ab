//! `unpack(pack(x))` is `x` as transmitted, and packing that again gives the same bytes.

use std::fmt::Debug;

use opal_dss::testing::arbitrary::Arbitrary;
use opal_dss::testing::round_trip;
use opal_dss::{Buffer, Dialect, Mode, Opal, Pack, Pmix, UnpackOwned, View};

use crate::common::MODES;
use crate::common::model::{Transmit, assert_same};
use crate::common::types::{opal_types, opal_views, pmix_types, pmix_views, prrte_types, random};
use crate::properties::for_any;
use opal_dss::FromView;

fn round_trips<T, Random, D: Dialect>(dialect: D)
where
    T: Pack<D> + UnpackOwned<D> + Transmit + Debug + PartialEq,
    Random: for<'a> Arbitrary<'a> + Into<T> + Debug,
{
    for_any(|(value, run): (Random, Run<Random>)| {
        let (value, run): (T, Vec<T>) = (value.into(), run.0.into_iter().map(Into::into).collect());
        let arrived = round_trip(dialect, &value).unwrap();
        assert_same(&arrived, &value.as_transmitted(Mode::Plain));

        for mode in MODES {
            let (mut first, mut second) = (Buffer::new(dialect, mode), Buffer::new(dialect, mode));
            first.pack_slice(&run.packable_in(dialect, mode)).unwrap();
            let arrived: Vec<T> = first.unpack_slice().unwrap();
            first.finish().unwrap();
            assert_same(&arrived, &run.as_transmitted(mode));
            second.pack_slice(&arrived).unwrap();
            assert_eq!(second, first);
        }
    });
}

/// The values of one call: a few, or enough for the vector kernels.
#[derive(Debug)]
struct Run<T>(Vec<T>);

impl<'a, T: Arbitrary<'a>> Arbitrary<'a> for Run<T> {
    fn arbitrary(bytes: &mut arbitrary::Unstructured<'a>) -> arbitrary::Result<Self> {
        let most = *bytes.choose(&[3, 3, 3, 70])?;
        let values = (0..bytes.int_in_range(0..=most)?).map(|_| bytes.arbitrary());
        values.collect::<Result<_, _>>().map(Self)
    }
}

macro_rules! tests {
    ($($name:ident: $ty:ty,)*) => {$(
        #[test]
        fn $name() {
            round_trips::<$ty, random!($name: $ty), _>(DIALECT);
        }
    )*};
}

macro_rules! view_tests {
    ($($name:ident: $ty:ty,)*) => {paste::paste! {$(
        #[test]
        fn [<$name _view>]() {
            for_any(|(value, mode): (random!($name: $ty), Mode)| {
                let value = <$ty>::from(value);
                let mut buffer = Buffer::new(DIALECT, mode);
                buffer.pack(&value.packable_in(DIALECT, mode)).unwrap();
                let viewed = <$ty>::from_view(buffer.unpack::<View<'_, $ty>>().unwrap());
                buffer.finish().unwrap();
                assert_same(&viewed, &value.as_transmitted(mode));
            });
        }
    )*}};
}

mod opal {
    use super::*;

    const DIALECT: Opal = Opal;
    opal_types!(tests);
    opal_views!(view_tests);
}

#[cfg(feature = "pmix-views")]
mod pmix {
    use super::*;

    const DIALECT: Pmix = Pmix;
    pmix_types!(tests);
    prrte_types!(tests);
    pmix_views!(view_tests);
}
