//! What a value means to a peer, which does not know the names or the wrappers of the sender's types.

use crate::grammar::declaration::{Declaration, Kind, TypeRule};
use crate::grammar::field::has;
use crate::grammar::ty::{Type, complete};
use crate::grammar::value::Value;

/// Drops the skipped fields and the structs of one field, and numbers the variants as on the wire.
pub(crate) fn of_declared(declaration: &Declaration, value: &Value) -> Value {
    let Value::Record(variant, parts) = value else {
        return value.clone();
    };
    let sent = declaration.records[*variant]
        .fields
        .iter()
        .zip(parts)
        .filter(|(field, _)| field.is_sent());
    let parts = sent.map(|(field, part)| of(&field.ty, part)).collect();
    match declaration.kind {
        Kind::Struct if !has!(declaration, TypeRule::Extensible) => unwrapped(parts),
        Kind::Struct => Value::Record(0, parts),
        _ => Value::Record(wire_id(declaration, *variant), parts),
    }
}

fn wire_id(declaration: &Declaration, variant: usize) -> usize {
    match &declaration.records[variant].id {
        Some(id) => match id.strip_prefix("i8::MAX - ") {
            Some(less) => 127 - less.parse::<usize>().unwrap(),
            None => id.parse().unwrap(),
        },
        None if variant == 0 => 0,
        None => wire_id(declaration, variant - 1) + 1,
    }
}

fn unwrapped(mut parts: Vec<Value>) -> Value {
    if parts.len() == 1 {
        parts.remove(0)
    } else {
        Value::Record(0, parts)
    }
}

fn of(ty: &Type, value: &Value) -> Value {
    match ty {
        Type::Leaf(_) => value.clone(),
        Type::Declared(declared) => of_declared(declared, value),
        Type::Own(own) => of_declared(&complete(own), value),
        Type::Pointer(_, held) => of(held, value),
        Type::Tuple(fields) => unwrapped(
            fields
                .iter()
                .zip(value.parts())
                .map(|(ty, part)| of(ty, part))
                .collect(),
        ),
        _ => value.map_parts(|_, part| of(&ty.arguments()[0], part)),
    }
}

/// Equality, apart from the fields and variants that only one version knows.
pub(crate) fn is_alike(sent: &Value, read: &Value) -> bool {
    let pairs_are_alike = || {
        sent.parts()
            .iter()
            .zip(read.parts())
            .all(|(sent, read)| is_alike(sent, read))
    };
    match (sent, read) {
        (Value::Record(id, _), Value::Unknown(unknown, _)) => *id as i128 == *unknown,
        (Value::Record(sent, _), Value::Record(read, _)) => sent == read && pairs_are_alike(),
        (Value::Present(_), Value::Present(_)) => pairs_are_alike(),
        (Value::List(a), Value::List(b)) | (Value::Set(a), Value::Set(b)) => {
            a.len() == b.len() && pairs_are_alike()
        }
        _ => sent == read,
    }
}
