//! The type of a field.

use std::fmt;
use std::rc::{Rc, Weak};

use super::declaration::Declaration;
use super::leaf::Leaf;
use super::value::Value;
use super::with_commas;

#[derive(Clone)]
pub(crate) enum Type {
    Leaf(Leaf),
    Declared(Rc<Declaration>),
    /// The declaration that the field is in, which cannot be looked at until that is complete.
    Own(Weak<Declaration>),
    Option(Rc<Type>),
    Vec(Rc<Type>),
    /// `VecDeque` or `LinkedList`.
    Queue(&'static str, Rc<Type>),
    Array(Rc<Type>, usize),
    Tuple(Vec<Type>),
    /// `Box`, `Rc` or `Arc`.
    Pointer(&'static str, Rc<Type>),
    Set(&'static str, Rc<Type>),
    /// Holds the tuple of a key and a value.
    Map(&'static str, Rc<Type>),
}

impl Type {
    /// The types that it is spelled with.
    pub(crate) fn arguments(&self) -> &[Self] {
        match self {
            Self::Leaf(_) | Self::Declared(_) | Self::Own(_) => &[],
            Self::Tuple(fields) => fields,
            Self::Option(inner)
            | Self::Vec(inner)
            | Self::Queue(_, inner)
            | Self::Array(inner, _)
            | Self::Pointer(_, inner)
            | Self::Set(_, inner)
            | Self::Map(_, inner) => std::slice::from_ref(inner),
        }
    }

    /// This type and all that are inside it, through declarations too.
    pub(crate) fn descendants(&self) -> Vec<&Self> {
        let children: Vec<_> = match self {
            Self::Declared(declared) => declared.fields().map(|field| &field.ty).collect(),
            _ => self.arguments().iter().collect(),
        };
        let below = children.into_iter().flat_map(Self::descendants);
        [self].into_iter().chain(below).collect()
    }

    /// Whether a view borrows from it under the `exact` rule.
    pub(crate) fn can_borrow_around_floats(&self) -> bool {
        let is_scalar = |name: &str| {
            "bool f32 f64 u8 u16 u32 u64 usize i8 i16 i32 i64 isize"
                .split(' ')
                .any(|it| it == name)
        };
        let has_float =
            |ty: &Self| ty.has_argument(&|it| matches!(&*it.to_string(), "f32" | "f64"));
        let borrows = |ty: &Self| match ty {
            Self::Option(_) | Self::Array(..) | Self::Tuple(_) => !has_float(ty),
            _ => !is_scalar(&ty.to_string()),
        };
        let is_boxed_array = |ty: &Self| matches!(ty, Self::Pointer(_, held) if matches!(**held, Self::Array(..)) && has_float(ty));
        self.has_argument(&borrows) && !self.has_argument(&is_boxed_array)
    }

    fn has_argument(&self, is_it: &impl Fn(&Self) -> bool) -> bool {
        is_it(self) || self.arguments().iter().any(|ty| ty.has_argument(is_it))
    }

    /// Whether it is spelled with the declaration that it is in.
    pub(crate) fn is_recursive(&self) -> bool {
        matches!(self, Self::Own(_)) || self.arguments().iter().any(Self::is_recursive)
    }

    pub(crate) fn has_own_keys(&self) -> bool {
        matches!(self, Self::Set(_, key) if key.is_recursive())
            || self.arguments().iter().any(Self::has_own_keys)
    }

    /// What is inside all its options, lists and pointers.
    pub(crate) fn innermost(&self) -> &Self {
        match self {
            Self::Option(inner)
            | Self::Vec(inner)
            | Self::Queue(_, inner)
            | Self::Pointer(_, inner) => inner.innermost(),
            _ => self,
        }
    }

    pub(crate) fn is_keyed(&self) -> bool {
        matches!(self, Self::Set(..) | Self::Map(..))
    }

    pub(crate) fn has_view(&self) -> bool {
        match self {
            Self::Leaf(leaf) => leaf.has_view(),
            Self::Declared(declared) => declared.has_view(),
            _ => self.arguments().iter().all(Self::has_view),
        }
    }

    pub(crate) fn has_eq(&self) -> bool {
        match self {
            Self::Declared(declared) => declared.is_ordered,
            Self::Own(_) => false,
            _ => self.arguments().iter().all(Self::has_eq),
        }
    }

    /// The order of a set inside a key can depend on dropped data, so that equal keys would arrive
    /// from different bytes. The law does not cover those.
    pub(crate) fn can_be_key(&self) -> bool {
        match self {
            Self::Leaf(leaf) => leaf.can_be_key(),
            Self::Declared(declared) => declared.is_ordered && !declared.has_own_keys(),
            _ => !self.is_keyed() && self.arguments().iter().all(Self::can_be_key),
        }
    }

    /// What `Default` gives, if the type has it.
    pub(crate) fn default_value(&self) -> Option<Value> {
        Some(match self {
            Self::Leaf(leaf) => leaf.default_value()?,
            Self::Declared(declared) => declared.default_value()?,
            Self::Own(_) => return None,
            Self::Option(_) => Value::Absent,
            Self::Vec(_) | Self::Queue(..) => Value::List(Vec::new()),
            Self::Array(element, len) => Value::List(vec![element.default_value()?; *len]),
            Self::Tuple(fields) => {
                let fields = fields.iter().map(Self::default_value);
                Value::Record(0, fields.collect::<Option<_>>()?)
            }
            Self::Pointer(_, held) => held.default_value()?,
            Self::Set(..) | Self::Map(..) => Value::Set(Vec::new()),
        })
    }

    /// Whether its default runs no rules and holds no `Tail`. Such a default can always be sent,
    /// and the type's view has it too.
    pub(crate) fn has_plain_default(&self) -> bool {
        match self {
            Self::Leaf(leaf) => *leaf != Leaf::Tail && leaf.default_value().is_some(),
            Self::Declared(_) | Self::Own(_) | Self::Pointer(..) => false,
            Self::Array(..) | Self::Tuple(_) => {
                self.arguments().iter().all(Self::has_plain_default)
            }
            Self::Option(_) | Self::Vec(_) | Self::Queue(..) | Self::Set(..) | Self::Map(..) => {
                true
            }
        }
    }
}

pub(crate) fn complete(own: &Weak<Declaration>) -> Rc<Declaration> {
    own.upgrade().expect("the declaration is complete")
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Leaf(leaf) => leaf.fmt(f),
            Self::Declared(declared) => f.write_str(&declared.name),
            Self::Own(own) => f.write_str(&complete(own).heading()),
            Self::Option(held) => write!(f, "Option<{held}>"),
            Self::Vec(element) => write!(f, "Vec<{element}>"),
            Self::Array(element, len) => write!(f, "[{element}; {len}]"),
            Self::Tuple(fields) => write!(f, "({},)", with_commas(fields)),
            Self::Pointer(name, inner) | Self::Queue(name, inner) | Self::Set(name, inner) => {
                write!(f, "{name}<{inner}>")
            }
            Self::Map(name, entry) => write!(f, "{name}<{}>", with_commas(entry.arguments())),
        }
    }
}
