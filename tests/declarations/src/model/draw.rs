//! Random values. Most suit their declaration's rules, so that they pack, and a few do not.

use fastrand::Rng;

use super::arrival;
use crate::grammar::Choose;
use crate::grammar::declaration::{Declaration, TypeRule};
use crate::grammar::field::{Field, Rule, has};
use crate::grammar::ty::{Type, complete};
use crate::grammar::value::Value;

/// The percentage of fields that obey their condition or their count.
const OBEDIENCE: usize = 95;

/// How often a recursive type holds itself, at most.
const DEEPEST: usize = 3;

/// `depth` is how many recursive fields the value is inside.
pub(crate) fn declared(declaration: &Declaration, depth: usize, rng: &mut Rng) -> Value {
    let passes = |value: &Value| {
        declaration.rules.iter().all(|rule| match rule {
            TypeRule::Check(check) => check.accepts(value),
            _ => true,
        })
    };
    preferring(passes, || {
        let variant = rng.below(declaration.records.len());
        Value::Record(
            variant,
            record(&declaration.records[variant].fields, depth, rng),
        )
    })
}

/// The first of a few tries that suits, or else the last.
fn preferring(suits: impl Fn(&Value) -> bool, mut draw: impl FnMut() -> Value) -> Value {
    (0..3).map(|_| draw()).find(suits).unwrap_or_else(draw)
}

fn record(fields: &[Field], depth: usize, rng: &mut Rng) -> Vec<Value> {
    let (mut values, mut arrived) = (Vec::new(), Vec::new());
    for field in fields {
        let value = match field.ty.default_value() {
            Some(default) if !field.applies(&arrived) && rng.percent(OBEDIENCE) => default,
            _ => preferring(
                |value| suits(field, value),
                || of_field(field, &arrived, depth, rng),
            ),
        };
        arrived.push(arrival::of_field(field, &value));
        values.push(value);
    }
    values
}

/// Judges the value before it is sent, on purpose. Some values pass here and break a rule only as
/// they would arrive, and packing has to refuse those.
fn suits(field: &Field, value: &Value) -> bool {
    let is_marked = has!(field, Rule::Flag(_) | Rule::None(_) | Rule::Trailing);
    field.rules.iter().all(|rule| match rule {
        Rule::Check(check) => check.accepts(value),
        Rule::When(..) => is_marked || *value != Value::Absent,
        Rule::Count("bool") => value.parts().len() < 2,
        _ => true,
    })
}

fn of_field(field: &Field, earlier: &[Value], depth: usize, rng: &mut Rng) -> Value {
    let announced = field.rules.iter().find_map(|rule| match rule {
        Rule::CountFrom(index, factor) => match earlier[*index] {
            Value::Int(count @ 0..20) => Some((count * factor.unwrap_or(1)) as usize),
            _ => None,
        },
        _ => None,
    });
    let len = announced.filter(|_| rng.percent(OBEDIENCE));
    of_type(&field.ty, len, depth, rng)
}

/// `len` is for the outermost list, if that has to have a certain length.
fn of_type(ty: &Type, len: Option<usize>, depth: usize, rng: &mut Rng) -> Value {
    let elements = |element: &Type, len: Option<usize>, rng: &mut Rng| -> Vec<_> {
        let most = match depth {
            _ if !element.is_recursive() => usize::MAX,
            0 => 3,
            // A set inside a key may be written in an order that depends on dropped data.
            1..DEEPEST => 1,
            _ => 0,
        };
        let len = len
            .unwrap_or_else(|| rng.pick(&[0, 1, 1, 2, 2, 3]))
            .min(most);
        (0..len)
            .map(|_| of_type(element, None, depth, rng))
            .collect()
    };
    match ty {
        Type::Leaf(leaf) => leaf.draw(rng),
        Type::Declared(declaration) => declared(declaration, depth, rng),
        Type::Own(own) => declared(&complete(own), depth + 1, rng),
        Type::Option(_) if depth >= DEEPEST && ty.is_recursive() => Value::Absent,
        Type::Option(_) if rng.percent(35) => Value::Absent,
        Type::Option(held) => Value::present(of_type(held, len, depth, rng)),
        Type::Pointer(_, held) => of_type(held, None, depth, rng),
        Type::Vec(element) | Type::Queue(_, element) => Value::List(elements(element, len, rng)),
        Type::Array(element, len) => Value::List(elements(element, Some(*len), rng)),
        Type::Tuple(fields) => Value::Record(
            0,
            fields
                .iter()
                .map(|ty| of_type(ty, None, depth, rng))
                .collect(),
        ),
        Type::Set(_, entry) | Type::Map(_, entry) => {
            let mut entries = elements(entry, len, rng);
            // Add the key as it would arrive. If sending changes it, the two keys then collide.
            if let Some(first) = entries
                .first()
                .filter(|_| rng.percent(15) && (depth == 0 || !entry.is_recursive()))
            {
                let arrived = arrival::of_type(entry, first);
                entries.push(match ty {
                    Type::Map(..) => {
                        Value::Record(0, vec![arrived.part(0).clone(), first.part(1).clone()])
                    }
                    _ => arrived,
                });
            }
            entries.sort();
            entries.dedup_by(|a, b| match ty {
                Type::Map(..) => a.part(0) == b.part(0),
                _ => a == b,
            });
            Value::Set(entries)
        }
    }
}
