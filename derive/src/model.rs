//! A type and its rules, as the user wrote them.

use std::ops::RangeInclusive;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Expr, Generics, Ident, Lifetime, Member, Path, Type, Visibility};

use crate::tokens;

/// A rule's argument, and where the rule stands.
#[derive(Clone)]
pub(crate) struct Given<T> {
    pub(crate) value: T,
    pub(crate) span: Span,
    pub(crate) name: String,
}

pub(crate) type Rule<T = ()> = Option<Given<T>>;

pub(crate) fn value<T>(rule: &Rule<T>) -> Option<&T> {
    rule.as_ref().map(|given| &given.value)
}

pub(crate) struct Container {
    pub(crate) ident: Ident,
    pub(crate) vis: Visibility,
    pub(crate) generics: Generics,
    pub(crate) non_exhaustive: bool,
    /// Whether it is `repr(packed)`, so that its fields can be copied but not borrowed.
    pub(crate) is_packed: bool,
    /// The lints that are allowed anywhere in the declaration. Generated code repeats its names.
    pub(crate) allowed_lints: Vec<Path>,
    pub(crate) rules: TypeRules,
    pub(crate) body: Body,
    /// Whether the type is sent as another. Its body is then one field, which is the whole value.
    pub(crate) is_converted: bool,
}

pub(crate) enum Body {
    Struct(Fields),
    Enum(Vec<Variant>),
}

#[derive(Default)]
pub(crate) struct TypeRules {
    pub(crate) id: Rule<Ids>,
    pub(crate) name: Rule<String>,
    pub(crate) dialect: Rule<Dialect>,
    pub(crate) framing: Rule<Frame>,
    pub(crate) columns: Rule,
    pub(crate) discriminant: Rule<Type>,
    pub(crate) extensible: Rule,
    pub(crate) discard_unknown: Rule,
    pub(crate) check: Rule<Expr>,
    pub(crate) display: Rule,
    pub(crate) view: Rule<ViewRules>,
    pub(crate) exact: Rule,
    pub(crate) convert: Rule<Convert>,
    pub(crate) bound: Rule<Vec<Type>>,
    pub(crate) krate: Rule<Path>,
}

impl TypeRules {
    pub(crate) fn selects_by_text(&self) -> bool {
        value(&self.discriminant).is_some_and(|ty| tokens::text_of(ty) == "String")
    }
}

#[derive(Default)]
pub(crate) struct ViewRules {
    pub(crate) check: Rule<Expr>,
    pub(crate) name: Rule<Ident>,
    pub(crate) pack: Rule,
}

#[derive(Clone, Copy)]
pub(crate) struct Ids {
    pub(crate) opal: u16,
    pub(crate) pmix: u16,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    Opal,
    Pmix,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Frame {
    Bare,
    Tagged,
    Call,
}

pub(crate) struct Variant {
    pub(crate) ident: Ident,
    pub(crate) docs: Vec<Attribute>,
    pub(crate) name: String,
    pub(crate) discriminant: Discriminant,
    /// Rust's discriminant, if it is sent and is an expression whose type only `repr` gives.
    pub(crate) untyped_discriminant: Option<Expr>,
    /// Only in an extensible enum. In any other, that rule gives [`Discriminant::Other`].
    pub(crate) unknown: Rule,
    pub(crate) skip: Rule,
    pub(crate) fields: Fields,
}

#[derive(Clone)]
pub(crate) enum Discriminant {
    Literal(i128),
    /// An expression of type `i128`, which only the compiler can evaluate.
    Constant(TokenStream),
    /// Under `discriminant = String`.
    Text(String),
    /// Any that no other variant has. It is the variant's first field.
    Other,
}

pub(crate) struct Fields {
    pub(crate) named: bool,
    pub(crate) list: Vec<Field>,
}

pub(crate) struct Field {
    pub(crate) member: Member,
    pub(crate) vis: Visibility,
    pub(crate) docs: Vec<Attribute>,
    pub(crate) ty: Type,
    pub(crate) rules: FieldRules,
}

#[derive(Default)]
pub(crate) struct FieldRules {
    pub(crate) skip: Rule,
    pub(crate) default: Rule<Option<Expr>>,
    pub(crate) unknown: Rule,
    pub(crate) framing: Rule<Frame>,
    pub(crate) presence: Rule<Presence>,
    pub(crate) when: Rule<Expr>,
    pub(crate) count: Rule<Count>,
    pub(crate) count_before: Rule<Ident>,
    /// Marks a field that is only on the wire: the length of this list, which has `count_before`.
    pub(crate) length_of: Option<Member>,
    pub(crate) each: Rule,
    pub(crate) select: Rule<Select>,
    pub(crate) convert: Rule<Convert>,
    pub(crate) with: Rule<Path>,
    pub(crate) nested: Rule<Type>,
    pub(crate) max_len: Rule<Expr>,
    pub(crate) check: Rule<Expr>,
    /// The check of the field in the view.
    pub(crate) view_check: Rule<Expr>,
    /// Every rule on the field.
    pub(crate) all: Vec<Given<()>>,
}

#[derive(Clone)]
pub(crate) enum Presence {
    Flag(Type),
    Reserved(Expr),
    Trailing,
}

#[derive(Clone)]
#[allow(
    clippy::large_enum_variant,
    reason = "there is at most one for each field"
)]
pub(crate) enum Count {
    Own(Type),
    From(Ident),
    Computed(Expr),
    Call,
    Rest,
}

pub(crate) enum Select {
    GlobalOnly,
    Filter(Expr),
}

pub(crate) enum Convert {
    As(Type),
    Bits(Type),
    Mask(Expr),
    Exact,
    /// `into`, with `from` or `try_from`. A type that is only packed or only unpacked needs only
    /// that direction.
    Via {
        wire: Type,
        is_fallible: bool,
        packs: bool,
        unpacks: bool,
    },
    String,
    Nullable,
    Serde,
    /// No rule that is written: a `Cow<'static, str>` is read as a `String`.
    Owned,
}

impl Container {
    pub(crate) fn name(&self) -> String {
        value(&self.rules.name)
            .cloned()
            .unwrap_or_else(|| tokens::snake_case(&self.ident.unraw().to_string()))
    }

    /// The type that the discriminant is sent as, and the numbers that it holds if its name shows
    /// that.
    pub(crate) fn discriminant_range(&self) -> (String, RangeInclusive<i128>) {
        let ty = value(&self.rules.discriminant).map_or_else(|| quote!(i32), |ty| quote!(#ty));
        let range = tokens::range_of(&ty).unwrap_or(i128::MIN..=i128::MAX);
        (ty.to_string(), range)
    }

    /// The variant that takes every discriminant that the others lack, with its first field.
    pub(crate) fn other_variant(&self) -> Option<(&Variant, &Field)> {
        let Body::Enum(variants) = &self.body else {
            return None;
        };
        let other = variants.iter().find(|variant| variant.is_other())?;
        Some((other, other.fields.list.first()?))
    }

    /// Whether `ty` names this type. After `::`, the same name is another module's type.
    pub(crate) fn is_named_in(&self, ty: &impl ToTokens) -> bool {
        tokens::lone_names(ty)
            .iter()
            .any(|name| name == "Self" || *name == self.ident)
    }

    /// `ty` as it has to be written outside this type's impls: with `Self` spelled out, and every
    /// lifetime replaced by `lifetime`.
    pub(crate) fn standalone(&self, ty: &TokenStream, lifetime: &Lifetime) -> TokenStream {
        let (ident, arguments) = (&self.ident, self.generics.split_for_impl().1);
        tokens::with_lifetime(
            &tokens::without_self(ty, &quote!(#ident #arguments)),
            lifetime,
        )
    }

    /// Like [`standalone`](Self::standalone), but `'static` stays.
    pub(crate) fn borrowing_for(&self, ty: &TokenStream, lifetime: &Lifetime) -> TokenStream {
        let (ident, arguments) = (&self.ident, self.generics.split_for_impl().1);
        let ty = tokens::without_self(ty, &quote!(#ident #arguments));
        tokens::borrowing_for(&ty, &self.generics, lifetime)
    }

    /// The type parameters that `ty` names.
    pub(crate) fn parameters_in(&self, ty: &impl ToTokens) -> Vec<Ident> {
        let is_parameter = |name: &Ident| {
            self.generics
                .type_params()
                .any(|parameter| parameter.ident == *name)
        };
        tokens::names(ty).into_iter().filter(is_parameter).collect()
    }

    /// The fields of the struct, or of each variant that is neither skipped nor `unknown`.
    pub(crate) fn records(&self) -> Vec<&Fields> {
        match &self.body {
            Body::Struct(fields) => vec![fields],
            Body::Enum(variants) => variants
                .iter()
                .filter(|v| v.is_sent())
                .map(|v| &v.fields)
                .collect(),
        }
    }
}

impl Variant {
    /// Whether it is neither skipped nor the unknown one.
    pub(crate) fn is_sent(&self) -> bool {
        self.unknown.is_none() && self.skip.is_none()
    }

    pub(crate) fn is_other(&self) -> bool {
        matches!(self.discriminant, Discriminant::Other)
    }
}

impl Fields {
    /// The fields that are on the wire.
    pub(crate) fn sent(&self) -> impl Iterator<Item = &Field> {
        self.list.iter().filter(|field| field.rules.skip.is_none())
    }

    pub(crate) fn skipped(&self) -> impl Iterator<Item = &Field> {
        self.list.iter().filter(|field| field.rules.skip.is_some())
    }

    pub(crate) fn keeps_unknown(&self) -> bool {
        self.list.iter().any(|field| field.rules.unknown.is_some())
    }

    /// The name of a field in paths and schemas. A newtype's only field has none.
    pub(crate) fn name_of(&self, field: &Field) -> String {
        match &field.member {
            Member::Named(ident) => ident.unraw().to_string(),
            Member::Unnamed(_) if self.list.len() == 1 => String::new(),
            Member::Unnamed(index) => index.index.to_string(),
        }
    }
}

impl Field {
    pub(crate) fn is_named(&self, name: &Ident) -> bool {
        matches!(&self.member, Member::Named(own) if own == name)
    }

    /// Whether the field's conversion is the user's code, which may change the value in any way.
    pub(crate) fn has_opaque_conversion(&self) -> bool {
        let rule = value(&self.rules.convert);
        self.rules.with.is_some() || matches!(rule, Some(Convert::Via { .. } | Convert::String))
    }

    /// Whether the field's conversion may lose data.
    pub(crate) fn has_lossy_conversion(&self) -> bool {
        self.has_opaque_conversion() || matches!(value(&self.rules.convert), Some(Convert::Mask(_)))
    }

    /// The first rule on the field that is none of these.
    pub(crate) fn rule_besides(&self, allowed: &[&str]) -> Option<&Given<()>> {
        self.rules
            .all
            .iter()
            .find(|rule| !allowed.contains(&rule.name.as_str()))
    }
}
