//! A field and its rules. The field at index 2 is named `f2`, if it has a name.

use std::fmt;

use super::leaf::{Constant, Leaf};
use super::predicate::Predicate;
use super::ty::Type;
use super::value::Value;

#[derive(Clone)]
pub(crate) enum Rule {
    Skip,
    Default(Option<Constant>),
    Framing(&'static str),
    Flag(&'static str),
    None(String),
    Trailing,
    Count(&'static str),
    /// The index of the earlier field, and what an expression multiplies that by.
    CountFrom(usize, Option<i128>),
    Each,
    Filter(Predicate),
    GlobalOnly,
    /// Asks about the earlier field at this index.
    When(Predicate, usize),
    As(&'static str),
    Bits(&'static str),
    Mask(i128),
    Exact,
    String,
    Nullable,
    Serde,
    /// A type of `support::conversions`, for `into` and `try_from`.
    Via(&'static str),
    /// A module of `support::conversions`.
    With(&'static str),
    Nested(&'static str),
    Check(Predicate),
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Skip => write!(f, "skip"),
            Self::Default(None) => write!(f, "default"),
            Self::Default(Some(constant)) => write!(f, "default = {}", constant.source),
            Self::Framing(framing) => write!(f, "framing = {framing}"),
            Self::Flag(ty) => write!(f, "flag = {ty}"),
            Self::None(reserved) => write!(f, "none = {reserved}"),
            Self::Trailing => write!(f, "trailing"),
            Self::Count(count) => write!(f, "count = {count}"),
            Self::CountFrom(index, None) => write!(f, "count_from = f{index}"),
            Self::CountFrom(index, Some(factor)) => write!(f, "count_from = f{index} * {factor}"),
            Self::Each => write!(f, "each"),
            Self::Filter(predicate) => write!(f, "filter = |it| {predicate:?}.holds(it)"),
            Self::GlobalOnly => write!(f, "global_only"),
            Self::When(predicate, index) => write!(f, "when = {predicate:?}.holds(f{index})"),
            Self::As(ty) => write!(f, "as = {ty}"),
            Self::Bits(ty) => write!(f, "bits = {ty}"),
            Self::Mask(mask) => write!(f, "mask = {mask}"),
            Self::Exact => write!(f, "exact"),
            Self::String => write!(f, "string"),
            Self::Nullable => write!(f, "nullable"),
            Self::Serde => write!(f, "serde"),
            Self::Via(ty) => write!(f, "into = {ty}, try_from = {ty}"),
            Self::With(module) => write!(f, "with = {module}"),
            Self::Nested(envelope) => write!(f, "nested = {envelope}"),
            Self::Check(predicate) => write!(f, "check = |it| {predicate:?}.require(it)"),
        }
    }
}

impl Rule {
    /// Spells a condition with operators where it can, so that a schema file can evaluate it.
    pub(crate) fn spelled(&self, fields: &[Field]) -> String {
        let Self::When(predicate, index) = self else {
            return self.to_string();
        };
        let operand = &fields[*index];
        match (predicate, &operand.ty) {
            _ if operand.is_generic => self.to_string(),
            (Predicate::NotBlank, Type::Leaf(Leaf::Int(_))) => format!("when = *f{index} != 0"),
            (Predicate::Even, Type::Leaf(Leaf::Int(_))) => format!("when = *f{index} % 2 == 0"),
            (Predicate::Usual, Type::Leaf(Leaf::Int(_))) => format!("when = *f{index} & 3 != 3"),
            (Predicate::NotBlank, Type::Leaf(Leaf::Bool)) => format!("when = *f{index}"),
            (Predicate::NotBlank, Type::Leaf(Leaf::F32 | Leaf::F64)) => {
                format!("when = *f{index} != 0.0")
            }
            (Predicate::Even, Type::Leaf(Leaf::String)) => {
                format!("when = f{index}.len() % 2 == 0")
            }
            (Predicate::NotBlank, Type::Leaf(Leaf::String) | Type::Vec(_)) => {
                format!("when = f{index}.len() > 0")
            }
            (Predicate::NotBlank, Type::Option(_)) => format!("when = f{index}.is_some()"),
            _ => self.to_string(),
        }
    }
}

/// Whether one of a field's or a declaration's rules matches a pattern.
macro_rules! has {
    ($owner:expr, $rule:pat $(if $guard:expr)?) => {
        $owner.rules.iter().any(|rule| matches!(rule, $rule $(if $guard)?))
    };
}
pub(crate) use has;

#[derive(Clone)]
pub(crate) struct Field {
    pub(crate) ty: Type,
    pub(crate) rules: Vec<Rule>,
    /// Whether its innermost type is spelled as the parameter `T`.
    pub(crate) is_generic: bool,
}

impl Field {
    pub(crate) fn plain(ty: Type) -> Self {
        Self {
            ty,
            rules: Vec::new(),
            is_generic: false,
        }
    }

    pub(crate) fn spelled_type(&self) -> String {
        let (whole, inner) = (self.ty.to_string(), self.ty.innermost().to_string());
        match whole.rsplit_once(&inner) {
            Some((before, after)) if self.is_generic => format!("{before}T{after}"),
            _ => whole,
        }
    }

    pub(crate) fn with(mut self, rule: Rule) -> Self {
        self.rules.push(rule);
        self
    }

    pub(crate) fn is_sent(&self) -> bool {
        !has!(self, Rule::Skip)
    }

    /// Whether an older version of its record lacks it.
    pub(crate) fn is_added(&self) -> bool {
        self.is_sent() && has!(self, Rule::Default(_))
    }

    pub(crate) fn is_converted(&self) -> bool {
        has!(
            self,
            Rule::As(_)
                | Rule::Bits(_)
                | Rule::Mask(_)
                | Rule::Exact
                | Rule::String
                | Rule::Nullable
                | Rule::Serde
                | Rule::Via(_)
        )
    }

    pub(crate) fn keeps_type_in_view(&self) -> bool {
        let is_nullable_string = has!(self, Rule::Nullable) && self.ty.descendants().len() == 2;
        let is_borrowed = has!(self, Rule::Exact) && self.ty.can_borrow_around_floats();
        self.is_converted() && !is_nullable_string && !is_borrowed
            || has!(
                self,
                Rule::None(_) | Rule::Check(_) | Rule::Default(Some(_))
            )
    }

    pub(crate) fn own_default(&self) -> Option<&Constant> {
        self.rules.iter().find_map(|rule| match rule {
            Rule::Default(constant) => constant.as_ref(),
            _ => None,
        })
    }

    /// What a reader gives it if it is skipped, or if an older record lacks it.
    pub(crate) fn default_value(&self) -> Option<Value> {
        let own = self.own_default().map(|constant| constant.value.clone());
        own.or_else(|| self.ty.default_value())
    }

    /// Whether its condition holds, given the earlier fields as they arrive.
    pub(crate) fn applies(&self, earlier: &[Value]) -> bool {
        self.rules.iter().all(|rule| match rule {
            Rule::When(predicate, index) => predicate.accepts(&earlier[*index]),
            _ => true,
        })
    }
}
