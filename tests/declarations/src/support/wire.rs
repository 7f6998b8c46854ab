//! The library's types by coding. The first release, which has only dialects, gets stand-ins.

#[cfg(not(first_release))]
mod names {
    pub use opal_dss::Coding;
    use opal_dss::{Pack, UnpackOwned, dynamic};

    /// The dialect whose types a coding spells.
    pub type Of<C> = <C as Coding>::Dialect;
    pub(crate) type Buffer<C> = opal_dss::Buffer<Of<C>, C>;
    pub(crate) type Reader<'a, C> = opal_dss::Reader<'a, Of<C>, C>;
    pub(crate) type Type<C> = dynamic::Type<Of<C>, C>;

    pub(crate) fn type_of<T: Pack<Of<C>> + UnpackOwned<Of<C>>, C: Coding>() -> Type<C> {
        Type::of_in::<T>(C::default())
    }
}

#[cfg(first_release)]
mod names {
    pub(crate) use opal_dss::dynamic::Type;
    pub(crate) use opal_dss::{Buffer, Reader};
    use opal_dss::{Dialect, Pack, UnpackOwned};

    pub type Of<C> = C;

    /// Every dialect is its own only coding.
    pub trait Coding: Dialect {
        /// Its name.
        fn name() -> &'static str {
            Self::NAME
        }
    }

    impl<D: Dialect> Coding for D {}

    pub(crate) fn type_of<T: Pack<C> + UnpackOwned<C>, C: Coding>() -> Type<C> {
        Type::of::<T>()
    }
}

pub(crate) use names::{Buffer, Reader, Type, type_of};
pub use names::{Coding, Of};
