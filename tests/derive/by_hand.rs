//! The bytes of hand-written impls, and of a count whose type is the user's.

use opal_dss::{
    Bare, Call, Decoder, Dialect, Encoder, Framing, Integer, Mode, Opal, Pack, Pmix, Result,
    Tagged, Unpack,
};

use crate::support::*;

/// One byte in each framing, and one in the framing that it is given.
#[derive(Debug, PartialEq)]
struct Framed([u8; 4]);

impl<D: Dialect> Pack<D> for Framed {
    fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
        out.pack(&self.0[0], Bare)?;
        out.pack(&self.0[1], Tagged)?;
        out.pack(&self.0[2], Call)?;
        out.pack(&self.0[3], framing)
    }
}

impl<'de, D: Dialect> Unpack<'de, D> for Framed {
    fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
        let (bare, tagged) = (input.unpack(Bare)?, input.unpack(Tagged)?);
        Ok(Self([
            bare,
            tagged,
            input.unpack(Call)?,
            input.unpack(framing)?,
        ]))
    }
}

#[test]
fn each_value_of_a_list_writes_its_own_framing() {
    let (list, each) = (
        vec![Framed([1, 2, 3, 4]), Framed([1, 2, 3, 4])],
        "01 t12 02 1x12 03 1x12 04",
    );
    packs_to(Opal, &list, &format!("1x9 00000002 {each} {each}"));
    packs_to(Pmix, &list, &format!("1x9 04 {each} {each}"));
    assert_eq!(recast::<Vec<Framed>, _>(Opal, Mode::Described, &list), list);
}

#[test]
fn a_count_can_be_a_newtype() {
    #[derive(Clone, Copy, Pack, Unpack)]
    #[dss(id = 152)]
    struct Slots(u16);

    impl Integer for Slots {
        const BITS: u32 = 16;

        fn to_i128(self) -> i128 {
            self.0.into()
        }

        fn wrapping_from(number: i128) -> Self {
            Self(number as u16)
        }
    }

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(framing = bare)]
    struct Counted(#[dss(count = Slots)] Vec<u8>);

    pinned(&Counted(vec![9]), "t13 0001 09", "01 09");
}
