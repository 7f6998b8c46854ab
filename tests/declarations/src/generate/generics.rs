//! Turns the type of one field into a type parameter.

use super::Generator;
use crate::grammar::Choose;
use crate::grammar::declaration::{Declaration, Kind, Record, TypeRule};
use crate::grammar::field::{Field, Rule, has};
use crate::grammar::leaf::Leaf;
use crate::grammar::ty::Type;

impl Generator {
    /// The predicates would need bounds on the parameter, so it is kept out of their sight.
    pub(super) fn generalise(&mut self, declaration: &mut Declaration) {
        let shows_itself = |record: &Record| {
            let is_shown = |index: usize| {
                is_named_by_a_rule(record, index)
                    || has!(record.fields[index], Rule::Check(_) | Rule::Filter(_))
            };
            (0..record.fields.len()).any(|at| record.fields[at].ty.is_recursive() && is_shown(at))
        };
        if has!(declaration, TypeRule::Check(_))
            || declaration.has_own_keys()
            || declaration.records.iter().any(shows_itself)
        {
            return;
        }
        // An older version may lack the last variant.
        let lasting =
            declaration.records.len() - usize::from(declaration.kind == Kind::EnumWithUnknown);
        let places =
            declaration.records[..lasting]
                .iter()
                .enumerate()
                .flat_map(|(variant, record)| {
                    let suits = |&index: &usize| {
                        can_be_generic(&record.fields[index]) && !is_named_by_a_rule(record, index)
                    };
                    (0..record.fields.len())
                        .filter(suits)
                        .map(move |index| (variant, index))
                });
        if let Some((variant, index)) = self.rng.pick_if_any(places) {
            declaration.records[variant].fields[index].is_generic = true;
        }
    }
}

fn is_named_by_a_rule(record: &Record, index: usize) -> bool {
    let mut fields = record.fields.iter();
    fields.any(|it| has!(it, Rule::When(_, named) | Rule::CountFrom(named, _) if *named == index))
}

fn can_be_generic(field: &Field) -> bool {
    let needs_no_bound = |rule: &Rule| {
        matches!(
            rule,
            Rule::Framing(_)
                | Rule::Flag(_)
                | Rule::Trailing
                | Rule::Count(_)
                | Rule::CountFrom(..)
                | Rule::Each
                | Rule::Nested(_)
        )
    };
    let inner = field.ty.innermost();
    let is_list = inner.is_keyed() || matches!(inner, Type::Leaf(Leaf::Attributes));
    field.rules.iter().all(needs_no_bound) && !is_list && !inner.is_recursive()
}
