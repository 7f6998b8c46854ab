//! Views against owned values.

use std::fmt::Debug;
use std::sync::LazyLock;

use opal_dss::{Dialect, Opal, Pmix, Reader, Result, View};

use crate::agreement::is_over_budget;
use crate::common::MODES;
use crate::common::model::assert_same;
use crate::common::types::{opal_views, pmix_views};
use crate::common::views::own;

/// A type that has a view, in a dialect.
pub struct Viewed {
    /// The dialect's name and the type's.
    pub name: (&'static str, &'static str),
    /// The view accepts the bytes that the type accepts, and shows the same values.
    pub check: fn(&[u8]),
}

macro_rules! viewed {
    ($dialect:ident; $($name:ident: $ty:ty,)*) => {
        [$(Viewed {
            name: ($dialect::NAME, stringify!($name)),
            check: |bytes| assert_view_agrees::<Vec<$ty>, $dialect>(
                bytes,
                |reader| reader.unpack_vec(),
                |reader| Ok(reader.unpack_list::<View<'_, $ty>>()?.iter().map(own).collect()),
            ),
        }),*]
    };
}

/// The built-in types whose view is another type.
pub static VIEWED: LazyLock<Vec<Viewed>> = LazyLock::new(|| {
    macro_rules! opal {
        ($($types:tt)*) => { viewed!(Opal; $($types)*) };
    }
    macro_rules! pmix {
        ($($types:tt)*) => { viewed!(Pmix; $($types)*) };
    }
    let mut viewed = Vec::from(opal_views!(opal));
    viewed.extend(pmix_views!(pmix));
    viewed
});

pub(crate) fn assert_view_agrees<T: Debug + PartialEq, D: Dialect>(
    bytes: &[u8],
    read: fn(&mut Reader<'_, D>) -> Result<T>,
    read_through_view: fn(&mut Reader<'_, D>) -> Result<T>,
) {
    for mode in MODES {
        let mut owning = Reader::new(D::default(), mode, bytes);
        let mut viewing = owning.clone();
        match (read(&mut owning), read_through_view(&mut viewing)) {
            (Err(error), _) if is_over_budget(&error) => continue,
            (Ok(owned), Ok(viewed)) => assert_same(&viewed, &owned),
            (Err(_), Err(error)) => assert!(error.offset() <= bytes.len(), "{error}"),
            (owned, viewed) => panic!("{mode}:\n owned: {owned:?}\nviewed: {viewed:?}"),
        }
        assert_eq!(viewing.position(), owning.position());
    }
}
