//! Chooses a declaration's shape and its own rules.

use std::rc::Rc;

use super::fields::Place;
use super::{Entry, FRAMINGS, Generator, Needs, WIRE_INTEGERS};
use crate::grammar::Choose;
use crate::grammar::declaration::{Declaration, Dialect, Kind, Record, TypeRule};
use crate::grammar::field::{Field, has};
use crate::grammar::predicate::Predicate;
use crate::grammar::ty::Type;

/// The rules that decide which fields a record can have. They exclude each other.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Rows,
    Columns,
    Extensible,
}

impl Generator {
    pub(super) fn entry(&mut self) -> Entry {
        let declaration = Rc::new_cyclic(|own| {
            self.recursive = self.rng.percent(20).then(|| own.clone());
            loop {
                if let Some(declaration) = self.declaration() {
                    return declaration;
                }
            }
        });
        self.declared.push(declaration.clone());
        let older = self.older(&declaration).map(Rc::new);
        Entry {
            declaration,
            older,
            changed: None,
        }
    }

    /// `None` if it turns out to be a key that holds other sets, which the law does not cover.
    fn declaration(&mut self) -> Option<Declaration> {
        let needs = Needs {
            view: self.rng.percent(30),
            dialect: match self.rng.below(100) {
                0..18 => Some(Dialect::Opal),
                18..28 => Some(Dialect::Pmix),
                _ => None,
            },
        };
        let (kind, layout) = match self.rng.below(100) {
            0..58 => (Kind::Struct, Layout::Rows),
            58..65 => (Kind::Struct, Layout::Columns),
            65..78 => (Kind::Struct, Layout::Extensible),
            78..93 => (Kind::Enum, Layout::Rows),
            93..96 => (Kind::Enum, Layout::Extensible),
            _ => (Kind::EnumWithUnknown, Layout::Extensible),
        };
        let records = match kind {
            Kind::Struct => vec![self.record(layout, needs, &[0, 1, 1, 1, 2, 2, 2, 3, 3, 4])],
            _ => self.variants(layout, needs),
        };
        let mut declaration = Declaration {
            name: format!("D{}", self.declared.len()),
            kind,
            rules: self.type_rules(kind, layout, needs),
            records,
            is_ordered: false,
        };
        let is_other_set = |ty: &Type| ty.is_keyed() && !ty.has_own_keys();
        let holds_keys = |field: &Field| {
            field.ty.descendants().into_iter().any(is_other_set)
                || field
                    .ty
                    .descendants()
                    .into_iter()
                    .any(|ty| matches!(ty, Type::Declared(it) if it.has_own_keys()))
        };
        let (holds_keys, is_key) = (
            declaration.fields().any(holds_keys),
            declaration.has_own_keys(),
        );
        declaration.is_ordered = is_key || self.rng.bool() && !holds_keys;
        if self.rng.percent(30) {
            self.generalise(&mut declaration);
        }
        say_what_is_discarded(&mut declaration);
        (!is_key || !holds_keys).then_some(declaration)
    }

    fn type_rules(&mut self, kind: Kind, layout: Layout, needs: Needs) -> Vec<TypeRule> {
        let rng = &mut self.rng;
        let (opal, pmix) = rng.pick(&[(150, 150), (255, 255), (151, 500)]);
        let check =
            (layout != Layout::Columns && rng.percent(10)).then(|| rng.pick(Predicate::ALL));
        let rules = [
            rng.percent(40).then_some(TypeRule::Id { opal, pmix }),
            rng.percent(25)
                .then(|| TypeRule::Framing(rng.pick(FRAMINGS))),
            (kind != Kind::Struct && rng.percent(60))
                .then(|| TypeRule::Discriminant(rng.pick(WIRE_INTEGERS))),
            (layout == Layout::Columns).then_some(TypeRule::Columns),
            (layout == Layout::Extensible).then_some(TypeRule::Extensible),
            check.map(TypeRule::Check),
            needs.view.then_some(TypeRule::View(check)),
            needs.dialect.map(TypeRule::Dialect),
        ];
        rules.into_iter().flatten().collect()
    }

    fn variants(&mut self, layout: Layout, needs: Needs) -> Vec<Record> {
        let variant = |index: i128| Record {
            id: self.rng.percent(25).then(|| match self.rng.percent(50) {
                true => format!("i8::MAX - {}", 124 - 10 * index),
                false => (10 * index + 3).to_string(),
            }),
            ..self.record(layout, needs, &[0, 0, 1, 1, 2])
        };
        (0..3).map(variant).collect()
    }

    fn record(&mut self, layout: Layout, needs: Needs, lengths: &[usize]) -> Record {
        let first = self.rng.pick(lengths);
        let sent = match layout {
            Layout::Rows => first,
            Layout::Columns => first.max(1),
            Layout::Extensible => first + self.rng.pick(&[0, 1, 1, 2]),
        };
        let is_named = self.rng.percent(if sent > 1 { 85 } else { 35 });
        let mut fields = Vec::new();
        for index in 0..=sent {
            if self.rng.percent(7) {
                fields.push(self.skipped_field());
            }
            let place = Place {
                needs,
                nameable: if is_named { &fields } else { &[] },
                is_at_end: layout == Layout::Rows && index + 1 == sent,
            };
            let field = match layout {
                _ if index == sent => break,
                Layout::Columns => self.column(needs),
                Layout::Extensible if index >= first => self.added_field(place),
                _ => self.field(place),
            };
            fields.push(field);
        }
        Record {
            is_named,
            fields,
            keeps_unknown: layout == Layout::Extensible && self.rng.percent(65),
            id: None,
        }
    }

    /// The declaration without some of its added fields, and perhaps without its last variant.
    fn older(&mut self, newer: &Declaration) -> Option<Declaration> {
        // A check of the whole value could rightly refuse what the other version wrote.
        if has!(newer, TypeRule::Check(_)) {
            return None;
        }
        let mut older = Declaration {
            name: format!("{}Older", newer.name),
            is_ordered: false,
            ..newer.clone()
        };
        older
            .rules
            .retain(|rule| !matches!(rule, TypeRule::View(_)));
        let mut differs = older.kind == Kind::EnumWithUnknown && older.records.pop().is_some();
        for Record { fields, .. } in &mut older.records {
            let added = (0..fields.len()).filter(|index| fields[*index].is_added());
            if let Some(index) = self.rng.pick_if_any(added) {
                fields.truncate(index);
                differs = true;
            }
        }
        say_what_is_discarded(&mut older);
        differs.then_some(older)
    }
}

fn say_what_is_discarded(declaration: &mut Declaration) {
    let discards = has!(declaration, TypeRule::Extensible)
        && declaration
            .records
            .iter()
            .any(|record| !record.keeps_unknown);
    let rules = &mut declaration.rules;
    rules.retain(|rule| !matches!(rule, TypeRule::DiscardUnknown));
    rules.extend(discards.then_some(TypeRule::DiscardUnknown));
}
