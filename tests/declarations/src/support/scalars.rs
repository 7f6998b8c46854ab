//! `Build` and `Describe` for the leaves and their views.

use opal_dss::opal::{Attribute, AttributeKey, Attributes, AttributesView};
use opal_dss::{AttributeScope, Bytes, BytesRef, Tail, Text, TextRef, UnknownVariant};

use super::{Build, Describe, Value, record};

/// Implements `Build` or `Describe`. A view needs only `Describe`. `build` matches the value
/// against a pattern.
macro_rules! scalar {
    ($($ty:ty),+: describe |$this:ident| $value:expr) => {$(
        impl Describe for $ty {
            fn describe(&self) -> Value {
                let $this = self;
                $value
            }
        }
    )+};
    ($($ty:ty),+: build $pattern:pat => $built:expr) => {$(
        impl Build for $ty {
            fn build(value: &Value) -> Self {
                match value {
                    $pattern => $built,
                    _ => panic!("{value} is no {}", stringify!($ty)),
                }
            }
        }
    )+};
}

scalar!(u8, i8, u16, i16, u32, i32, u64, i64, usize: build Value::Int(it) => *it as Self);
scalar!(u8, i8, u16, i16, u32, i32, u64, i64, usize: describe |it| Value::Int(*it as i128));

scalar!(i128: build Value::Int(it) => *it);
scalar!(i128: describe |it| Value::Int(*it));

scalar!(bool: build Value::Int(it) => *it != 0);
scalar!(bool: describe |it| Value::Int((*it).into()));

scalar!(f32: build Value::Float(bits) => f64::from_bits(*bits) as f32);
scalar!(f32: describe |it| Value::float((*it).into()));

scalar!(f64: build Value::Float(bits) => f64::from_bits(*bits));
scalar!(f64: describe |it| Value::float(*it));

scalar!(String: build Value::Bytes(it) => String::from_utf8_lossy(it).into());
scalar!(String, &str: describe |it| Value::Bytes(it.as_bytes().into()));

scalar!(Text: build it @ (Value::Bytes(_) | Value::Absent) => text(it));
scalar!(Text, TextRef<'_>: describe |it| match it.is_null() {
    true => Value::Absent,
    false => Value::Bytes(it.as_bytes().into()),
});

scalar!(Bytes: build Value::Bytes(it) => it.clone().into());
scalar!(Bytes, BytesRef<'_>: describe |it| Value::Bytes(it.to_vec()));

scalar!(Tail: build Value::Bytes(it) => Tail(it.clone().into()));
scalar!(Tail: describe |it| it.0.describe());

scalar!(Attributes: build Value::List(it) => it.iter().map(attribute).collect());
scalar!(Attributes: describe |it| Value::List(
    it.iter().map(|it| record(0, &[&it.key.0, &(it.scope == AttributeScope::Local)])).collect()
));
scalar!(AttributesView<'_>: describe |it| Value::List(
    it.iter().map(|it| record(0, &[&it.key.0, &false])).collect()
));

scalar!(UnknownVariant: describe |it| Value::Unknown(it.discriminant(), it.fields().to_vec()));

fn text(value: &Value) -> Text {
    match value {
        Value::Bytes(bytes) => bytes[..].into(),
        _ => Text::NULL,
    }
}

fn attribute(value: &Value) -> Attribute {
    let (key, is_local) = <(u16, bool)>::build(value);
    let scope = match is_local {
        true => AttributeScope::Local,
        false => AttributeScope::Global,
    };
    Attribute::new(AttributeKey(key), key, scope)
}

/// A view has this in place of a float in an `exact` container.
impl<T: Describe> Describe for opal_dss::Exact<T> {
    fn describe(&self) -> Value {
        self.0.describe()
    }
}
