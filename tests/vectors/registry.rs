//! The built-in registries, and the names that errors give their types.

use opal_dss::dynamic::{Registry, Type};
use opal_dss::{Buffer, Dialect, ErrorKind, Mode, Opal, Pack, Pmix, Unpack};

use crate::common::cases::{self, Case};
use crate::common::types::{opal_types, pmix_types, prrte_types};

macro_rules! listed {
    ($($name:ident: $ty:ty,)*) => { [$((stringify!($name), Type::of::<$ty>())),*] };
}

fn assert_holds<D: Dialect>(registry: &Registry<D>, listed: &[(&str, Type<D>)]) {
    let held: Vec<_> = registry.iter().map(|ty| (ty.name(), ty.id())).collect();
    let expected: Vec<_> = listed.iter().map(|(name, ty)| (*name, ty.id())).collect();
    assert_eq!(held, expected);
    for (name, id) in held {
        assert_eq!(registry.by_name(name).unwrap().id(), id);
        assert!(id.is_none_or(|id| registry.by_id(id).unwrap().name() == name));
    }
}

#[test]
fn the_opal_registry_holds_47_types() {
    let listed: [_; 47] = opal_types!(listed);
    assert_holds(&Registry::opal(), &listed);
}

#[test]
fn the_pmix_registry_holds_71_types_and_5_objects() {
    let (types, objects): ([_; 71], [_; 5]) = (pmix_types!(listed), prrte_types!(listed));
    assert_holds(&Registry::pmix(), &[&types[..], &objects].concat());
}

/// No vector holds this type.
#[derive(Debug, Pack, Unpack)]
#[dss(id = 200)]
struct Stranger(u8);

/// Misreads each call that C wrote, and has its type misread a stranger.
fn assert_errors_name_the_types<D: Dialect>(dialect: D, registry: &Registry<D>, cases: &[Case])
where
    Stranger: Pack<D> + for<'de> Unpack<'de, D>,
{
    let mut stranger = Buffer::new(dialect, Mode::Described);
    stranger.pack(&Stranger(0)).unwrap();
    for case in cases {
        let bytes = case.bytes(Mode::Described);
        let mut reader = opal_dss::Reader::new(dialect, Mode::Described, bytes);
        for call in &case.calls {
            let ty = registry.next_type(&reader).unwrap();
            assert_eq!(ty.name(), call.type_name);
            let named = format!("{} (type {})", ty.name(), ty.id().unwrap());

            let error = reader.unpack_slice::<Stranger>().unwrap_err();
            assert!(matches!(error.kind(), ErrorKind::TypeMismatch { .. }));
            assert!(
                error.to_string().contains(&format!("found {named}")),
                "{error}"
            );

            let error = ty.unpack(&mut stranger.reader()).unwrap_err().error;
            assert!(
                error.to_string().contains(&format!("expected {named}")),
                "{error}"
            );
            ty.unpack(&mut reader).unwrap();
        }
    }
}

#[test]
fn errors_name_opal_types_as_the_registry_does() {
    assert_errors_name_the_types(Opal, &Registry::opal(), &cases::opal());
}

#[test]
fn errors_name_pmix_types_as_the_registry_does() {
    assert_errors_name_the_types(Pmix, &Registry::pmix(), &cases::pmix());
}
