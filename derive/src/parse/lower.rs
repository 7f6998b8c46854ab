//! Turns the rules of a whole type into rules of fields.

use syn::spanned::Spanned;
use syn::{Member, Visibility, parse_quote};

use crate::model::{Body, Container, Convert, Field, FieldRules, Fields, Given};
use crate::reach::{Leaves, Reach};
use crate::report::Report;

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

fn fields_of(body: &mut Body) -> impl Iterator<Item = &mut Field> {
    let records = match body {
        Body::Struct(fields) => vec![fields],
        Body::Enum(variants) => variants
            .iter_mut()
            .map(|variant| &mut variant.fields)
            .collect(),
    };
    records.into_iter().flat_map(|fields| &mut fields.list)
}

fn give(field: &mut Field, convert: Given<Convert>) {
    field.rules.all.push(Given {
        value: (),
        span: convert.span,
        name: convert.name.clone(),
    });
    field.rules.convert = Some(convert);
}
