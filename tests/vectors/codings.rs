//! The vectors of libpmix 3 and 6, and what tells those releases from libpmix 4.

use opal_dss::dynamic::{RegisterError, Registry};
use opal_dss::pmix::{DataArray, Proc, UntypedArray, Value};
use opal_dss::{
    Buffer, Coding, ErrorKind, Hint, Mode, Opal, Pack, Pmix, PmixV3, Reader, Size, Unpack, seal,
};

use crate::common::calls;
use crate::common::cases::{self, Case};
use crate::vectors::{dynamic, for_each_buffer, typed};

#[test]
fn v3_vectors_match_their_values_and_bytes() {
    let empty = |_: &Case, mode| Buffer::new(PmixV3, mode);
    typed::unpack_to_their_values(empty, cases::pmix_v3(), calls::pmix_v3);
    typed::pack_to_their_bytes(empty, cases::pmix_v3(), calls::pmix_v3);
    dynamic::match_values_and_bytes(empty, &Registry::pmix_v3(), cases::pmix_v3());
}

#[test]
fn libpmix_6_vectors_match_their_values_and_bytes() {
    let empty = |case: &Case, mode| {
        let form = match case.name.ends_with("_null_data_array") {
            true => UntypedArray::TagOnly,
            false => UntypedArray::Sized,
        };
        Buffer::new(Pmix, mode)
            .with_topology_tail(33)
            .with_untyped_array(form)
    };
    typed::unpack_to_their_values(empty, cases::pmix_6(), calls::pmix);
    typed::pack_to_their_bytes(empty, cases::pmix_6(), calls::pmix);
    dynamic::match_values_and_bytes(empty, &Registry::pmix(), cases::pmix_6());
}

#[test]
fn the_v3_vectors_hold_every_type_of_its_registry() {
    let cases = cases::pmix_v3();
    let is_held = |name| {
        cases
            .iter()
            .flat_map(|case| &case.calls)
            .any(|call| call.type_name == name)
    };
    let registry = Registry::pmix_v3();
    assert_eq!(
        Vec::from_iter(
            registry
                .iter()
                .map(|ty| ty.name())
                .filter(|&name| !is_held(name))
        ),
        [""; 0]
    );
    assert!(registry.iter().map(|ty| ty.id().unwrap().0).eq(1..=46));
}

#[test]
fn a_v3_buffer_tells_its_mode_and_fails_wherever_it_is_cut() {
    let registry = Registry::pmix_v3();
    let mut cases = cases::pmix_v3();
    cases.retain(|case| !case.calls.is_empty());
    for_each_buffer(cases, |case, mode| {
        let bytes = case.bytes(mode);
        assert_eq!(PmixV3::detect_mode(bytes), Some(mode));
        let name = &case.calls[0].type_name;
        let (ty, typed) = (registry.by_name(name).unwrap(), calls::pmix_v3(name));
        let len = ty
            .unpack(&mut Reader::new(PmixV3, mode, bytes))
            .unwrap()
            .range()
            .end;
        for cut in (0..len).rev().take(64) {
            let reader = &mut Reader::new(PmixV3, mode, &bytes[..cut]);
            assert!(ty.unpack(reader).is_err());
            assert!((typed.copy)(reader, &mut Buffer::new(PmixV3, mode)).is_err());
            assert_eq!(reader.position(), 0);
        }
    });
}

#[test]
fn an_error_says_that_the_coding_is_the_other_one() {
    let proc = Proc::new("job", 1);
    for (new, old) in [
        (Pmix::PLAIN, PmixV3::PLAIN),
        (Pmix::DESCRIBED, PmixV3::DESCRIBED),
    ] {
        let error = new
            .from_slice::<Proc>(&old.to_vec(&proc).unwrap())
            .unwrap_err();
        assert_eq!(error.hint(), Some(Hint::LooksPmixV3));
        let error = old
            .from_slice::<Proc>(&new.to_vec(&proc).unwrap())
            .unwrap_err();
        assert_eq!(error.hint(), Some(Hint::LooksPmix));
    }
}

#[test]
fn an_untyped_array_with_no_size_has_to_be_empty() {
    let mut buffer = Buffer::new(Pmix, Mode::Plain).with_untyped_array(UntypedArray::TagOnly);
    let error = buffer
        .pack(&Value::from(DataArray::Undef(Size(3))))
        .unwrap_err();
    assert_eq!(
        (error.kind(), buffer.as_bytes()),
        (&ErrorKind::WouldDrop, &[][..])
    );
}

#[test]
fn a_sealed_v3_buffer_opens_only_as_that() {
    let mut buffer = Buffer::new(PmixV3, Mode::Described);
    buffer.pack(&Proc::new("job", 1)).unwrap();
    let golden = include_bytes!("../data/golden/pmix-v3-described.dss");
    assert_eq!(seal::to_bytes(&buffer), golden);
    assert_eq!(seal::open(PmixV3, golden), Ok(buffer));
    let error = seal::open(Pmix, golden).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the sealed buffer is in the pmix-v3 dialect, not pmix"
    );
    assert!(seal::open(Opal, golden).is_err());
}

#[test]
fn the_ids_of_libpmix_6_are_taken() {
    #[derive(Pack, Unpack)]
    #[dss(id = 72)]
    struct Sensor(u8);

    let (id, holder) = (opal_dss::TypeId(72), "resource_unit");
    let taken = RegisterError::IdTaken { id, holder };
    assert_eq!(Registry::pmix().register::<Sensor>(), Err(taken));
}
