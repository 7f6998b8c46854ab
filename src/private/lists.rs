//! Lists that are filtered on their way to the wire.

use crate::error::Result;
use crate::traits::list::{PackList, Sequence, Spacing, Together, WriteLoop};
use crate::traits::pack::{Encoder, Pack};
use crate::wire::coding::Dialect;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;

/// A list that can leave out its local elements.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no local and global elements",
    label = "`global_only` needs `Attributes`; for another list, use `filter`"
)]
pub trait GlobalOnly<D: Dialect>: PackList<D> {
    /// The number of global elements.
    fn global_count(&self) -> usize;

    /// Writes the global elements.
    fn pack_globals<S: Spacing, E: Encoder<D>, F: Framing>(
        &self,
        out: &mut E,
        framing: F,
    ) -> Result<()>;
}

/// The global elements of a list.
pub struct Globals<'a, L>(&'a L);

/// Wraps a list for the `global_only` rule.
#[inline(always)]
pub fn globals<'a, L: GlobalOnly<D>, D: Dialect>(
    out: &mut impl Encoder<D>,
    list: &'a L,
) -> Globals<'a, L> {
    out.note_loss(|| list.global_count() < list.item_count());
    Globals(list)
}

impl<L: Sequence> Sequence for Globals<'_, L> {
    type Item = L::Item;
    type Count = L::Count;
    type Spacing = L::Spacing;
}

impl<D: Dialect, L: GlobalOnly<D>> PackList<D> for Globals<'_, L> {
    const ITEM: Layout = L::ITEM;
    const IS_INLINED: bool = L::IS_INLINED;

    #[inline(always)]
    fn item_count(&self) -> usize {
        self.0.global_count()
    }

    #[inline(always)]
    fn pack_items<S: Spacing, E: Encoder<D>, F: Framing>(
        &self,
        out: &mut E,
        framing: F,
    ) -> Result<()> {
        self.0.pack_globals::<S, E, F>(out, framing)
    }
}

/// The elements of a list that pass a predicate.
pub struct Filtered<'a, T, P>(pub(crate) &'a [T], pub(crate) P);

/// Wraps a list for the `filter` rule.
#[inline(always)]
pub fn filtered<'a, T, P: Fn(&T) -> bool, D: Dialect>(
    out: &mut impl Encoder<D>,
    list: &'a [T],
    keep: P,
) -> Filtered<'a, T, P> {
    out.note_loss(|| !list.iter().all(&keep));
    Filtered(list, keep)
}

impl<T, P> Sequence for Filtered<'_, T, P> {
    type Item = T;
    type Count = i32;
    type Spacing = Together;
}

impl<D: Dialect, T: Pack<D>, P: Fn(&T) -> bool> PackList<D> for Filtered<'_, T, P> {
    const ITEM: Layout = T::LAYOUT;

    #[inline]
    fn item_count(&self) -> usize {
        self.0.iter().filter(|item| self.1(item)).count()
    }

    #[inline(always)]
    fn pack_items<S: Spacing, E: Encoder<D>, F: Framing>(
        &self,
        out: &mut E,
        framing: F,
    ) -> Result<()> {
        WriteLoop::<T, S, D>::stream(
            out,
            PackList::<D>::item_count(self),
            self.0.iter().filter(|item| self.1(item)),
            framing,
        )
    }
}
