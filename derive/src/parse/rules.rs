//! Reads `#[dss(..)]` attributes.

use quote::ToTokens;
use syn::meta::ParseNestedMeta as Meta;
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Attribute, Expr, Ident, LitInt, LitStr, Result, Token, Type, token};

use crate::model::{
    Convert, Count, Dialect, FieldRules, Frame, Given, Ids, Presence, Rule, Select, TypeRules,
    ViewRules,
};
use crate::report::Report;

const ON_TYPES: &str = "id, name, dialect, framing, columns, discriminant, extensible, discard_unknown, \
                        check, display, view, exact, into, from, try_from, string, serde, bound, crate";
const ON_VARIANTS: &str = "id, name, unknown, skip";
const ON_FIELDS: &str = "skip, default, framing, flag, none, trailing, when, count, count_from, count_before, each, \
                         global_only, filter, as, bits, mask, exact, with, into, from, try_from, string, nullable, serde, \
                         nested, max_len, check, view, unknown";

pub(super) fn of_type(attributes: &[Attribute], report: &mut Report) -> TypeRules {
    let mut rules = TypeRules::default();
    each_rule(attributes, report, |name, meta| match name {
        "id" => set(&mut rules.id, meta, ids(meta)?),
        "name" => set(&mut rules.name, meta, wire_name(meta)?),
        "dialect" => set(
            &mut rules.dialect,
            meta,
            one_of(meta, &[("opal", Dialect::Opal), ("pmix", Dialect::Pmix)])?,
        ),
        "framing" => set(&mut rules.framing, meta, frame(meta)?),
        "columns" => set(&mut rules.columns, meta, ()),
        "discriminant" => set(&mut rules.discriminant, meta, code(meta)?),
        "extensible" => set(&mut rules.extensible, meta, ()),
        "discard_unknown" => set(&mut rules.discard_unknown, meta, ()),
        "check" => set(&mut rules.check, meta, code(meta)?),
        "display" => set(&mut rules.display, meta, ()),
        "view" => set(&mut rules.view, meta, view(meta)?),
        "exact" => set(&mut rules.exact, meta, ()),
        "into" | "from" | "try_from" | "string" | "serde" => {
            conversion(&mut rules.convert, name, meta)
        }
        "bound" => set(&mut rules.bound, meta, types(meta)?),
        "crate" => set(&mut rules.krate, meta, code(meta)?),
        _ => Err(unknown(meta, "a type", ON_TYPES)),
    });
    rules
}

#[derive(Default)]
pub(super) struct VariantRules {
    pub(super) id: Rule<Expr>,
    pub(super) text_id: Rule<String>,
    pub(super) name: Rule<String>,
    pub(super) unknown: Rule,
    pub(super) skip: Rule,
}

pub(super) fn of_variant(
    attributes: &[Attribute],
    selects_by_text: bool,
    report: &mut Report,
) -> VariantRules {
    let mut rules = VariantRules::default();
    each_rule(attributes, report, |name, meta| match name {
        "id" if selects_by_text => set(&mut rules.text_id, meta, text_id(meta)?),
        "id" => set(&mut rules.id, meta, number_id(meta)?),
        "skip" => set(&mut rules.skip, meta, ()),
        "name" => set(&mut rules.name, meta, wire_name(meta)?),
        "unknown" => set(&mut rules.unknown, meta, ()),
        _ => Err(unknown(meta, "a variant", ON_VARIANTS)),
    });
    rules
}

fn text_id(meta: &Meta) -> Result<String> {
    let expected = |error: syn::Error| {
        syn::Error::new(
            error.span(),
            "with `discriminant = String`, an `id` is a string in quotes",
        )
    };
    let text: LitStr = value(meta)?.parse().map_err(expected)?;
    if text.value().contains('\0') {
        return Err(syn::Error::new(text.span(), "a C string cannot hold a NUL"));
    }
    Ok(text.value())
}

fn number_id(meta: &Meta) -> Result<Expr> {
    let ahead = meta.input.fork();
    if ahead.parse::<Token![=]>().is_ok()
        && let Ok(text) = ahead.parse::<LitStr>()
        && text.parse::<LitInt>().is_err()
    {
        let message = "a string selects a variant only if the enum has `discriminant = String`";
        return Err(syn::Error::new(text.span(), message));
    }
    code(meta)
}

pub(super) fn of_field(attributes: &[Attribute], report: &mut Report) -> FieldRules {
    let mut rules = FieldRules::default();
    each_rule(attributes, report, |name, meta| {
        match name {
            "skip" => set(&mut rules.skip, meta, ()),
            "unknown" => set(&mut rules.unknown, meta, ()),
            "default" => set(
                &mut rules.default,
                meta,
                meta.input
                    .peek(Token![=])
                    .then(|| argument(meta))
                    .transpose()?,
            ),
            "framing" => set(&mut rules.framing, meta, frame(meta)?),
            "flag" => set(&mut rules.presence, meta, Presence::Flag(code(meta)?)),
            "none" => set(
                &mut rules.presence,
                meta,
                Presence::Reserved(argument(meta)?),
            ),
            "trailing" => set(&mut rules.presence, meta, Presence::Trailing),
            "when" => set(&mut rules.when, meta, code(meta)?),
            "count" => set(&mut rules.count, meta, count(code(meta)?)),
            "count_from" => set(&mut rules.count, meta, count_from(code(meta)?)),
            "count_before" => set(&mut rules.count_before, meta, code(meta)?),
            "each" => set(&mut rules.each, meta, ()),
            "global_only" => set(&mut rules.select, meta, Select::GlobalOnly),
            "filter" => set(&mut rules.select, meta, Select::Filter(code(meta)?)),
            "as" => set(&mut rules.convert, meta, Convert::As(code(meta)?)),
            "bits" => set(&mut rules.convert, meta, Convert::Bits(code(meta)?)),
            "mask" => set(&mut rules.convert, meta, Convert::Mask(argument(meta)?)),
            "exact" => set(&mut rules.convert, meta, Convert::Exact),
            "nullable" => set(&mut rules.convert, meta, Convert::Nullable),
            "into" | "from" | "try_from" | "string" | "serde" => {
                conversion(&mut rules.convert, name, meta)
            }
            "view" => match view(meta)? {
                ViewRules {
                    check: Some(check),
                    name: None,
                    pack: None,
                } => set(&mut rules.view_check, meta, check.value),
                _ => Err(syn::Error::new(
                    meta.path.span(),
                    "on a field, `view` takes only a check: `view(check = ..)`",
                )),
            },
            "with" => set(&mut rules.with, meta, code(meta)?),
            "max_len" => set(&mut rules.max_len, meta, code(meta)?),
            "nested" => set(&mut rules.nested, meta, code(meta)?),
            "check" => set(&mut rules.check, meta, code(meta)?),
            _ => Err(unknown(meta, "a field", ON_FIELDS)),
        }?;
        rules.all.push(given(meta, ()));
        Ok(())
    });
    rules
}

fn each_rule(
    attributes: &[Attribute],
    report: &mut Report,
    mut read: impl FnMut(&str, &Meta) -> Result<()>,
) {
    for attribute in attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("dss"))
    {
        let each = |meta: Meta| read(&name(&meta), &meta).and_then(|()| ends(&meta));
        if let Err(error) = attribute.parse_nested_meta(each) {
            report.add(error);
        }
    }
}

/// Refuses a value after a rule that takes none.
fn ends(meta: &Meta) -> Result<()> {
    if meta.input.peek(Token![=]) || meta.input.peek(token::Paren) {
        return Err(meta
            .input
            .error(format!("`{}` takes no value here", name(meta))));
    }
    Ok(())
}

fn name(meta: &Meta) -> String {
    meta.path.to_token_stream().to_string()
}

fn given<T>(meta: &Meta, value: T) -> Given<T> {
    Given {
        value,
        span: meta.path.span(),
        name: name(meta),
    }
}

fn set<T>(rule: &mut Rule<T>, meta: &Meta, value: T) -> Result<()> {
    let new = given(meta, value);
    let clash = match rule {
        Some(earlier) if earlier.name == new.name => format!("`{}` is given twice", new.name),
        Some(earlier) => format!("`{}` cannot be combined with `{}`", new.name, earlier.name),
        None => {
            *rule = Some(new);
            return Ok(());
        }
    };
    Err(syn::Error::new(new.span, clash))
}

fn unknown(meta: &Meta, place: &str, known: &str) -> syn::Error {
    let name = name(meta);
    let places = [
        ("a type", ON_TYPES),
        ("a variant", ON_VARIANTS),
        ("a field", ON_FIELDS),
    ];
    let message = match places
        .iter()
        .find(|(_, rules)| rules.split(", ").any(|rule| rule == name))
    {
        Some((proper, _)) => format!("`{name}` is a rule for {proper}, not for {place}"),
        None => format!("`{name}` is not a rule for {place}; those are: {known}"),
    };
    syn::Error::new(meta.path.span(), message)
}

/// What follows a rule's `=`.
fn value<'a>(meta: &Meta<'a>) -> Result<ParseStream<'a>> {
    meta.value().map_err(|_| {
        let name = name(meta);
        syn::Error::new(
            meta.path.span(),
            format!("`{name}` needs a value: `{name} = ..`"),
        )
    })
}

fn argument<T: Parse>(meta: &Meta) -> Result<T> {
    value(meta)?.parse()
}

/// Parses a type, a path or an expression. Other derives take these in quotes, so quotes get a
/// helpful error.
fn code<T: Parse>(meta: &Meta) -> Result<T> {
    let value = value(meta)?;
    if let Ok(quoted) = value.fork().parse::<LitStr>() {
        let message = format!(
            "write this without quotes: `{} = {}`",
            name(meta),
            quoted.value()
        );
        return Err(syn::Error::new(quoted.span(), message));
    }
    value.parse()
}

fn wire_name(meta: &Meta) -> Result<String> {
    let value = value(meta)?;
    let span = value.span();
    let name = value
        .parse::<LitStr>()
        .ok()
        .map(|name| name.value())
        .filter(|name| !name.is_empty());
    name.ok_or_else(|| syn::Error::new(span, "expected a name in quotes, such as \"checkpoint\""))
}

fn one_of<T: Copy>(meta: &Meta, choices: &[(&str, T)]) -> Result<T> {
    let value = value(meta)?;
    let (span, word) = (value.span(), value.parse::<Ident>().ok());
    let chosen = choices
        .iter()
        .find(|(name, _)| word.as_ref().is_some_and(|word| word == name));
    chosen.map(|(_, choice)| *choice).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        syn::Error::new(span, format!("expected one of: {}", names.join(", ")))
    })
}

fn frame(meta: &Meta) -> Result<Frame> {
    one_of(
        meta,
        &[
            ("bare", Frame::Bare),
            ("tagged", Frame::Tagged),
            ("call", Frame::Call),
        ],
    )
}

fn count(ty: Type) -> Count {
    match ty.to_token_stream().to_string().as_str() {
        "call" => Count::Call,
        "rest" => Count::Rest,
        _ => Count::Own(ty),
    }
}

fn count_from(expression: Expr) -> Count {
    match syn::parse2(expression.to_token_stream()) {
        Ok(field) => Count::From(field),
        Err(_) => Count::Computed(expression),
    }
}

pub(super) fn signed_number(input: ParseStream) -> Result<i128> {
    let negative = input.parse::<Option<Token![-]>>()?.is_some();
    let number: i128 = input.parse::<LitInt>()?.base10_parse()?;
    Ok(if negative { -number } else { number })
}

fn ids(meta: &Meta) -> Result<Ids> {
    let number = |meta: &Meta| {
        let value = value(meta)?;
        let span = value.span();
        let id = signed_number(value)
            .ok()
            .and_then(|id| u16::try_from(id).ok())
            .filter(|&id| id > 0);
        id.ok_or_else(|| syn::Error::new(span, "a type id is a literal number from 1 to 65535"))
    };
    if !meta.input.peek(token::Paren) {
        return number(meta).map(|id| Ids { opal: id, pmix: id });
    }
    let (mut opal, mut pmix) = (None, None);
    meta.parse_nested_meta(|inner| match name(&inner).as_str() {
        "opal" => set(&mut opal, &inner, number(&inner)?),
        "pmix" => set(&mut pmix, &inner, number(&inner)?),
        _ => Err(inner.error("expected `opal` or `pmix`")),
    })?;
    let both = opal.zip(pmix).map(|(opal, pmix)| Ids {
        opal: opal.value,
        pmix: pmix.value,
    });
    both.ok_or_else(|| meta.error("give an id for both dialects, or write `id = ..`"))
}

fn view(meta: &Meta) -> Result<ViewRules> {
    let mut rules = ViewRules::default();
    if meta.input.peek(token::Paren) {
        meta.parse_nested_meta(|inner| match name(&inner).as_str() {
            "check" => set(&mut rules.check, &inner, code(&inner)?),
            "name" => set(&mut rules.name, &inner, code(&inner)?),
            "pack" => set(&mut rules.pack, &inner, ()),
            _ => Err(inner.error("expected `check`, `name` or `pack`")),
        })?;
    }
    Ok(rules)
}

/// One of the conversions that a type can have as well as a field.
fn conversion(rule: &mut Rule<Convert>, name: &str, meta: &Meta) -> Result<()> {
    let fail = |message| Err(syn::Error::new(meta.path.span(), message));
    match name {
        "string" => return set(rule, meta, Convert::String),
        "serde" if cfg!(feature = "serde") => return set(rule, meta, Convert::Serde),
        "serde" => return fail("this rule needs the `serde` feature of `opal-dss`"),
        _ => {}
    }
    let (ty, is_into, may_fail): (Type, _, _) = (code(meta)?, name == "into", name == "try_from");
    match rule.as_mut().map(|earlier| &mut earlier.value) {
        Some(Convert::Via {
            wire,
            is_fallible,
            packs,
            unpacks,
        }) if *packs != is_into && *unpacks == is_into => {
            if wire.to_token_stream().to_string() != ty.to_token_stream().to_string() {
                return fail(
                    "a value has to be read as the type that it is written as, so name the same one in both rules",
                );
            }
            (*packs, *unpacks, *is_fallible) = (true, true, *is_fallible || may_fail);
            Ok(())
        }
        _ => set(
            rule,
            meta,
            Convert::Via {
                wire: ty,
                is_fallible: may_fail,
                packs: is_into,
                unpacks: !is_into,
            },
        ),
    }
}

fn types(meta: &Meta) -> Result<Vec<Type>> {
    if !meta.input.peek(token::Paren) {
        return Err(syn::Error::new(
            meta.path.span(),
            "`bound` takes a list of types: `bound(A, B)`",
        ));
    }
    let list;
    syn::parenthesized!(list in meta.input);
    Ok(list
        .parse_terminated(Type::parse, Token![,])?
        .into_iter()
        .collect())
}
