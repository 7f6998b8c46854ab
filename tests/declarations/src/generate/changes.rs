//! Edits declarations as their authors might, for the check of upgrades to judge.

use std::rc::Rc;

use fastrand::Rng;

use super::{Entry, FRAMINGS, WIRE_INTEGERS};
use crate::grammar::Choose;
use crate::grammar::declaration::{Declaration, Kind, TypeRule};
use crate::grammar::field::{Field, Rule, has};
use crate::grammar::leaf::{Integer, Leaf};
use crate::grammar::predicate::Predicate;
use crate::grammar::ty::Type;

pub(super) fn add(entries: &mut [Entry], rng: &mut Rng) {
    for index in 0..entries.len() {
        let original = &entries[index].declaration;
        let is_simple = original.argument().is_none()
            && !original.fields().any(|field| field.ty.is_recursive());
        if is_simple && rng.percent(50) {
            let changed = (0..20).find_map(|_| changed(original, &entries[..index], rng));
            entries[index].changed = changed.map(Rc::new);
        }
    }
}

fn changed(original: &Declaration, earlier: &[Entry], rng: &mut Rng) -> Option<Declaration> {
    let mut changed = Declaration {
        name: format!("{}Changed", original.name),
        is_ordered: false,
        ..original.clone()
    };
    changed
        .rules
        .retain(|rule| !matches!(rule, TypeRule::View(_)));
    let chosen = rng.below(changed.records.len());
    let record = &mut changed.records[chosen];
    let is_named_by_rules = record
        .fields
        .iter()
        .any(|field| has!(field, Rule::When(..) | Rule::CountFrom(..)));
    match rng.below(10) {
        0 if changed.kind != Kind::Struct => record.id = Some("100".into()).filter(|_| chosen == 2),
        1 | 2 => {
            let index = rng.pick_if_any(0..changed.rules.len())?;
            change_type_rule(&mut changed.rules, index, rng)?;
        }
        choice => {
            let index = rng.pick_if_any(
                (0..record.fields.len()).filter(|index| record.fields[*index].is_sent()),
            )?;
            let field = &mut record.fields[index];
            match field.rules.is_empty() && !is_named_by_rules && choice > 3 {
                true => field.ty = other_type(&field.ty, earlier, rng)?,
                false => change_rule(field, rng)?,
            }
        }
    }
    // Without its id, the last variant may have the number of an earlier one.
    let keeps_ids = changed
        .records
        .iter()
        .zip(&original.records)
        .all(|(new, old)| new.id.is_some() || old.id.is_none());
    keeps_ids.then_some(changed)
}

fn change_type_rule(rules: &mut Vec<TypeRule>, index: usize, rng: &mut Rng) -> Option<()> {
    match &mut rules[index] {
        TypeRule::Id { opal, .. } if rng.bool() => *opal = 160,
        TypeRule::Framing(framing) => *framing = rng.pick(FRAMINGS),
        TypeRule::Discriminant(ty) => *ty = rng.pick(WIRE_INTEGERS),
        TypeRule::Id { .. } | TypeRule::Columns | TypeRule::Check(_) => drop(rules.remove(index)),
        _ => return None,
    }
    Some(())
}

fn change_rule(field: &mut Field, rng: &mut Rng) -> Option<()> {
    let (is_reserved, has_module) = (has!(field, Rule::None(_)), has!(field, Rule::With(_)));
    let Some(index) = rng.pick_if_any(0..field.rules.len()) else {
        field.rules.push(Rule::Framing(rng.pick(FRAMINGS)));
        return Some(());
    };
    match &mut field.rules[index] {
        Rule::Framing(framing) => *framing = rng.pick(FRAMINGS),
        Rule::Flag(ty) => *ty = rng.pick(WIRE_INTEGERS),
        Rule::Count(ty) if *ty != "rest" => *ty = rng.pick(WIRE_INTEGERS),
        Rule::As(ty) if !is_reserved && !has_module => *ty = rng.pick(WIRE_INTEGERS),
        Rule::None(none) if none == "0" => *none = "1".into(),
        Rule::Mask(mask) => *mask ^= 4,
        Rule::When(predicate, _) | Rule::Filter(predicate) => *predicate = rng.pick(Predicate::ALL),
        Rule::CountFrom(_, Some(factor)) => *factor = rng.pick(&[1, 2]),
        Rule::Each | Rule::Check(_) | Rule::Exact | Rule::Bits(_)
            if !is_reserved && !has_module =>
        {
            drop(field.rules.remove(index))
        }
        _ => return None,
    }
    Some(())
}

fn other_type(ty: &Type, earlier: &[Entry], rng: &mut Rng) -> Option<Type> {
    Some(match ty {
        _ if rng.percent(15) => Type::Pointer("Box", ty.clone().into()),
        _ if rng.percent(20) => Type::Tuple(vec![ty.clone()]),
        Type::Declared(declared) => {
            let entry = earlier
                .iter()
                .find(|entry| Rc::ptr_eq(&entry.declaration, declared))?;
            Type::Declared(entry.changed.clone().or(entry.older.clone())?)
        }
        Type::Leaf(Leaf::Int(_)) => Type::Leaf(Leaf::Int(rng.pick(Integer::FIXED))),
        Type::Leaf(Leaf::String) => Type::Leaf(Leaf::Text),
        Type::Leaf(Leaf::Text) => Type::Leaf(Leaf::String),
        Type::Leaf(Leaf::F32) => Type::Leaf(Leaf::F64),
        Type::Vec(element) if rng.bool() => Type::Queue("VecDeque", element.clone()),
        Type::Vec(element) => Type::Vec(other_type(element, earlier, rng)?.into()),
        Type::Option(held) => Type::Option(other_type(held, earlier, rng)?.into()),
        Type::Array(element, len) => Type::Array(other_type(element, earlier, rng)?.into(), *len),
        Type::Set(_, key) if rng.bool() => Type::Set("BTreeSet", key.clone()),
        Type::Map(_, entry) if rng.bool() => Type::Map("BTreeMap", entry.clone()),
        Type::Set(_, element) | Type::Map(_, element) | Type::Queue(_, element) => {
            Type::Vec(element.clone())
        }
        Type::Pointer(_, held) => Type::clone(held),
        _ => return None,
    })
}
