//! What the impls of a derived view call.

use alloc::vec::Vec;
use core::fmt::{self, Debug, Formatter};

use crate::impls::arrays::{is_huge, whole};
use crate::traits::view::FromView;

/// The owned form of a view that is being packed.
#[inline]
pub fn owned<'a, T: FromView<'a>>(view: &T::View<'a>) -> T {
    T::from_view(view.clone())
}

/// Makes an owned element of each view in an array.
pub fn owned_array<V, T, const N: usize>(views: [V; N], owned: impl Fn(V) -> T) -> [T; N] {
    if const { is_huge::<[T; N]>() } {
        let items = Vec::from(views).into_iter().map(owned).collect();
        return *whole(items).expect("each view gives one element");
    }
    views.map(owned)
}

/// Prints as `#[derive(Debug)]` does. Numbered fields have no `names`.
pub fn print_fields(
    f: &mut Formatter<'_>,
    name: &str,
    names: &[&str],
    fields: &[&dyn Debug],
) -> fmt::Result {
    if names.is_empty() {
        let mut tuple = f.debug_tuple(name);
        return fields
            .iter()
            .fold(&mut tuple, |tuple, field| tuple.field(field))
            .finish();
    }
    let mut record = f.debug_struct(name);
    names
        .iter()
        .zip(fields)
        .fold(&mut record, |record, (name, field)| {
            record.field(name, field)
        })
        .finish()
}
