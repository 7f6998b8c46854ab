//! Checks the rules of one field.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Expr, ExprCast, Ident, Type};

use crate::conversion;
use crate::model::{Container, Convert, Count, Field, Fields, Given, Presence, value};
use crate::report::Report;
use crate::tokens::{self, bits_of};

pub(super) fn all(container: &Container, fields: &Fields, report: &mut Report) {
    for (index, field) in fields.list.iter().enumerate() {
        if field.rules.skip.is_some() {
            skipped_field_has_no_wire_rules(field, report);
            continue;
        }
        if field.rules.length_of.is_some() {
            is_a_wire_integer(&field.ty, report);
            continue;
        }
        counts_and_flags_are_integers(field, report);
        bits_keep_the_width(field, report);
        recursion_counts_depth(container, field, report);
        option_rules_need_an_option(field, report);
        list_rules_need_a_list(field, report);
        conversions_fit_the_type(field, report);
        max_len_is_for_text(field, report);
        view_check_has_a_twin(field, report);
        rules_combine(field, report);
        count_is_an_earlier_number(field, &fields.list[..index], report);
        if let Some(when) = &field.rules.when {
            reads_earlier_fields(
                ("a condition", &when.value, when.span),
                fields,
                index,
                report,
            );
        }
        if let Some(Given {
            value: Count::Computed(count),
            span,
            ..
        }) = &field.rules.count
        {
            reads_earlier_fields(("a count", count, *span), fields, index, report);
            casts_keep_the_count(count, fields, report);
        }
    }
}

/// The types that the field's conversion applies to.
fn leaves(field: &Field) -> Vec<TokenStream> {
    let reach = conversion::reach(field, &field.ty);
    let leaves = reach.parts().into_iter().filter(|part| part.is_leaf());
    leaves.map(|leaf| leaf.ty.clone()).collect()
}

fn spelling(ty: &impl ToTokens) -> String {
    ty.to_token_stream().to_string()
}

/// Whether the type's name alone shows that it is not an integer of at most 64 bits. Other types
/// are left to the compiler.
fn is_no_integer(ty: &impl ToTokens) -> bool {
    matches!(
        spelling(ty).as_str(),
        "f32" | "f64" | "u128" | "i128" | "String"
    )
}

pub(super) fn is_a_wire_integer(ty: &Type, report: &mut Report) {
    if is_no_integer(ty) {
        report.at(
            ty.span(),
            format!(
                "expected an integer type of the wire, such as `u8`, `i32` or `Size`, found `{}`",
                spelling(ty)
            ),
        );
    }
}

fn counts_and_flags_are_integers(field: &Field, report: &mut Report) {
    if let Some(Count::Own(count)) = value(&field.rules.count) {
        is_a_wire_integer(count, report);
    }
    if let Some(Presence::Flag(flag)) = value(&field.rules.presence) {
        is_a_wire_integer(flag, report);
    }
}

fn bits_keep_the_width(field: &Field, report: &mut Report) {
    if let Some(Convert::Bits(wire)) = value(&field.rules.convert)
        && let Some(sent) = bits_of(wire)
        && let Some(own) = leaves(field)
            .iter()
            .filter_map(bits_of)
            .find(|&own| own != sent)
    {
        report.at(
            wire.span(),
            format!("`bits` cannot send {own} bits as {sent}; `as` converts with a check"),
        );
    }
}

/// The depth limit is counted at lists and boxes. A recursive Rust type always has one, but the
/// type that a conversion sends might not.
fn recursion_counts_depth(container: &Container, field: &Field, report: &mut Report) {
    if let Some(Convert::As(wire) | Convert::Via { wire, .. }) = value(&field.rules.convert)
        && container.is_named_in(wire)
        && tokens::lone_names(wire)
            .iter()
            .all(|name| name == "Option" || container.is_named_in(name))
        && !spelling(wire).contains("::")
    {
        report.at(
            wire.span(),
            "a type has to hold itself in a `Box` or a list, where the depth limit is counted",
        );
    }
}

fn list_rules_need_a_list(field: &Field, report: &mut Report) {
    let held = tokens::argument_of(&field.ty, "Option").unwrap_or(&field.ty);
    let is_list_rule = |name: &str| {
        matches!(
            name,
            "count" | "count_from" | "count_before" | "each" | "filter" | "global_only"
        )
    };
    let Some(rule) = field.rules.all.iter().find(|rule| is_list_rule(&rule.name)) else {
        return;
    };
    if is_no_integer(held)
        || bits_of(held).is_some()
        || matches!(held, Type::Array(_) | Type::Tuple(_))
    {
        report.at(
            rule.span,
            format!("`{}` needs a list, such as a `Vec`", rule.name),
        );
    } else if let Some(select) = &field.rules.select
        && select.name == "global_only"
        && tokens::argument_of(held, "Vec").is_some()
    {
        report.at(
            select.span,
            "`global_only` needs `Attributes`; for another list, use `filter`",
        );
    }
}

fn conversions_fit_the_type(field: &Field, report: &mut Report) {
    let Some(rule) = field
        .rules
        .convert
        .as_ref()
        .filter(|_| field.rules.with.is_none())
    else {
        return;
    };
    let own = leaves(field);
    let message = match &rule.value {
        Convert::Exact if own.is_empty() || own.iter().any(is_no_float) => {
            "`exact` is for `f32` and `f64`, alone or in options, lists, arrays, tuples and maps".into()
        }
        Convert::Nullable if own.is_empty() => "`nullable` needs an option of a string, such as `Option<String>`".into(),
        Convert::As(wire) if own.iter().any(is_no_integer) || is_no_integer(wire) => {
            "`as` alone converts integers of at most 64 bits; for other types, use `into` and `try_from`, or `string`".into()
        }
        Convert::Bits(_) | Convert::Mask(_) if own.iter().any(is_no_integer) => {
            format!("`{}` is for integers of at most 64 bits", rule.name)
        }
        _ => return,
    };
    report.at(rule.span, message);
}

fn is_no_float(ty: &TokenStream) -> bool {
    bits_of(ty).is_some()
        || matches!(
            spelling(ty).as_str(),
            "bool" | "char" | "usize" | "isize" | "String" | "str"
        )
}

fn max_len_is_for_text(field: &Field, report: &mut Report) {
    let Some(max_len) = &field.rules.max_len else {
        return;
    };
    if let Some(rule) = field.rule_besides(&["max_len", "framing", "when", "default"]) {
        report.at(
            rule.span,
            format!("`max_len` cannot be combined with `{}`", rule.name),
        );
    } else if tokens::names(&field.ty)
        .last()
        .is_none_or(|name| name != "Text")
        || spelling(&field.ty).contains('<')
    {
        report.at(
            max_len.span,
            "`max_len` needs a field of type `Text`; for another type, use `check`",
        );
    }
}

fn skipped_field_has_no_wire_rules(field: &Field, report: &mut Report) {
    if let Some(rule) = field.rule_besides(&["skip", "default"]) {
        report.at(
            rule.span,
            format!("`{}` has no effect on a skipped field", rule.name),
        );
    }
}

fn view_check_has_a_twin(field: &Field, report: &mut Report) {
    if let (Some(view), None) = (&field.rules.view_check, &field.rules.check) {
        report.at(
            view.span,
            "a view has to accept what its owned type does, so the field needs a `check` too",
        );
    }
}

fn option_rules_need_an_option(field: &Field, report: &mut Report) {
    if let Some(rule) = field
        .rules
        .presence
        .as_ref()
        .filter(|_| tokens::argument_of(&field.ty, "Option").is_none())
    {
        report.at(
            rule.span,
            format!("`{}` needs a field of type `Option<..>`", rule.name),
        );
    }
}

fn rules_combine(field: &Field, report: &mut Report) {
    const CONVERSIONS: &[&str] = &[
        "as", "bits", "mask", "exact", "into", "from", "try_from", "string", "nullable", "serde",
    ];
    const CLASHES: &[(&str, &[&str])] = &[
        (
            "none",
            &[
                "count",
                "count_from",
                "count_before",
                "each",
                "global_only",
                "filter",
                "nested",
                "serde",
            ],
        ),
        ("nullable", &["flag", "none", "trailing"]),
        ("global_only", CONVERSIONS),
        ("filter", CONVERSIONS),
        ("count_from", &["global_only", "filter"]),
    ];
    let rules = &field.rules;
    let find = |name: &str| rules.all.iter().find(|rule| rule.name == name);
    for (name, others) in CLASHES {
        if let Some((rule, other)) =
            find(name).zip(others.iter().find(|other| find(other).is_some()))
        {
            report.at(
                rule.span,
                format!("`{name}` cannot be combined with `{other}`"),
            );
        }
    }
    if let Some(with) = rules.with.as_ref().filter(|_| find("as").is_none()) {
        report.at(
            with.span,
            "`with` needs `as = ..`, the type that its functions convert to and from",
        );
    }
    if let (Some(default), Some(Count::From(_) | Count::Computed(_))) =
        (&rules.default, value(&rules.count))
        && default.value.is_some()
    {
        report.at(
            default.span,
            "an empty `count_from` list looks like a missing one, so write `default` alone",
        );
    }
    if let (Some(each), Some(Count::Call)) = (&rules.each, value(&rules.count)) {
        report.at(
            each.span,
            "`count = call` sends the elements as one run, so `each` cannot apply",
        );
    }
}

fn count_is_an_earlier_number(field: &Field, earlier: &[Field], report: &mut Report) {
    let Some(Count::From(name)) = value(&field.rules.count) else {
        return;
    };
    match earlier.iter().find(|other| other.is_named(name)) {
        None => report.at(name.span(), format!("there is no earlier field `{name}`")),
        Some(count) => {
            if let Some(rule) =
                count.rule_besides(&["framing", "as", "check", "default", "count_before"])
            {
                report.at(
                    name.span(),
                    format!("`{name}` cannot be a count, since it has `{}`", rule.name),
                );
            }
        }
    }
}

/// The arithmetic of a count is exact, so a cast that is there to cut a number would not do that.
/// Those that only a number too large for a count could show up are checked as the count is computed.
fn casts_keep_the_count(count: &Expr, fields: &Fields, report: &mut Report) {
    let operands = match count {
        Expr::Paren(inner) => vec![&inner.expr],
        Expr::Group(inner) => vec![&inner.expr],
        Expr::Binary(binary) if tokens::checked_operation(binary.op).is_some() => {
            vec![&binary.left, &binary.right]
        }
        Expr::Cast(cast) if matches!(*cast.expr, Expr::Paren(_) | Expr::Path(_)) => {
            if may_cut(cast, fields) {
                let message = format!(
                    "this cast to `{}` could change the count; to keep the bytes that are stored, \
                     remove it; to cut the number, use `%`",
                    spelling(&cast.ty)
                );
                report.at(cast.ty.span(), message);
            }
            vec![&cast.expr]
        }
        _ => Vec::new(),
    };
    for operand in operands {
        casts_keep_the_count(operand, fields, report);
    }
}

fn may_cut(cast: &ExprCast, fields: &Fields) -> bool {
    let Some(to) = tokens::range_of(&cast.ty) else {
        return false;
    };
    let holds_any_count = to.contains(&i32::MAX.into());
    let name = syn::parse2::<Ident>(cast.expr.to_token_stream()).ok();
    let field = name.and_then(|name| fields.list.iter().find(|field| field.is_named(&name)));
    match field.and_then(|field| tokens::range_of(&field.ty)) {
        Some(from) if holds_any_count => from.end() - from.start() > to.end() - to.start(),
        Some(from) => !to.contains(from.start()) || !to.contains(from.end()),
        None => !holds_any_count,
    }
}

/// `what` is "a condition" or "a count".
fn reads_earlier_fields(
    (what, expression, span): (&str, &Expr, Span),
    fields: &Fields,
    index: usize,
    report: &mut Report,
) {
    let mut reads_a_field = false;
    for name in tokens::lone_names(expression) {
        let position = fields.list.iter().position(|other| other.is_named(&name));
        reads_a_field |= position.is_some() || name == "self";
        match position {
            _ if name == "self" => {
                report.at(name.span(), "name the earlier field alone, without `self.`")
            }
            Some(position) if position >= index => {
                report.at(
                    name.span(),
                    format!(
                        "a reader has not seen `{name}` yet; {what} can use only earlier fields"
                    ),
                );
            }
            Some(position) if fields.list[position].rules.skip.is_some() => {
                report.at(
                    name.span(),
                    format!("`{name}` is skipped, so a reader never sees it"),
                );
            }
            _ => {}
        }
    }
    if !fields.named {
        report.at(
            span,
            format!("{what} names earlier fields, so the fields need names"),
        );
    } else if !reads_a_field {
        report.at(span, format!("{what} has to name an earlier field"));
    }
}
