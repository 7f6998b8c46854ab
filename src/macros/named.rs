//! Integer newtypes with named constants. They can hold any number, named or not.

use core::fmt;

/// Declares a newtype over an integer, with its conversions.
macro_rules! integer_newtype {
    ($(#[$meta:meta])* pub struct $name:ident($(#[$rule:meta])* $int:ty);) => {
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        $(#[$meta])*
        pub struct $name($(#[$rule])* pub $int);

        impl $crate::wire::int::Integer for $name {
            const BITS: u32 = <$int>::BITS;

            #[inline]
            fn to_i128(self) -> i128 {
                self.0.into()
            }

            #[inline]
            fn wrapping_from(number: i128) -> Self {
                Self(number as $int)
            }
        }

        impl $crate::wire::int::Constant<$name> {
            /// The number.
            pub const fn number(self) -> i128 {
                self.0.0 as i128
            }
        }

        impl From<$int> for $name {
            #[inline]
            fn from(number: $int) -> Self {
                Self(number)
            }
        }

        impl From<$name> for $int {
            #[inline]
            fn from(value: $name) -> Self {
                value.0
            }
        }

        impl core::fmt::Debug for $name {
            #[inline]
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                write!(f, "{}({self})", stringify!($name))
            }
        }
    };
}
pub(crate) use integer_newtype;

/// Declares packable integer newtypes that print by name.
///
/// `values` exclude each other. `flags` combine with each other, and with a value in the low byte.
macro_rules! named {
    ($(
        $(#[$meta:meta])*
        pub struct $name:ident($(#[$rule:meta])* $int:ty);
        $(values { $($value:ident = $number:expr),* $(,)? })?
        $(flags { $($flag:ident = $bits:expr),* $(,)? })?
    )*) => {$(
        $crate::macros::named::integer_newtype! {
            #[derive(opal_dss_derive::Pack, opal_dss_derive::Unpack)]
            #[dss(display)]
            $(#[$meta])*
            pub struct $name($(#[$rule])* $int);
        }

        $crate::traits::view::own_views!($name);

        $(impl $name {
            $(
                #[doc = concat!("The number `", stringify!($number), "`.")]
                pub const $value: Self = Self($number);
            )*
        })?

        $(
            impl $name {
                $(
                    #[doc = concat!("The bits `", stringify!($bits), "`.")]
                    pub const $flag: Self = Self($bits);
                )*

                /// Returns whether every bit of `flags` is set. If the type has a policy in its low
                /// byte and `flags` names one, the two policies have to be equal.
                pub const fn contains(self, flags: Self) -> bool {
                    let names_policy = !Self::VALUES.is_empty() && flags.0 as u8 != 0;
                    self.0 & flags.0 == flags.0 && (!names_policy || self.0 as u8 == flags.0 as u8)
                }

                /// Returns a copy with the bits of `flags` cleared.
                #[must_use]
                pub const fn without(self, flags: Self) -> Self {
                    Self(self.0 & !flags.0)
                }
            }

            impl core::ops::BitOr for $name {
                type Output = Self;

                #[inline]
                fn bitor(self, other: Self) -> Self {
                    Self(self.0 | other.0)
                }
            }

            impl core::ops::BitOrAssign for $name {
                #[inline]
                fn bitor_assign(&mut self, other: Self) {
                    self.0 |= other.0;
                }
            }

            impl core::ops::BitAnd for $name {
                type Output = Self;

                #[inline]
                fn bitand(self, other: Self) -> Self {
                    Self(self.0 & other.0)
                }
            }
        )?

        impl $name {
            const VALUES: &[(&str, i128)] = &[$($((stringify!($value), $name::$value.0 as i128)),*)?];
        }

        impl core::fmt::Display for $name {
            #[inline]
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                const FLAGS: &[(&str, i128)] = &[$($((stringify!($flag), $name::$flag.0 as i128)),*)?];
                $crate::macros::named::write_by_name(f, self.0.into(), Self::VALUES, FLAGS)
            }
        }
    )*};
}
pub(crate) use named;

#[inline]
pub(crate) fn write_by_name(
    f: &mut fmt::Formatter<'_>,
    number: i128,
    values: &[(&str, i128)],
    flags: &[(&str, i128)],
) -> fmt::Result {
    if let Some((name, _)) = values
        .iter()
        .chain(flags)
        .find(|(_, known)| *known == number)
    {
        return f.pad(name);
    }
    if flags.is_empty() || number == 0 {
        return fmt::Display::fmt(&number, f);
    }
    let value = values.iter().find(|(_, known)| *known == number & 0xff);
    let set = flags
        .iter()
        .filter(|(_, bit)| bit.count_ones() == 1 && number & bit != 0);
    let (mut parts, mut unnamed) = (alloc::vec::Vec::new(), number);
    for (name, bits) in value.into_iter().chain(set) {
        parts.push(alloc::string::String::from(*name));
        unnamed &= !bits;
    }
    if unnamed != 0 {
        parts.push(alloc::format!("{unnamed:#x}"));
    }
    f.pad(&parts.join("|"))
}
