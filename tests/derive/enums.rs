//! Enums: a discriminant, then the variant's fields.

#[cfg(feature = "opal")]
use opal_dss::opal::DaemonCmd;
use opal_dss::{ErrorKind, Opal, Pack, Unpack};

use crate::support::*;

#[derive(Debug, PartialEq, Pack, Unpack)]
enum Order {
    Exit,
    Signal(i8),
    #[dss(id = -3, name = "move")]
    Migrate {
        from: u8,
        #[dss(skip)]
        tries: u8,
        to: String,
    },
    Pair(u8, u8),
}

#[test]
fn variants_are_numbered_in_an_int32_as_rust_numbers_them() {
    pinned(&Order::Exit, "1x9 00000000", "1x9 00");
    pinned(&Order::Signal(9), "1x9 00000001 1x7 09", "1x9 02 1x7 09");
    let migrate = Order::Migrate {
        from: 1,
        tries: 0,
        to: String::new(),
    };
    pinned(
        &migrate,
        "1x9 fffffffd 1x12 01 1x3 00000001 00",
        "1x9 05 1x12 01 1x3 02 00",
    );
    pinned(
        &Order::Pair(1, 2),
        "1x9 fffffffe 1x12 01 1x12 02",
        "1x9 03 1x12 01 1x12 02",
    );
}

#[test]
fn rusts_own_discriminants_count() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(id = 150, discriminant = u8)]
    enum Level {
        Low = 0x10,
        High,
        #[dss(id = 255)]
        Top = 1 << 6,
    }

    pinned_alike(
        &[Level::Low, Level::High, Level::Top],
        "3x150 t12 10 t12 11 t12 ff",
    );
}

#[cfg(feature = "opal")]
#[test]
fn a_discriminant_can_be_a_named_type_and_is_checked_against_it() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(discriminant = DaemonCmd)]
    enum Command {
        #[dss(id = 7)]
        Exit,
        #[dss(id = 256)]
        TooLarge,
    }

    packs_to(Opal, &Command::Exit, "1x115 t12 07");
    survives_in(Opal, &Command::Exit);
    assert!(matches!(
        pack_error(&Command::TooLarge).kind(),
        ErrorKind::OutOfRange { value: 256, .. }
    ));
}

#[test]
fn errors_name_the_enum_and_the_variant() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    enum Never {}

    let error = unpack_error::<Order>("1x9 00000007");
    assert_eq!(
        error.kind(),
        &ErrorKind::UnknownVariant {
            of: "order",
            found: 7
        }
    );
    assert_eq!(
        unpack_error::<Order>("1x9 fffffffd 1x12 01 1x3 00000001 61").path(),
        "order.move.to"
    );
    assert_eq!(
        pack_error(&Order::Migrate {
            from: 1,
            tries: 0,
            to: "\0".into()
        })
        .path(),
        "order.move.to"
    );
    assert_eq!(
        unpack_error::<Never>("1x9 00000000").kind(),
        &ErrorKind::UnknownVariant {
            of: "never",
            found: 0
        }
    );
}
