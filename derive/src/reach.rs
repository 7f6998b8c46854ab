//! Finds the values that a conversion applies to inside containers, and generates the code that
//! converts them.
//!
//! The derive recognises containers by their names. The keys of a map are never converted.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Expr, Type};

use crate::tokens::{argument_of, arguments_of, range_of, text_of};

/// A type, taken apart as far as it holds values to convert.
#[derive(Clone)]
pub(crate) struct Reach {
    pub(crate) ty: TokenStream,
    pub(crate) shape: Shape,
}

#[derive(Clone)]
pub(crate) enum Shape {
    /// A value that is converted.
    Leaf,
    /// A part that contains nothing to convert.
    Kept,
    Option(Box<Reach>),
    Pointer(Box<Reach>),
    Array(Box<Reach>, Box<Expr>),
    Tuple(Vec<Reach>),
    List(Box<Reach>, Keys),
}

/// Which parts of a list's elements are keys, which must still differ after conversion.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keys {
    None,
    Elements,
    /// The first of each pair, as in a map.
    Firsts,
}

/// Which types a conversion applies to. Of two that are nested, it takes the inner.
#[derive(Clone, Copy)]
pub(crate) enum Leaves {
    All,
    Floats,
    Options,
    /// These are only read as another type, with the same bytes, so they may be keys too.
    StaticCows,
}

impl Reach {
    pub(crate) fn leaf(ty: &impl ToTokens) -> Self {
        Self::new(ty, Shape::Leaf)
    }

    pub(crate) fn new(ty: &impl ToTokens, shape: Shape) -> Self {
        let ty = ty.to_token_stream();
        Self { ty, shape }
    }

    pub(crate) fn of(ty: &Type, leaves: Leaves) -> Self {
        let shape =
            container(ty, leaves).filter(|shape| shape.children().iter().any(Self::has_leaves));
        let is_leaf = match leaves {
            Leaves::All => true,
            Leaves::Floats => is_float(&ty.to_token_stream()),
            Leaves::Options => argument_of(ty, "Option").is_some(),
            Leaves::StaticCows => is_static_cow(ty),
        };
        let shape = shape.unwrap_or(if is_leaf { Shape::Leaf } else { Shape::Kept });
        Self::new(ty, shape)
    }

    pub(crate) fn is_leaf(&self) -> bool {
        matches!(self.shape, Shape::Leaf)
    }

    pub(crate) fn has_leaves(&self) -> bool {
        !matches!(self.shape, Shape::Kept)
    }

    pub(crate) fn is_slice(&self) -> bool {
        self.element().is_some() && self.ty.to_string().starts_with('[')
    }

    /// Whether a view of this can borrow something. A boxed array may be too large for a view.
    pub(crate) fn can_borrow(&self) -> bool {
        self.has_part(&|part| match &part.shape {
            Shape::Kept => !is_scalar(&part.ty),
            shape => matches!(shape, Shape::List(..) | Shape::Pointer(_)),
        }) && !self.has_part(&|part| matches!(&part.shape, Shape::Pointer(held) if matches!(held.shape, Shape::Array(..))))
    }

    fn has_part(&self, is_it: &impl Fn(&Self) -> bool) -> bool {
        is_it(self)
            || self
                .shape
                .children()
                .iter()
                .any(|child| child.has_part(is_it))
    }

    /// The leaves and the kept parts.
    pub(crate) fn parts(&self) -> Vec<&Self> {
        match self.shape {
            Shape::Leaf | Shape::Kept => vec![self],
            _ => self.shape.children().iter().flat_map(Self::parts).collect(),
        }
    }

    /// The key types of all the sets and maps in it.
    pub(crate) fn keys(&self) -> Vec<TokenStream> {
        let own = match &self.shape {
            Shape::List(key, Keys::Elements) => Some(&**key),
            Shape::List(entry, Keys::Firsts) => entry.shape.children().first(),
            _ => None,
        };
        let inner = self.shape.children().iter().flat_map(Self::keys);
        inner.chain(own.map(|key| key.ty.clone())).collect()
    }

    /// The element, if this is a list.
    pub(crate) fn element(&self) -> Option<&Self> {
        match &self.shape {
            Shape::List(element, _) => Some(element),
            _ => None,
        }
    }

    /// A type with the same bytes, in which each leaf is what `wire` makes of its type.
    pub(crate) fn with_leaves(&self, wire: &impl Fn(&TokenStream) -> TokenStream) -> TokenStream {
        let inner = self
            .shape
            .children()
            .iter()
            .map(|child| child.with_leaves(wire));
        match &self.shape {
            Shape::Leaf => wire(&self.ty),
            Shape::Kept => self.ty.clone(),
            Shape::Option(_) => quote!(__p::Option<#(#inner)*>),
            Shape::Pointer(_) => quote!(__p::Box<#(#inner)*>),
            Shape::Array(_, len) => quote!([#(#inner)*; #len]),
            Shape::Tuple(_) => quote!((#(#inner,)*)),
            Shape::List(..) => quote!(__p::Vec<#(#inner)*>),
        }
    }

    /// An expression that converts `__value`, which is a reference, for packing. It borrows, and
    /// converts the elements of lists only as they are written.
    pub(crate) fn sent(
        &self,
        to_wire: &impl Fn(&TokenStream) -> TokenStream,
        is_lossy: bool,
    ) -> TokenStream {
        let inner: Vec<_> = self
            .shape
            .children()
            .iter()
            .map(|child| child.sent(to_wire, is_lossy))
            .collect();
        match &self.shape {
            Shape::Leaf => {
                let to_wire = to_wire(&self.ty);
                quote!(#to_wire(__value)?)
            }
            Shape::Kept => quote!(__p::Kept(__value)),
            Shape::Option(_) => {
                quote!(match __value { __p::Some(__value) => __p::Some(#(#inner)*), __p::None => __p::None })
            }
            Shape::Pointer(_) => quote!({ let __value = &**__value; __p::Deeper(#(#inner)*) }),
            Shape::Array(..) => {
                quote!(__p::converted_array(__value, |__value| __p::Ok(#(#inner)*)))
            }
            Shape::Tuple(_) => by_parts(&inner),
            Shape::List(_, keys) => {
                let list = quote!(__p::converted(__value, |__value| __p::Ok(#(#inner)*)));
                match keys {
                    Keys::None => list,
                    Keys::Elements => quote!(__p::ConvertedSet::<_, #is_lossy>(#list)),
                    Keys::Firsts => quote!(__p::ConvertedMap(#list)),
                }
            }
        }
    }

    /// An expression that converts the `__value` that was read from `__input` back to this type.
    /// `spell` gives a type as it has to be written there.
    pub(crate) fn received(
        &self,
        from_wire: &impl Fn(&TokenStream) -> TokenStream,
        spell: &impl Fn(&TokenStream) -> TokenStream,
    ) -> TokenStream {
        let inner: Vec<_> = self
            .shape
            .children()
            .iter()
            .map(|child| child.received(from_wire, spell))
            .collect();
        let ty = spell(&self.ty);
        match &self.shape {
            Shape::Leaf => {
                let from_wire = from_wire(&self.ty);
                quote!(#from_wire(__value)?)
            }
            Shape::Kept => quote!(__value),
            Shape::Option(_) => {
                quote!(match __value { __p::Some(__value) => __p::Some(#(#inner)*), __p::None => __p::None })
            }
            Shape::Pointer(held) => match &held.shape {
                Shape::Array(element, _) => {
                    let element = element.received(from_wire, spell);
                    quote!(<#ty>::from(__p::convert_boxed(__input, __value, |__input, __value| __p::Ok(#element))?))
                }
                _ => {
                    quote!({ let __value = *__value; let __held = #(#inner)*; __p::charge_for(__input, &__held)?; <#ty>::from(__held) })
                }
            },
            Shape::Array(..) => quote!(__p::convert_array(__value, |__value| __p::Ok(#(#inner)*))?),
            Shape::Tuple(_) => by_parts(&inner),
            Shape::List(..) => {
                let list = if self.is_slice() {
                    quote!(__p::Vec<_>)
                } else {
                    ty
                };
                quote!(__p::convert_all::<#list, _, _, _, _>(__input, __value, |__input, __value| __p::Ok(#(#inner)*))?)
            }
        }
    }

    /// Whether this may have storage, and has a default to leave in its place.
    pub(crate) fn can_be_taken(&self) -> bool {
        match &self.shape {
            Shape::Option(held) => !held.is_leaf(),
            _ => self.is_vector(),
        }
    }

    fn is_vector(&self) -> bool {
        let ty = syn::parse2(self.ty.clone());
        self.element().is_some() && ty.is_ok_and(|ty| argument_of(&ty, "Vec").is_some())
    }

    /// An expression that turns an old `__value` into one of the wire type, if every part can keep
    /// its storage. An array may be too large to move, unless it `is_element` of a vector.
    pub(crate) fn recycled(
        &self,
        of_leaf: &impl Fn(&TokenStream) -> Option<TokenStream>,
        is_element: bool,
    ) -> Option<TokenStream> {
        let each = |child: &Self| child.recycled(of_leaf, is_element || self.is_vector());
        let inner: Vec<_> = self
            .shape
            .children()
            .iter()
            .map(each)
            .collect::<Option<_>>()?;
        match &self.shape {
            Shape::Leaf => of_leaf(&self.ty),
            Shape::Kept => Some(quote!(__value)),
            Shape::Array(..) if !is_element => None,
            Shape::Option(_) | Shape::Array(..) => Some(quote!(__value.map(|__value| #(#inner)*))),
            Shape::Tuple(_) => Some(by_parts(&inner)),
            Shape::List(..) if self.is_vector() => {
                Some(quote!(__p::recycle_all(__value, |__value| #(#inner)*)))
            }
            Shape::List(..) | Shape::Pointer(_) => None,
        }
    }
}

/// Takes the tuple `__value` apart, and makes a tuple of an expression for each part.
pub(crate) fn by_parts(expressions: &[TokenStream]) -> TokenStream {
    let parts: Vec<_> = (0..expressions.len())
        .map(|index| format_ident!("__part{index}"))
        .collect();
    quote!({ let (#(#parts,)*) = __value; (#({ let __value = #parts; #expressions },)*) })
}

impl Shape {
    pub(crate) fn children(&self) -> &[Reach] {
        match self {
            Self::Leaf | Self::Kept => &[],
            Self::Tuple(parts) => parts,
            Self::Option(inner)
            | Self::Pointer(inner)
            | Self::Array(inner, _)
            | Self::List(inner, _) => std::slice::from_ref(inner),
        }
    }
}

pub(crate) fn is_float(ty: &TokenStream) -> bool {
    matches!(ty.to_string().as_str(), "f32" | "f64")
}

/// Whether the type's name shows that it is a number or a `bool`.
pub(crate) fn is_scalar(ty: &TokenStream) -> bool {
    is_float(ty)
        || ty.to_string() == "bool"
        || syn::parse2::<Type>(ty.clone()).is_ok_and(|ty| range_of(&ty).is_some())
}

pub(crate) fn is_static_cow(ty: &impl ToTokens) -> bool {
    let text = text_of(ty);
    text.rsplit("::").next() == Some("Cow<'static, str>") && text.matches('<').count() == 1
}

fn container(ty: &Type, leaves: Leaves) -> Option<Shape> {
    let inside = |ty| Box::new(Reach::of(ty, leaves));
    Some(match ty {
        Type::Group(group) => return container(&group.elem, leaves),
        Type::Paren(paren) => return container(&paren.elem, leaves),
        Type::Array(array) => Shape::Array(inside(&array.elem), array.len.clone().into()),
        Type::Slice(slice) => Shape::List(inside(&slice.elem), Keys::None),
        Type::Reference(reference) => Shape::Pointer(inside(&reference.elem)),
        Type::Tuple(tuple) => {
            Shape::Tuple(tuple.elems.iter().map(|ty| Reach::of(ty, leaves)).collect())
        }
        _ => {
            let (name, arguments) = arguments_of(ty)?;
            match (name.to_string().as_str(), &arguments[..]) {
                ("Option", [held]) => Shape::Option(inside(held)),
                ("Box" | "Rc" | "Arc", [held]) => Shape::Pointer(inside(held)),
                ("Cow", [Type::Slice(slice)]) => Shape::List(inside(&slice.elem), Keys::None),
                ("Vec" | "VecDeque" | "LinkedList" | "BinaryHeap", [element]) => {
                    Shape::List(inside(element), Keys::None)
                }
                ("BTreeSet" | "HashSet", [key, ..]) => Shape::List(inside(key), Keys::Elements),
                ("BTreeMap" | "HashMap", [key, value, ..]) => {
                    let of_key = match leaves {
                        Leaves::StaticCows => Reach::of(key, leaves),
                        _ => Reach::new(key, Shape::Kept),
                    };
                    let parts = vec![of_key, Reach::of(value, leaves)];
                    let shape = if parts.iter().any(Reach::has_leaves) {
                        Shape::Tuple(parts)
                    } else {
                        Shape::Kept
                    };
                    Shape::List(
                        Reach::new(&quote!((#key, #value)), shape).into(),
                        Keys::Firsts,
                    )
                }
                _ => return None,
            }
        }
    })
}
