//! Types that were written for `Pmix` serve its v3 coding as they are.

#[cfg(feature = "dynamic")]
use opal_dss::dynamic::Registry;
#[cfg(feature = "pmix")]
use opal_dss::pmix::Rank;
use opal_dss::{
    Buffer, Decoder, Encoder, ErrorKind, Framing, Int, Mode, Pack, Pmix, PmixV3, Reader, Result,
    Size, TextList, UnknownVariant, Unpack,
};

/// It has impls for that one dialect only.
#[derive(Debug, PartialEq)]
struct ByHand(u16);

impl Pack<Pmix> for ByHand {
    fn pack_into<E: Encoder<Pmix>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
        out.pack(&self.0, framing)
    }
}

impl<'de> Unpack<'de, Pmix> for ByHand {
    fn unpack_from<R: Decoder<'de, Pmix>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
        input.unpack(framing).map(Self)
    }
}

#[cfg(feature = "pmix")]
#[derive(Debug, PartialEq, Pack, Unpack)]
#[dss(id = 500, dialect = pmix)]
struct Group {
    rank: Rank,
    port: ByHand,
    #[dss(count = Size)]
    members: Vec<Member>,
}

#[cfg(feature = "pmix")]
#[derive(Debug, PartialEq, Pack, Unpack)]
#[dss(dialect = pmix)]
struct Member {
    nice: Int,
    subgroup: Option<Box<Group>>,
}

#[cfg(feature = "pmix")]
#[test]
fn a_type_of_the_pmix_dialect_packs_in_v3() {
    let member = Member {
        nice: Int(-1),
        subgroup: None,
    };
    let group = Group {
        rank: Rank(300),
        port: ByHand(7),
        members: vec![member],
    };
    let fields: [&[u8]; 5] = [
        &[0, 9, 0, 0, 0, 1, 1, 0xf4],
        &[0, 0, 1, 0x2c, 0, 7],
        &[0, 15, 0, 0, 0, 0, 0, 0, 0, 1],
        &[0, 9, 0xff, 0xff, 0xff, 0xff],
        &[0],
    ];
    assert_eq!(PmixV3::DESCRIBED.to_vec(&group), Ok(fields.concat()));
    assert_eq!(
        PmixV3::DESCRIBED.packed_size(&group),
        Ok(fields.concat().len())
    );
    assert_eq!(PmixV3::DESCRIBED.from_slice(&fields.concat()), Ok(group));
}

/// Its condition and its serde field are read back, by code that a schema reaches through pointers.
#[derive(Debug, PartialEq, Pack, Unpack)]
#[dss(view, extensible, discard_unknown)]
struct Ruled {
    #[dss(mask = 0x0f00)]
    status: u16,
    #[dss(when = *status == 0x0100)]
    ranks: Vec<u32>,
    argv: TextList,
    #[dss(serde)]
    pair: (u32, String),
}

#[cfg(feature = "pmix")]
#[cfg(feature = "dynamic")]
#[test]
fn the_typed_view_and_dynamic_readers_agree_in_v3() {
    let sent = |status| Ruled {
        status,
        ranks: (0..100).collect(),
        argv: ["a", "bc"].into(),
        pair: (300, "d".into()),
    };
    let mut registry = Registry::pmix_v3();
    registry.register::<Ruled>().unwrap();
    let ty = registry.by_name("ruled").unwrap();

    let mut buffer = Buffer::new(PmixV3, Mode::Plain);
    assert_eq!(
        buffer.pack(&sent(0x0201)).unwrap_err().kind(),
        &ErrorKind::WouldDrop
    );
    buffer.pack(&sent(0x0101)).unwrap();
    assert_eq!(buffer.peek_value(), Ok(sent(0x0100)));
    assert!(
        buffer
            .peek_value::<RuledView>()
            .unwrap()
            .ranks
            .iter()
            .eq(0..100)
    );

    let node = ty.unpack(&mut buffer.reader()).unwrap();
    let mut copy = Buffer::new(PmixV3, Mode::Plain);
    ty.pack(&mut copy, &node.value).unwrap();
    assert_eq!(copy, buffer);
}

#[test]
fn an_unknown_variant_stays_in_its_coding() {
    #[derive(Debug, Pack, Unpack)]
    #[dss(extensible, discard_unknown)]
    enum Old {
        #[dss(unknown)]
        Other(UnknownVariant),
    }

    let wire = PmixV3::PLAIN
        .to_vec(&(5i32, opal_dss::Bytes::new()))
        .unwrap();
    let kept: Old = Reader::new(PmixV3, Mode::Plain, &wire).unpack().unwrap();
    assert_eq!(PmixV3::PLAIN.to_vec(&kept), Ok(wire));
    assert_eq!(
        Pmix::PLAIN.to_vec(&kept).unwrap_err().kind(),
        &ErrorKind::ModeMismatch
    );
}
