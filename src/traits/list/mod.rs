//! Lists: a count, and then the elements as one run or one by one.

mod collection;
mod count;
mod keys;
mod read;
mod refill;
mod write;

pub use self::collection::{Elements, FromElements};
pub(crate) use self::collection::{elements, refill_as_vec, sorted, unpack_through_vec};
pub use self::count::*;
pub(crate) use self::keys::{note_column, pack_entries, pack_keys, repeated};
pub(crate) use self::read::{ReadLoop, endless};
pub use self::refill::{refill_announced, refill_call, refill_counted, refill_rest};
pub(crate) use self::write::{WriteLoop, until_refused};
use crate::error::Result;
use crate::traits::pack::Encoder;
use crate::traits::unpack::Decoder;
use crate::wire::coding::Dialect;
use crate::wire::framing::Framing;
use crate::wire::int::Integer;
use crate::wire::layout::{Keys, Layout};

/// Whether a list's elements share one header, or have one each.
pub trait Spacing {
    /// Whether each element has its own header.
    const EACH: bool = true;
    /// Whether there is no count, and the elements go on until the input ends.
    const TO_THE_END: bool = false;
}

/// The elements form one run, with one header.
pub struct Together;

/// Each element has its own header, as under the `each` rule.
pub struct Each;

/// Each element has its own header and there is no count, as under `count = rest`.
pub(crate) struct ToTheEnd;

impl Spacing for Together {
    const EACH: bool = false;
}

impl Spacing for Each {}

impl Spacing for ToTheEnd {
    const TO_THE_END: bool = true;
}

/// A list type, with the layout that it has by default.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list",
    label = "this rule needs a `Vec`, a slice, a `TextList` or `Attributes`"
)]
pub trait Sequence {
    /// The type of an element.
    type Item;
    /// The type of the count.
    type Count: Integer;
    /// Whether the elements share one header.
    type Spacing: Spacing;
    /// What may not repeat, if anything.
    const KEYS: Option<Keys> = None;
}

/// Writes a list's elements. The caller has written the count, and the header of a run.
#[diagnostic::on_unimplemented(message = "the list `{Self}` cannot be packed in the `{D}` dialect")]
pub trait PackList<D: Dialect>: Sequence {
    /// The layout of an element.
    const ITEM: Layout;

    /// Whether writing the elements is so little code that it needs no function of its own.
    const IS_INLINED: bool = false;

    /// How many elements are sent.
    fn item_count(&self) -> usize;

    /// Writes the elements.
    fn pack_items<S: Spacing, E: Encoder<D>, F: Framing>(
        &self,
        out: &mut E,
        framing: F,
    ) -> Result<()>;
}

/// Reads a list's elements. The caller has read the count, and the header of a run.
#[diagnostic::on_unimplemented(
    message = "the list `{Self}` cannot be unpacked in the `{D}` dialect"
)]
pub trait UnpackList<'de, D: Dialect>: Default {
    /// The layout of an element.
    const ITEM: Layout;

    /// Whether reading the elements is so little code that it needs no function of its own.
    const IS_INLINED: bool = false;

    /// Reads `count` elements. If they run to the end, `count` is 0.
    fn unpack_items<S: Spacing, R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        count: usize,
        framing: F,
    ) -> Result<Self>;

    /// Like `unpack_items`, but keeps what it can of this list's storage.
    #[inline(always)]
    fn refill_items<S: Spacing, R: Decoder<'de, D>, F: Framing>(
        &mut self,
        input: &mut R,
        count: usize,
        framing: F,
    ) -> Result<()> {
        Self::unpack_items::<S, R, F>(input, count, framing).map(|list| *self = list)
    }

    /// Refills the list with no elements.
    #[inline(always)]
    fn empty(&mut self, _input: &mut impl Decoder<'de, D>) -> Result<()> {
        *self = Self::default();
        Ok(())
    }
}

/// Gives a list type its default layout: its count, then its elements.
macro_rules! pack_as_list {
    (impl[$($generics:tt)*] $dialect:ty, $list:ty, $item:ty) => {
        impl<$($generics)*> $crate::traits::pack::Pack<$dialect> for $list {
            const LAYOUT: Layout = Layout::HEADED;
            $crate::traits::pack::schema!(Schema::unnamed(&[Field::new("", schema_of::<$item, $dialect>).list(
                Count::Own(SchemaRef::Derived(schema_of::<<Self as $crate::traits::list::Sequence>::Count, $dialect>)),
                <<Self as $crate::traits::list::Sequence>::Spacing as $crate::traits::list::Spacing>::EACH,
            ).keyed(<Self as $crate::traits::list::Sequence>::KEYS)]));

            #[inline(always)]
            fn pack_into<E: Encoder<$dialect>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
                use $crate::traits::list::{Sequence, pack_counted};
                pack_counted::<<Self as Sequence>::Count, <Self as Sequence>::Spacing, Self, $dialect>(out, self, framing)
            }
        }
    };
}
pub(crate) use pack_as_list;

/// The reverse of [`pack_as_list`], for a type that reads the layout of `$like`.
macro_rules! unpack_as_list {
    (impl[$($generics:tt)*] $de:lifetime, $dialect:ty, $list:ty, like $like:ty $(, where $($bound:tt)*)?) => {
        impl<$($generics)*> $crate::traits::unpack::Unpack<$de, $dialect> for $list $(where $($bound)*)? {
            const LAYOUT: Layout = Layout::HEADED;

            #[inline(always)]
            fn unpack_from<R: Decoder<$de, $dialect>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
                use $crate::traits::list::{Sequence, unpack_counted};
                unpack_counted::<<$like as Sequence>::Count, <$like as Sequence>::Spacing, Self, $dialect>(input, framing)
            }

            #[inline(always)]
            fn refill<R: Decoder<$de, $dialect>, F: Framing>(&mut self, input: &mut R, _: &mut $crate::traits::unpack::Run, framing: F) -> Result<()> {
                use $crate::traits::list::{Sequence, refill_counted};
                refill_counted::<<$like as Sequence>::Count, <$like as Sequence>::Spacing, Self, $dialect>(input, self, framing)
            }
        }
    };
}
pub(crate) use unpack_as_list;
