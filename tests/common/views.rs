//! Owned values from views, field by field, so that the two can be compared.

use opal_dss::opal::{self, AttributeData, AttributeDataView, ValueData, ValueDataView};
use opal_dss::{Bytes, Envar, Text, TextList, View, Viewable, pmix};

pub(crate) trait FromView: Viewable {
    fn from_view(view: View<'_, Self>) -> Self;
}

pub(crate) fn own<T: FromView>(view: View<'_, T>) -> T {
    T::from_view(view)
}

macro_rules! from_views {
    ($($ty:ty: |$view:ident| $value:expr;)*) => {$(
        impl FromView for $ty {
            fn from_view($view: View<'_, Self>) -> Self {
                $value
            }
        }
    )*};
}

/// The fields that are their own views, those that are not, and those that stay home.
macro_rules! records {
    ($($ty:ty { $($same:ident),*; $($viewed:ident),* $(; $home:ident)? })*) => {
        from_views! {$(
            $ty: |view| Self {
                $($same: view.$same,)*
                $($viewed: own(view.$viewed),)*
                $($home: Default::default(),)?
            };
        )*}
    };
}

records! {
    Envar { separator; envar, value }
    pmix::Proc { rank; nspace }
    opal::Value { ; key, data }
    opal::Attribute { key; data; scope }
    opal::AppContext { idx, num_procs, first_rank; app, argv, env, cwd, attributes }
    opal::Proc { name, parent, local_rank, node_rank, state, app_idx, app_rank; attributes; pid }
    opal::Node { num_procs, flags, state; name, attributes; slots }
    opal::JobMap {
        mapping, ranking, binding, cpus_per_rank, display_map, num_nodes; req_mapper, last_mapper, ppr
    }
}

macro_rules! data_union {
    ($ty:ident from $view:ident: $($own:ident),*) => {
        data_union! {
            @all $ty, $view: Byte, Bool, Size, Pid, Int, Int8, Int16, Int32, Int64, Uint, Uint8, Uint16,
            Uint32, Uint64, Float, Timeval, Name, $($own),*
        }
    };
    (@all $ty:ident, $view:ident: $($same:ident),*) => {
        from_views! {
            $ty: |view| match view {
                $($view::$same(data) => Self::$same(data),)*
                $view::String(text) => Self::String(own(text)),
                $view::ByteObject(bytes) => Self::ByteObject(own(bytes)),
                $view::Envar(envar) => Self::Envar(Box::new(own(envar.get()))),
                $view::Ptr => Self::Ptr,
                #[allow(unreachable_patterns, reason = "the enum may grow")]
                other => panic!("no owned form of {other:?}"),
            };
        }
    };
}
data_union!(AttributeData from AttributeDataView: JobId, Vpid);
data_union! {
    ValueData from ValueDataView: Double, Status, Persist, Scope, DataRange, InfoDirectives, OpalProcState
}

from_views! {
    Text: |view| view.into();
    TextList: |view| view.iter().collect();
    Bytes: |view| Self::copy_from_slice(view.0);
    pmix::Nspace: |view| Self(own(view.0));
    opal::Signature: |view| Self { names: view.names.iter().collect() };
    opal::Attributes: |view| view.iter().map(own::<opal::Attribute>).collect();
    opal::Job: |view| {
        let mut job = Self::new(view.jobid);
        job.attributes = own(view.attributes);
        if view.lists_procs() {
            job.set_procs(view.procs().iter().map(own));
            assert_eq!(view.num_procs(), job.num_procs());
        } else {
            assert!(view.procs().is_empty() && !job.lists_procs());
            job.set_num_procs(view.num_procs());
        }
        job.flags = view.flags;
        job.info_cache = view.info_cache.iter().map(own).collect();
        job.personality = own(view.personality);
        job.apps = view.apps.iter().map(own).collect();
        job.offset = view.offset;
        job.stdin_target = view.stdin_target;
        job.total_slots_alloc = view.total_slots_alloc;
        job.map = view.map.map(own);
        job.bookmark = view.bookmark;
        job.state = view.state;
        job
    };
}
