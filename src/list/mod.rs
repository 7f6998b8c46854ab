//! Lists: a count, and then the elements as one run or one by one.

mod collection;
mod count;
mod read;
mod write;

pub use self::collection::{Elements, FromElements};
pub(crate) use self::collection::{elements, sorted, unpack_through_vec};
pub use self::count::*;
pub(crate) use self::read::{ReadLoop, endless};
pub(crate) use self::write::WriteLoop;
use crate::error::Result;
use crate::pack::Encoder;
use crate::unpack::Decoder;
use crate::wire::dialect::Dialect;
use crate::wire::framing::Framing;
use crate::wire::int::Integer;
use crate::wire::layout::Layout;

/// How a list's elements lie on the wire.
pub trait Spacing {
    /// Whether each has its own header.
    const EACH: bool = true;
    /// Whether there is no count, and they go on until the input ends.
    const TO_THE_END: bool = false;
}

/// One run, with one header.
pub struct Together;

/// The `each` rule.
pub struct Each;

/// The `count = rest` rule.
pub(crate) struct ToTheEnd;

impl Spacing for Together {
    const EACH: bool = false;
}

impl Spacing for Each {}

impl Spacing for ToTheEnd {
    const TO_THE_END: bool = true;
}

/// A list type, with the layout that it has where no rule says otherwise.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list",
    label = "this rule needs a `Vec`, a slice, a `TextList` or `Attributes`"
)]
pub trait Sequence {
    /// The type of an element.
    type Item;
    /// The type of the count.
    type Count: Integer;
    /// How the elements lie.
    type Spacing: Spacing;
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

    /// Writes them.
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
}

/// Gives a list type its default layout: its count, then its elements.
macro_rules! pack_as_list {
    (impl[$($generics:tt)*] $dialect:ty, $list:ty, $item:ty) => {
        impl<$($generics)*> $crate::pack::Pack<$dialect> for $list {
            const LAYOUT: Layout = Layout::HEADED;
            const HOLDS_BARE_FLOATS: bool = <$item as $crate::pack::Pack<$dialect>>::HOLDS_BARE_FLOATS;
            const SCHEMA: &'static $crate::schema::Schema = {
                use $crate::list::{Sequence, Spacing};
                use $crate::pack::schema_of;
                use $crate::schema::{Count, Field, Schema};
                &Schema::unnamed(&[Field::new("", schema_of::<$item, $dialect>).list(
                    Count::Own(schema_of::<<Self as Sequence>::Count, $dialect>),
                    <<Self as Sequence>::Spacing as Spacing>::EACH,
                )])
            };

            #[inline(always)]
            fn pack_into<E: Encoder<$dialect>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
                use $crate::list::{Sequence, pack_counted};
                pack_counted::<<Self as Sequence>::Count, <Self as Sequence>::Spacing, Self, $dialect>(out, self, framing)
            }
        }
    };
}
pub(crate) use pack_as_list;

/// The reverse of [`pack_as_list`], for a type that reads the layout of `$like`.
macro_rules! unpack_as_list {
    (impl[$($generics:tt)*] $de:lifetime, $dialect:ty, $list:ty, like $like:ty $(, where $($bound:tt)*)?) => {
        impl<$($generics)*> $crate::unpack::Unpack<$de, $dialect> for $list $(where $($bound)*)? {
            const LAYOUT: Layout = Layout::HEADED;

            #[inline(always)]
            fn unpack_from<R: Decoder<$de, $dialect>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
                use $crate::list::{Sequence, unpack_counted};
                unpack_counted::<<$like as Sequence>::Count, <$like as Sequence>::Spacing, Self, $dialect>(input, framing)
            }
        }
    };
}
pub(crate) use unpack_as_list;
