//! What has to arrive: the value that was sent, less what its declaration drops.
//!
//! The model never predicts a refusal. If no reader could give this value back, as with a set in
//! which two keys have become equal, then refusing to pack is the only way to keep the law.

use crate::grammar::declaration::Declaration;
use crate::grammar::field::{Field, Rule};
use crate::grammar::leaf::Leaf;
use crate::grammar::ty::{Type, complete};
use crate::grammar::value::Value;

pub(crate) fn of_declared(declaration: &Declaration, value: &Value) -> Value {
    let fields = &declaration.records[value.variant()].fields;
    let mut arrived = Vec::new();
    for (field, part) in fields.iter().zip(value.parts()) {
        // What is left out arrives as its type's default, whose skipped fields are not filled in.
        let is_left_out = field.is_sent()
            && !field.applies(&arrived)
            && field.ty.default_value().as_ref() == Some(part);
        arrived.push(match is_left_out {
            true => part.clone(),
            false => of_field(field, part),
        });
    }
    value.map_parts(|index, _| arrived[index].clone())
}

/// What the newer version of a type makes of a value that has arrived from the older.
pub(crate) fn in_newer(newer: &Declaration, older: &Value) -> Value {
    let mut arrived = older.parts().to_vec();
    for field in &newer.records[older.variant()].fields[arrived.len()..] {
        let default = match field.applies(&arrived) {
            true => field.default_value(),
            false => field.ty.default_value(),
        };
        arrived.push(default.expect("an added field has a default"));
    }
    Value::Record(older.variant(), arrived)
}

/// What the older version makes of a newer value, or `None` if it lacks the variant.
pub(crate) fn in_older(older: &Declaration, newer: &Value) -> Option<Value> {
    let shared = older.records.get(newer.variant())?.fields.len();
    let fields = newer.parts()[..shared].to_vec();
    Some(Value::Record(newer.variant(), fields))
}

pub(super) fn of_field(field: &Field, value: &Value) -> Value {
    if !field.is_sent() {
        return field
            .default_value()
            .expect("a skipped field has a default");
    }
    let kept = field.rules.iter().fold(value.clone(), after_rule);
    of_type(&field.ty, &kept)
}

fn after_rule(value: Value, rule: &Rule) -> Value {
    match rule {
        Rule::Mask(mask) => masked(&value, *mask),
        Rule::Filter(predicate) => filtered(&value, &|element| predicate.accepts(element)),
        Rule::GlobalOnly => filtered(&value, &|attribute| *attribute.part(1) == GLOBAL),
        _ => value,
    }
}

/// An attribute's scope is not sent, so all that arrive are global.
const GLOBAL: Value = Value::Int(0);

pub(super) fn of_type(ty: &Type, value: &Value) -> Value {
    match (ty, value) {
        (Type::Leaf(Leaf::Attributes), _) => value
            .map_parts(|_, attribute| Value::Record(0, vec![attribute.part(0).clone(), GLOBAL])),
        (Type::Leaf(_), _) => value.clone(),
        (Type::Declared(declaration), _) => of_declared(declaration, value),
        (Type::Own(own), _) => of_declared(&complete(own), value),
        (Type::Pointer(_, held), _) => of_type(held, value),
        (Type::Tuple(fields), _) => value.map_parts(|index, part| of_type(&fields[index], part)),
        _ => value.map_parts(|_, part| of_type(&ty.arguments()[0], part)),
    }
}

fn masked(value: &Value, mask: i128) -> Value {
    match value {
        Value::Int(number) => Value::Int(number & mask),
        _ => value.map_parts(|_, part| masked(part, mask)),
    }
}

fn filtered(value: &Value, keep: &dyn Fn(&Value) -> bool) -> Value {
    match value {
        Value::List(elements) => {
            Value::List(elements.iter().filter(|it| keep(it)).cloned().collect())
        }
        option => option.map_parts(|_, list| filtered(list, keep)),
    }
}
