//! Checks the rules that let a type grow.

use syn::spanned::Spanned;

use crate::model::{Body, Container, Fields, Variant};
use crate::report::Report;

pub(super) fn all(container: &Container, report: &mut Report) {
    unknown_fields_are_kept_or_discarded(container, report);
    if let Body::Enum(variants) = &container.body {
        unknown_variant_is_well_formed(variants, report);
    }
    for fields in container.records() {
        defaults_are_for_added_fields(container, fields, report);
        unknown_field_is_well_formed(container, fields, report);
    }
}

fn unknown_fields_are_kept_or_discarded(container: &Container, report: &mut Report) {
    let all_keep = container.records().into_iter().all(Fields::keeps_unknown);
    match (
        &container.rules.extensible,
        &container.rules.discard_unknown,
    ) {
        (Some(extensible), None) if !all_keep => report.at(
            extensible.span,
            format!(
                "fields that a later version adds would be lost here; to keep them, end {} with \
                 `#[dss(unknown)] rest: UnknownFields`; to drop them, write \
                 `#[dss(extensible, discard_unknown)]`",
                records_that_lose(container)
            ),
        ),
        (Some(_), Some(discard)) if all_keep && !container.records().is_empty() => report.at(
            discard.span,
            "`discard_unknown` has no effect, since the `unknown` field keeps them",
        ),
        (None, Some(discard)) => report.at(discard.span, "`discard_unknown` needs `extensible`"),
        _ => {}
    }
}

fn records_that_lose(container: &Container) -> String {
    let Body::Enum(variants) = &container.body else {
        return "the struct".into();
    };
    let names: Vec<_> = variants
        .iter()
        .filter(|variant| variant.is_sent() && !variant.fields.keeps_unknown())
        .map(|variant| format!("`{}`", variant.ident))
        .collect();
    names.join(", ")
}

fn unknown_field_is_well_formed(container: &Container, fields: &Fields, report: &mut Report) {
    let count = fields.sent().count();
    for (index, field) in fields.sent().enumerate() {
        let Some(unknown) = &field.rules.unknown else {
            continue;
        };
        if container.rules.extensible.is_none() {
            report.at(unknown.span, "only an `extensible` type has unknown fields");
        } else if let Some(rule) = field.rule_besides(&["unknown"]) {
            report.at(
                rule.span,
                format!("`unknown` cannot be combined with `{}`", rule.name),
            );
        } else if index + 1 < count {
            report.at(
                unknown.span,
                "the `unknown` field has to be the last; add new fields before it",
            );
        }
    }
}

fn unknown_variant_is_well_formed(variants: &[Variant], report: &mut Report) {
    let marked = variants
        .iter()
        .filter_map(|variant| Some((variant, variant.unknown.as_ref()?)));
    for (index, (variant, unknown)) in marked.enumerate() {
        let fields = &variant.fields;
        if variant.skip.is_some() {
            report.at(unknown.span, "`unknown` cannot be combined with `skip`");
        } else if index > 0 {
            report.at(unknown.span, "only one variant can be `unknown`");
        } else if fields.named || fields.list.len() != 1 || !fields.list[0].rules.all.is_empty() {
            report.at(
                variant.ident.span(),
                format!("expected `{}(UnknownVariant)`", variant.ident),
            );
        }
    }
}

fn defaults_are_for_added_fields(container: &Container, fields: &Fields, report: &mut Report) {
    let mut after_default = false;
    for field in fields.sent().filter(|field| field.rules.unknown.is_none()) {
        match &field.rules.default {
            Some(default) if container.rules.extensible.is_none() => {
                report.at(
                    default.span,
                    "`default` needs `skip` on the field, or `extensible` on the type",
                );
            }
            Some(_) => after_default = true,
            None if after_default => {
                report.at(field.ty.span(), "this field follows one that an older record may lack, so it needs `default` too");
            }
            None => {}
        }
    }
}
