//! The vectors through views.

use opal_dss::{Format, Opal, Pack, Pmix, Reader, Unpack, UnpackOwned, View, Viewable};

use crate::common::model::{assert_same, build};
use crate::common::types::{opal_views, pmix_views, prrte_types};
use crate::common::{calls, cases};
use crate::vectors::for_each_buffer;
use opal_dss::FromView;

/// Reads each call of a listed type as a view, and any other as it is.
macro_rules! read_through_views {
    ($dialect:ident, $module:ident; $($name:ident: $ty:ty,)*) => {{
        let mut unseen = vec![$(stringify!($name)),*];
        for_each_buffer(cases::$module(), |case, mode| {
            let mut reader = Reader::new($dialect, mode, case.bytes(mode));
            for call in &case.calls {
                match call.type_name.as_str() {
                    $(stringify!($name) => {
                        let views = reader.unpack_slice_view::<View<'_, $ty>>().unwrap();
                        let found: Vec<$ty> = views.iter().map(<$ty>::from_view).collect();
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

#[cfg(feature = "pmix-views")]
#[test]
fn pmix_views_show_the_values() {
    macro_rules! read {
        ($($types:tt)*) => { read_through_views!(Pmix, pmix; $($types)*) };
    }
    pmix_views!(read);
}

#[cfg(feature = "pmix-views")]
#[test]
fn prrte_views_pack_to_the_bytes_of_their_objects() {
    fn check<T: Pack<Pmix> + UnpackOwned<Pmix> + Viewable>(reader: &mut Reader<'_, Pmix>)
    where
        for<'a> View<'a, T>: Pack<Pmix> + Unpack<'a, Pmix>,
    {
        let (format, start) = (Format::new(Pmix, reader.mode()), reader.remaining());
        let repacked = format
            .to_vec(&reader.unpack::<View<'_, T>>().unwrap())
            .unwrap();
        assert_eq!(repacked, start[..start.len() - reader.remaining().len()]);
    }

    for_each_buffer(cases::prrte(), |case, mode| {
        let reader = &mut Reader::new(Pmix, mode, case.bytes(mode));
        macro_rules! by_name {
            ($($name:ident: $ty:ty,)*) => {
                match cases::prrte_type(case).as_str() {
                    $(stringify!($name) => check::<$ty>(reader),)*
                    other => panic!("{other} is no object"),
                }
            };
        }
        prrte_types!(by_name);
        reader.finish().unwrap();
    });
}
