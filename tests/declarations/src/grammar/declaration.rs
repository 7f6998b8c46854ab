//! A struct or an enum. The variant at index 2 is named `V2`.

use std::fmt;

use super::field::{Field, has};
use super::predicate::Predicate;
use super::ty::Type;
use super::value::Value;
use super::{attribute, with_commas};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    Opal,
    Pmix,
}

#[derive(Clone)]
pub(crate) enum TypeRule {
    Id {
        opal: u16,
        pmix: u16,
    },
    Framing(&'static str),
    Columns,
    Discriminant(&'static str),
    Extensible,
    DiscardUnknown,
    Check(Predicate),
    /// A view repeats the type's check.
    View(Option<Predicate>),
    Dialect(Dialect),
}

impl fmt::Display for TypeRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id { opal, pmix } if opal == pmix => write!(f, "id = {opal}"),
            Self::Id { opal, pmix } => write!(f, "id(opal = {opal}, pmix = {pmix})"),
            Self::Framing(framing) => write!(f, "framing = {framing}"),
            Self::Columns => write!(f, "columns"),
            Self::Discriminant(ty) => write!(f, "discriminant = {ty}"),
            Self::Extensible => write!(f, "extensible"),
            Self::DiscardUnknown => write!(f, "discard_unknown"),
            Self::Check(predicate) => write!(f, "check = |it| {predicate:?}.require(it)"),
            Self::View(None) => write!(f, "view"),
            Self::View(Some(predicate)) => write!(f, "view({})", Self::Check(*predicate)),
            Self::Dialect(Dialect::Opal) => write!(f, "dialect = opal"),
            Self::Dialect(Dialect::Pmix) => write!(f, "dialect = pmix"),
        }
    }
}

/// The fields of a struct or of one variant.
#[derive(Clone)]
pub(crate) struct Record {
    pub(crate) is_named: bool,
    pub(crate) fields: Vec<Field>,
    /// Whether an `unknown` field follows these. The model leaves it out, since it is empty.
    pub(crate) keeps_unknown: bool,
    /// A variant's `id`.
    pub(crate) id: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Struct,
    Enum,
    EnumWithUnknown,
}

#[derive(Clone)]
pub(crate) struct Declaration {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    pub(crate) rules: Vec<TypeRule>,
    pub(crate) records: Vec<Record>,
    /// Whether it gets `Eq`, `Ord` and `Hash`.
    pub(crate) is_ordered: bool,
}

impl Declaration {
    pub(crate) fn fields(&self) -> impl Iterator<Item = &Field> {
        self.records.iter().flat_map(|record| &record.fields)
    }

    pub(crate) fn has_own_keys(&self) -> bool {
        self.fields().any(|field| field.ty.has_own_keys())
    }

    /// The type that stands for `T`, if the declaration is generic. Its name is then an alias.
    pub(crate) fn argument(&self) -> Option<&Type> {
        let generic = self.fields().find(|field| field.is_generic)?;
        Some(generic.ty.innermost())
    }

    /// Its name as it is declared, with its parameter.
    pub(crate) fn heading(&self) -> String {
        match self.argument() {
            Some(_) => format!("Generic{}<T>", self.name),
            None => self.name.clone(),
        }
    }

    pub(crate) fn view_name(&self) -> String {
        match self.argument() {
            Some(argument) => format!("Generic{}View<'_, {argument}>", self.name),
            None => format!("{}View<'_>", self.name),
        }
    }

    pub(crate) fn has_view(&self) -> bool {
        has!(self, TypeRule::View(_))
    }

    pub(crate) fn serves(&self, dialect: Dialect) -> bool {
        let excludes = |rule: &_| matches!(rule, TypeRule::Dialect(only) if *only != dialect);
        !self.rules.iter().any(excludes)
    }

    /// The value of a derived `Default`. Only ordered structs derive it, since the rules that use a
    /// default need `Eq` too.
    pub(crate) fn default_value(&self) -> Option<Value> {
        if self.kind != Kind::Struct || !self.is_ordered {
            return None;
        }
        // The derived `Default` asks for one of the parameter too.
        self.argument()
            .map_or(Some(()), |ty| ty.default_value().map(drop))?;
        let fields = self.fields().map(|field| field.ty.default_value());
        Some(Value::Record(0, fields.collect::<Option<_>>()?))
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields = self.fields.iter().enumerate().map(|(index, field)| {
            let name = self.is_named.then(|| format!("f{index}: "));
            let rules = Vec::from_iter(field.rules.iter().map(|rule| rule.spelled(&self.fields)));
            let (rules, name) = (attribute(&rules), name.unwrap_or_default());
            format!("{rules}{name}{}", field.spelled_type())
        });
        let name = if self.is_named { "rest: " } else { "" };
        let rest = self
            .keeps_unknown
            .then(|| format!("#[dss(unknown)] {name}UnknownFields"));
        let fields: Vec<_> = fields.chain(rest).collect();
        match self.is_named {
            true => write!(f, " {{ {} }}", with_commas(fields)),
            false if fields.is_empty() => Ok(()),
            false => write!(f, "({})", with_commas(fields)),
        }
    }
}

impl fmt::Display for Declaration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rules, name) = (attribute(&self.rules), self.heading());
        if let (Kind::Struct, [record]) = (self.kind, &self.records[..]) {
            let end = if record.is_named { "" } else { ";" };
            return write!(f, "{rules}struct {name}{record}{end}");
        }
        writeln!(f, "{rules}enum {name} {{")?;
        for (index, record) in self.records.iter().enumerate() {
            let id = record.id.as_ref().map(|id| format!("#[dss(id = {id})] "));
            writeln!(f, "    {}V{index}{record},", id.unwrap_or_default())?;
        }
        if self.kind == Kind::EnumWithUnknown {
            writeln!(f, "    #[dss(unknown)] Unknown(UnknownVariant),")?;
        }
        write!(f, "}}")
    }
}
