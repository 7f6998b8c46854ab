//! Turns the rules of a whole type into rules of fields.

use quote::format_ident;
use syn::spanned::Spanned;
use syn::{Member, Visibility, parse_quote};

use crate::model::{Body, Container, Convert, Count, Field, FieldRules, Fields, Given, value};
use crate::reach::{Leaves, Reach};
use crate::report::Report;
use crate::tokens;

/// Models a type with a conversion rule as a newtype over `Self`, whose one field has that rule.
pub(super) fn whole_conversion(container: &mut Container, report: &mut Report) {
    let Some(convert) = container.rules.convert.take() else {
        return;
    };
    let own = &container.rules;
    let of_type = [&own.columns, &own.extensible, &own.exact]
        .into_iter()
        .flatten();
    let of_fields = container
        .records()
        .into_iter()
        .flat_map(|fields| &fields.list)
        .flat_map(|field| &field.rules.all);
    for rule in of_type.chain(of_fields) {
        report.at(
            rule.span,
            format!(
                "`{}` has no effect, since `{}` sends the type as another",
                rule.name, convert.name
            ),
        );
    }
    let mut field = Field {
        member: Member::from(0),
        vis: Visibility::Inherited,
        docs: Vec::new(),
        ty: parse_quote!(Self),
        rules: FieldRules::default(),
    };
    give(&mut field, convert);
    container.body = Body::Struct(Fields {
        named: false,
        list: vec![field],
    });
    container.is_converted = true;
}

/// `exact` on a type is `exact` on each field that has floats and no conversion of its own.
pub(super) fn exact(container: &mut Container) {
    let Some(Given { span, name, .. }) = &container.rules.exact else {
        return;
    };
    for field in fields_of(&mut container.body) {
        let is_free = field.rules.convert.is_none() && field.rules.skip.is_none();
        if is_free && Reach::of(&field.ty, Leaves::Floats).has_leaves() {
            give(
                field,
                Given {
                    value: Convert::Exact,
                    span: *span,
                    name: name.clone(),
                },
            );
        }
    }
}

/// `max_len` is a check of the field and of its view, which a schema knows too.
pub(super) fn max_len(container: &mut Container) {
    for FieldRules {
        max_len,
        check,
        view_check,
        ..
    } in fields_of(&mut container.body).map(|field| &mut field.rules)
    {
        let Some(Given {
            value: max,
            span,
            name,
        }) = max_len
        else {
            continue;
        };
        let given = |value| {
            Some(Given {
                value,
                span: *span,
                name: name.clone(),
            })
        };
        *check = given(parse_quote!(__p::text_fits::<{ #max }>));
        *view_check = given(parse_quote!(__p::text_ref_fits::<{ #max }>));
    }
}

/// `count_before` is `count_from`, of a field that is only on the wire.
pub(super) fn count_before(container: &mut Container, report: &mut Report) {
    for fields in records_of(&mut container.body) {
        // Each new field goes in front of its list, which is then the next to be looked at again.
        let mut index = 0;
        while index < fields.list.len() {
            match length_field(fields, index) {
                Ok(Some((place, length))) => fields.list.insert(place, length),
                Ok(None) => {}
                Err(error) => report.add(error),
            }
            index += 1;
        }
    }
}

/// Takes the `count_before` off the list at `index`, and returns its length as a field, with the
/// place for that.
fn length_field(fields: &mut Fields, index: usize) -> syn::Result<Option<(usize, Field)>> {
    let Some(rule) = fields.list[index].rules.count_before.take() else {
        return Ok(None);
    };
    let refuse = |message: String| Err(syn::Error::new(rule.span, message));
    let (before, list) = (&rule.value, &fields.list[index]);
    let place = fields.list[..index]
        .iter()
        .position(|field| field.is_named(before));
    let (Some(place), Member::Named(name)) = (place, &list.member) else {
        return refuse(format!("there is no earlier field `{before}`"));
    };
    let name = format_ident!("{name}_count");
    let always_sent = ["when", "default", "filter", "global_only", "skip"];
    if let Some(other) = list
        .rules
        .all
        .iter()
        .find(|other| always_sent.contains(&&*other.name))
    {
        return refuse(format!(
            "`count_before` cannot be combined with `{}`",
            other.name
        ));
    } else if tokens::argument_of(&list.ty, "Option").is_some() {
        return refuse("`count_before` needs a list that is always sent, not an option".into());
    } else if fields.list.iter().any(|field| field.is_named(&name)) {
        return refuse(format!(
            "the count is named `{name}`, so no field can have that name"
        ));
    }
    let ty = match value(&list.rules.count) {
        None => parse_quote!(i32),
        Some(Count::Own(ty)) => ty.clone(),
        Some(_) => {
            return refuse(
                "`count_before` moves the list's own count, and this list has none".into(),
            );
        }
    };
    let Given {
        span, name: rule, ..
    } = rule;
    let mut length = Field {
        member: Member::Named(name.clone()),
        vis: Visibility::Inherited,
        docs: Vec::new(),
        ty,
        rules: FieldRules {
            length_of: Some(list.member.clone()),
            framing: list.rules.framing.clone(),
            ..FieldRules::default()
        },
    };
    length.rules.all.push(Given {
        value: (),
        span,
        name: rule.clone(),
    });
    fields.list[index].rules.count = Some(Given {
        value: Count::From(name),
        span,
        name: rule,
    });
    Ok(Some((place, length)))
}

/// Makes each `Cow<'static, str>` unpack as an owned string, since it cannot borrow from the input.
pub(crate) fn static_cows(container: &mut Container) {
    for field in fields_of(&mut container.body) {
        let is_free = field.rules.convert.is_none() && field.rules.skip.is_none();
        if is_free && Reach::of(&field.ty, Leaves::StaticCows).has_leaves() {
            let (value, span, name) = (Convert::Owned, field.ty.span(), "owned".into());
            give(field, Given { value, span, name });
        }
    }
}

fn records_of(body: &mut Body) -> Vec<&mut Fields> {
    match body {
        Body::Struct(fields) => vec![fields],
        Body::Enum(variants) => variants
            .iter_mut()
            .map(|variant| &mut variant.fields)
            .collect(),
    }
}

fn fields_of(body: &mut Body) -> impl Iterator<Item = &mut Field> {
    records_of(body)
        .into_iter()
        .flat_map(|fields| &mut fields.list)
}

fn give(field: &mut Field, convert: Given<Convert>) {
    field.rules.all.push(Given {
        value: (),
        span: convert.span,
        name: convert.name.clone(),
    });
    field.rules.convert = Some(convert);
}
