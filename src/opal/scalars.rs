//! The DSS's remaining scalar types.

use crate::error::Result;
use crate::macros::named::named;
use crate::traits::pack::{Encoder, Pack, schema};
use crate::traits::unpack::{Decoder, Unpack};
use crate::traits::view::own_views;
use crate::types::Int;
use crate::wire::coding::Opal;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;

named! {
    /// A type id that is packed as a value.
    #[dss(id = 21, dialect = opal)]
    pub struct DataType(u8);

    /// The outcome of an operation: 0, or one of Open MPI's negative error codes.
    #[dss(id = 32, dialect = opal)]
    pub struct Status(#[dss(bits = Int)] i32);
    values { SUCCESS = 0, ERROR = -1, ERR_BAD_PARAM = -5, ERR_NOT_FOUND = -13 }

    /// The integer type that Open MPI's runtime uses for counts and indices: C's `orte_std_cntr_t`.
    #[dss(id = 101, dialect = opal)]
    pub struct StdCntr(i32);

    /// The exit code of a proc or a job.
    #[dss(id = 105, dialect = opal)]
    pub struct ExitCode(i32);
}

/// The DSS's null type, which takes one byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Null;

own_views!(Null);

impl Pack for Null {
    const LAYOUT: Layout = Layout::at_least(1)
        .named("null")
        .with_id::<Opal>(22, 22)
        .lossless();
    schema!(Schema::new(&<Self as Pack>::LAYOUT, Shape::Null));

    fn pack_into<E: Encoder<Opal>, F: Framing>(&self, out: &mut E, _: F) -> Result<()> {
        out.put_int(0u8);
        Ok(())
    }
}

impl<'de> Unpack<'de> for Null {
    const LAYOUT: Layout = <Self as Pack>::LAYOUT;

    fn unpack_from<R: Decoder<'de, Opal>, F: Framing>(input: &mut R, _: F) -> Result<Self> {
        input.take_int::<u8>().map(|_| Self)
    }
}
