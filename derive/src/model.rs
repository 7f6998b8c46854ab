//! A type and its rules, as the user wrote them.

use proc_macro2::Span;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Attribute, Expr, Generics, Ident, Member, Path, Type, Visibility};

use crate::tokens;

/// A rule's argument, and where the rule stands.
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
    pub(crate) rules: TypeRules,
    pub(crate) body: Body,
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
    pub(crate) check: Rule<Expr>,
    pub(crate) display: Rule,
    /// Holds the view's own check.
    pub(crate) view: Rule<Option<Expr>>,
    pub(crate) bound: Rule<Vec<Type>>,
    pub(crate) krate: Rule<Path>,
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
    pub(crate) discriminant: i128,
    pub(crate) unknown: Rule,
    pub(crate) fields: Fields,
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
    pub(crate) framing: Rule<Frame>,
    pub(crate) presence: Rule<Presence>,
    pub(crate) when: Rule<Expr>,
    pub(crate) count: Rule<Count>,
    pub(crate) each: Rule,
    pub(crate) select: Rule<Select>,
    pub(crate) convert: Rule<Convert>,
    pub(crate) with: Rule<Path>,
    pub(crate) nested: Rule<Type>,
    pub(crate) check: Rule<Expr>,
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
}

impl Container {
    pub(crate) fn name(&self) -> String {
        value(&self.rules.name)
            .cloned()
            .unwrap_or_else(|| tokens::snake_case(&self.ident.unraw().to_string()))
    }

    /// Whether `ty` names this type. After `::`, the same name is another module's type.
    pub(crate) fn is_named_in(&self, ty: &impl ToTokens) -> bool {
        tokens::lone_names(ty)
            .iter()
            .any(|name| name == "Self" || *name == self.ident)
    }

    /// The fields of the struct, or of each variant that is not the unknown one.
    pub(crate) fn records(&self) -> Vec<&Fields> {
        match &self.body {
            Body::Struct(fields) => vec![fields],
            Body::Enum(variants) => variants
                .iter()
                .filter(|v| v.unknown.is_none())
                .map(|v| &v.fields)
                .collect(),
        }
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

    /// The first rule on the field that is none of these.
    pub(crate) fn rule_besides(&self, allowed: &[&str]) -> Option<&Given<()>> {
        self.rules
            .all
            .iter()
            .find(|rule| !allowed.contains(&rule.name.as_str()))
    }
}
