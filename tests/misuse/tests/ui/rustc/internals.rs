use opal_dss::{Decoder, Encoder, Framing, Opal, Pack, Result, Unpack};

struct Prying;

impl Pack for Prying {
    fn pack_into<E: Encoder<Opal>, F: Framing>(&self, out: &mut E, _: F) -> Result<()> {
        out.put_int(7u8);
        Ok(())
    }
}

impl<'de> Unpack<'de> for Prying {
    fn unpack_from<R: Decoder<'de, Opal>, F: Framing>(input: &mut R, _: F) -> Result<Self> {
        input.take(1).map(|_| Self)
    }
}

fn main() {}

// says: error[E0624]
// says: `put_int` is private
// says: `take` is private
