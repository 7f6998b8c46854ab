//! The vectors through views.

use opal_dss::{Opal, Pmix, Reader, View};

use crate::common::model::{assert_same, build};
use crate::common::types::{opal_views, pmix_views};
use crate::common::views::own;
use crate::common::{calls, cases};
use crate::for_each_buffer;

/// Reads each call of a listed type as a view, and any other as it is.
macro_rules! read_through_views {
    ($dialect:ident, $module:ident; $($name:ident: $ty:ty,)*) => {{
        let mut unseen = vec![$(stringify!($name)),*];
        for_each_buffer(cases::$module(), |case, mode| {
            let mut reader = Reader::new($dialect, mode, case.bytes(mode));
            for call in &case.calls {
                match call.type_name.as_str() {
                    $(stringify!($name) => {
                        let views = reader.unpack_list::<View<'_, $ty>>().unwrap();
                        let found: Vec<$ty> = views.iter().map(own).collect();
                        assert_same(&found, &call.values.iter().map(build).collect());
                    })*
                    other => (calls::$module(other).expect)(&mut reader, &call.values).unwrap(),
                }
                unseen.retain(|name| *name != call.type_name);
            }
            reader.finish().unwrap();
        });
        assert!(unseen.is_empty(), "no vector holds {unseen:?}");
    }};
}

#[test]
fn opal_views_show_the_values() {
    macro_rules! read {
        ($($types:tt)*) => { read_through_views!(Opal, opal; $($types)*) };
    }
    opal_views!(read);
}

#[test]
fn pmix_views_show_the_values() {
    macro_rules! read {
        ($($types:tt)*) => { read_through_views!(Pmix, pmix; $($types)*) };
    }
    pmix_views!(read);
}
