//! Conversions between an enum and the types that its variants hold.

/// Implements `From` and `TryFrom` between an enum and the payload of each listed variant.
macro_rules! arm_conversions {
    ($union:ident: $($variant:ident($payload:ty)),* $(,)?) => {$(
        impl From<$payload> for $union {
            #[inline]
            fn from(payload: $payload) -> Self {
                Self::$variant(payload.into())
            }
        }

        impl TryFrom<$union> for $payload {
            /// The original value, which holds another type.
            type Error = $union;

            #[inline]
            fn try_from(value: $union) -> Result<Self, $union> {
                match value {
                    $union::$variant(payload) => Ok($crate::macros::arms::Unbox::unbox(payload)),
                    other => Err(other),
                }
            }
        }
    )*};
}
pub(crate) use arm_conversions;

/// Converts between Rust's strings and an enum's `String` variant.
macro_rules! string_conversions {
    ($union:ident) => {
        impl From<&str> for $union {
            #[inline]
            fn from(text: &str) -> Self {
                Self::String(text.into())
            }
        }

        impl From<alloc::string::String> for $union {
            #[inline]
            fn from(text: alloc::string::String) -> Self {
                Self::String(text.into())
            }
        }

        impl TryFrom<$union> for alloc::string::String {
            /// The original value, which holds another type, NULL, or text that is not UTF-8.
            type Error = $union;

            #[inline]
            fn try_from(value: $union) -> Result<Self, $union> {
                match &value {
                    $union::String(text) => text.to_str().map(Self::from).ok_or(value),
                    _ => Err(value),
                }
            }
        }
    };
}
pub(crate) use string_conversions;

/// Gives a `T` from either a `T` or a `Box<T>`, since large variants are boxed.
pub(crate) trait Unbox<T> {
    fn unbox(self) -> T;
}

impl<T> Unbox<T> for T {
    #[inline]
    fn unbox(self) -> T {
        self
    }
}

impl<T> Unbox<T> for alloc::boxed::Box<T> {
    #[inline]
    fn unbox(self) -> T {
        *self
    }
}
