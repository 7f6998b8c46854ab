//! Vectors and slices: an `int32` count, then one run.

use alloc::vec::Vec;

use crate::error::Result;
use crate::list::{Spacing, UnpackList, pack_as_list, unpack_as_list};
use crate::pack::{Encoder, Pack};
use crate::unpack::{Decoder, Unpack};
use crate::view::{List, Viewable};
use crate::wire::dialect::Dialect;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;

pack_as_list!(impl[D: Dialect, T: Pack<D>] D, [T], T);
pack_as_list!(impl[D: Dialect, T: Pack<D>] D, Vec<T>, T);
unpack_as_list!(impl['de, D: Dialect, T: Unpack<'de, D>] 'de, D, Vec<T>, like Self);
unpack_as_list!(impl['de: 'a, 'a, D: Dialect] 'de, D, &'a [u8], like Self);

impl<T: Viewable> Viewable for Vec<T> {
    type View<'a> = List<'a, T::View<'a>>;
}

impl Viewable for &[u8] {
    type View<'a> = &'a [u8];
}

impl<'de: 'a, 'a, D: Dialect> UnpackList<'de, D> for &'a [u8] {
    const ITEM: Layout = <u8 as Unpack<'de, D>>::LAYOUT;
    const IS_INLINED: bool = true;

    #[inline(always)]
    fn unpack_items<S: Spacing, R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        count: usize,
        _: F,
    ) -> Result<Self> {
        const {
            assert!(
                !S::EACH,
                "a borrowed `&[u8]` has to be one run; use `Vec<u8>` for this rule"
            )
        };
        input.admit(count, 1)?;
        input.take(count)
    }
}
