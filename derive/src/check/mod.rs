//! Refuses rules that are misused or do not go together. Each function checks one requirement.

mod extensible;
mod field;

use std::collections::HashMap;

use crate::model::{
    Body, Container, Count, Dialect, Discriminant, Field, Fields, Presence, Variant, value,
};
use crate::report::Report;
use crate::tokens;

pub(crate) fn container(container: &Container, report: &mut Report) {
    id_fits_the_dialect(container, report);
    view_has_its_own_check(container, report);
    display_is_for_newtypes(container, report);
    columns_hold_plain_fields(container, report);
    match &container.body {
        Body::Struct(_) => discriminant_is_for_enums(container, report),
        Body::Enum(variants) => {
            discriminants_differ_and_fit(container, variants, report);
            texts_differ(container, variants, report);
            other_variant_holds_its_discriminant(container, variants, report);
            variant_names_differ(variants, report);
        }
    }
    extensible::all(container, report);
    for fields in container.records() {
        only_the_last_fields_run_to_the_end(container, fields, report);
        field::all(container, fields, report);
    }
}

fn id_fits_the_dialect(container: &Container, report: &mut Report) {
    let serves_opal = value(&container.rules.dialect) != Some(&Dialect::Pmix);
    if let Some(id) = container
        .rules
        .id
        .as_ref()
        .filter(|id| serves_opal && id.value.opal > 255)
    {
        report.at(
            id.span,
            "the DSS's type ids end at 255; choose a lower one, or add `dialect = pmix`",
        );
    }
}

fn view_has_its_own_check(container: &Container, report: &mut Report) {
    if let (Some(view), Some(_)) = (&container.rules.view, &container.rules.check)
        && view.value.check.is_none()
        && !container.is_converted
    {
        report.at(
            view.span,
            "`check` takes the owned type, so the view needs its own: `view(check = ..)`",
        );
    }
}

fn display_is_for_newtypes(container: &Container, report: &mut Report) {
    let is_newtype =
        matches!(&container.body, Body::Struct(fields) if !fields.named && fields.list.len() == 1);
    if let Some(display) = container.rules.display.as_ref().filter(|_| !is_newtype) {
        report.at(display.span, "`display` is for a newtype over an integer");
    }
}

fn columns_hold_plain_fields(container: &Container, report: &mut Report) {
    let Some(columns) = &container.rules.columns else {
        return;
    };
    let Body::Struct(fields) = &container.body else {
        return report.at(columns.span, "`columns` is for structs");
    };
    if container.rules.extensible.is_some() || container.rules.check.is_some() {
        report.at(
            columns.span,
            "`columns` cannot be combined with `extensible` or `check`",
        );
    }
    if fields.sent().next().is_none() {
        report.at(
            columns.span,
            "`columns` needs at least one field on the wire",
        );
    }
    for rule in fields
        .sent()
        .filter_map(|field| field.rule_besides(&["framing", "bits"]))
    {
        report.at(
            rule.span,
            format!(
                "a column cannot have `{}`, only `framing`, `bits` or `skip`",
                rule.name
            ),
        );
    }
}

fn discriminant_is_for_enums(container: &Container, report: &mut Report) {
    if let Some(discriminant) = &container.rules.discriminant {
        report.at(discriminant.span, "`discriminant` is for enums");
    }
}

fn discriminants_differ_and_fit(container: &Container, variants: &[Variant], report: &mut Report) {
    if container.rules.selects_by_text() {
        return;
    }
    // Types whose range does not show are checked when they are packed.
    let (ty, range) = container.discriminant_range();
    if let Some(discriminant) = value(&container.rules.discriminant) {
        field::is_a_wire_integer(discriminant, report);
    }
    let literal = |variant: &'_ Variant| match variant.discriminant {
        Discriminant::Literal(number) if variant.is_sent() => Some((variant.ident.clone(), number)),
        _ => None,
    };
    let known: Vec<_> = variants.iter().filter_map(literal).collect();
    for (index, (ident, discriminant)) in known.iter().enumerate() {
        if !range.contains(discriminant) {
            report.at(
                ident.span(),
                format!("the discriminant {discriminant} does not fit in `{ty}`"),
            );
        }
        if let Some((other, _)) = known[..index]
            .iter()
            .find(|(_, other)| other == discriminant)
        {
            report.at(
                ident.span(),
                format!("`{other}` has the discriminant {discriminant} already"),
            );
        }
    }
}

fn texts_differ(container: &Container, variants: &[Variant], report: &mut Report) {
    if let Some(extensible) = &container.rules.extensible
        && container.rules.selects_by_text()
    {
        report.at(
            extensible.span,
            "an `extensible` enum needs an integer as its `discriminant`",
        );
    }
    let mut known = HashMap::new();
    for variant in variants.iter().filter(|variant| variant.is_sent()) {
        if let Discriminant::Text(text) = &variant.discriminant
            && let Some(other) = known.insert(text, &variant.ident)
        {
            report.at(
                variant.ident.span(),
                format!("`{other}` has the discriminant {text:?} already"),
            );
        }
    }
}

fn other_variant_holds_its_discriminant(
    container: &Container,
    variants: &[Variant],
    report: &mut Report,
) {
    let ty = value(&container.rules.discriminant).map_or("i32".into(), tokens::text_of);
    let is_discriminant =
        |field: &Field| field.rules.all.is_empty() && tokens::text_of(&field.ty) == ty;
    for (index, variant) in variants
        .iter()
        .filter(|variant| variant.is_other())
        .enumerate()
    {
        let ident = &variant.ident;
        if variant.skip.is_some() {
            report.at(ident.span(), "`unknown` cannot be combined with `skip`");
        } else if index > 0 {
            report.at(ident.span(), "only one variant can be `unknown`");
        } else if !variant.fields.list.first().is_some_and(is_discriminant) {
            report.at(
                ident.span(),
                format!(
                    "an `unknown` variant starts with its discriminant, as in `{ident}({ty})` or \
                     `{ident}({ty}, Tail)`; only an `extensible` enum can keep an `UnknownVariant`"
                ),
            );
        }
    }
}

fn variant_names_differ(variants: &[Variant], report: &mut Report) {
    for (index, Variant { ident, name, .. }) in variants.iter().enumerate() {
        if let Some(other) = variants[..index].iter().find(|other| other.name == *name) {
            report.at(
                ident.span(),
                format!("`{}` has the name \"{name}\" already", other.ident),
            );
        }
    }
}

fn only_the_last_fields_run_to_the_end(
    container: &Container,
    fields: &Fields,
    report: &mut Report,
) {
    let sent: Vec<_> = fields.sent().collect();
    for (index, field) in sent.iter().enumerate() {
        let rules = &field.rules;
        let rest = rules
            .count
            .as_ref()
            .filter(|count| matches!(count.value, Count::Rest) && rules.nested.is_none());
        let trailing = rules
            .presence
            .as_ref()
            .filter(|presence| matches!(presence.value, Presence::Trailing));
        let Some(span) = rest
            .map(|rule| rule.span)
            .or(trailing.map(|rule| rule.span))
        else {
            continue;
        };
        if index + 1 < sent.len() {
            report.at(
                span,
                "a field that depends on where the buffer ends has to be the last",
            );
        } else if container.rules.extensible.is_some() {
            report.at(
                span,
                "an `extensible` type cannot end like this, since fields may be added after it",
            );
        }
    }
}
