//! Checks that views agree with owned values.

use std::fmt::Debug;
use std::sync::LazyLock;

use opal_dss::{Dialect, Opal, Pmix, Reader, Result, View};

use crate::case::{Case, Name, assert_same, is_over_budget};
use crate::common::types::{opal_views, pmix_views};
use crate::derived::viewed_roster;
use opal_dss::FromView;

/// A type that has a view, in a dialect.
pub struct Viewed {
    /// Its name.
    pub name: Name,
    /// The view accepts the bytes that the type accepts, and shows the same values.
    pub check: fn(&Case),
}

macro_rules! viewed {
    ($dialect:ident; $($name:ident: $ty:ty,)*) => {
        [$(Viewed {
            name: (<$dialect as opal_dss::Coding>::NAME, stringify!($name)),
            check: |case| assert_view_agrees::<Vec<$ty>, $dialect>(
                case,
                |reader| reader.unpack_slice(),
                |reader| Ok(reader.unpack_slice_view::<View<'_, $ty>>()?.iter().map(<$ty>::from_view).collect()),
            ),
        }),*]
    };
}

/// The built-in types whose view is another type, and a derived one.
pub static VIEWED: LazyLock<Vec<Viewed>> = LazyLock::new(|| {
    macro_rules! opal {
        ($($types:tt)*) => { viewed!(Opal; $($types)*) };
    }
    macro_rules! pmix {
        ($($types:tt)*) => { viewed!(Pmix; $($types)*) };
    }
    let mut viewed = Vec::from(opal_views!(opal));
    viewed.extend(pmix_views!(pmix));
    viewed.extend([viewed_roster::<Opal>(), viewed_roster::<Pmix>()]);
    viewed
});

pub(crate) fn assert_view_agrees<T: Debug + PartialEq, D: Dialect>(
    case: &Case,
    read: fn(&mut Reader<'_, D>) -> Result<T>,
    read_through_view: fn(&mut Reader<'_, D>) -> Result<T>,
) {
    let (mut owning, mut viewing) = (case.reader(), case.reader());
    match (read(&mut owning), read_through_view(&mut viewing)) {
        (Err(error), _) if is_over_budget(&error) => {}
        (Ok(owned), Ok(viewed)) => {
            assert_same(&viewed, &owned);
            assert_eq!(viewing.position(), owning.position());
        }
        (Err(_), Err(error)) => case.assert_is_clean(&error, viewing.position()),
        (owned, viewed) => panic!("{}:\n owned: {owned:?}\nviewed: {viewed:?}", case.mode),
    }
}
