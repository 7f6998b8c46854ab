//! Chooses a field's rules, one layer at a time from the inside out: a conversion, a list, an
//! envelope, an option, a condition. Each layer declines what the derive would refuse.

use super::{FRAMINGS, Generator, Needs, WIRE_INTEGERS};
use crate::grammar::Choose;
use crate::grammar::declaration::Dialect;
use crate::grammar::field::{Field, Rule, has};
use crate::grammar::leaf::{Constant, Integer, Leaf};
use crate::grammar::predicate::Predicate;
use crate::grammar::ty::Type;
use crate::grammar::value::Value;

/// Where a field stands.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub(super) needs: Needs,
    /// The earlier fields that a rule can refer to. It is empty if they have no names.
    pub(super) nameable: &'a [Field],
    /// Whether it may depend on where the buffer ends.
    pub(super) is_at_end: bool,
}

impl Generator {
    pub(super) fn field(&mut self, place: Place) -> Field {
        let mut field = match self.rng.below(100) {
            _ if self.recursive.is_some() && self.rng.percent(40) => {
                Field::plain(self.holding_itself())
            }
            0..22 if self.rng.percent(55) => self.converted_inside(),
            0..22 => self.converted(),
            22..34 => Field::plain(Type::Leaf(Leaf::Int(Integer::U8))),
            _ => Field::plain(self.ty(place.needs)),
        };
        let is_nested = self.rng.percent(9);
        if self.rng.percent(28) {
            field = self.listed(field, place, is_nested);
        }
        if is_nested {
            field = field.with(Rule::Nested(self.envelope(place.needs)));
        }
        if self.rng.percent(if place.is_at_end { 36 } else { 24 }) {
            field = self.optional(field, place);
        }
        if self.rng.percent(30) {
            field = self.conditional(field, place);
        }
        if self.rng.percent(9) {
            field = field.with(Rule::Check(self.rng.pick(Predicate::ALL)));
        }
        self.framed(field)
    }

    /// A field that an older record lacks. Its default is one that could be sent.
    pub(super) fn added_field(&mut self, place: Place) -> Field {
        loop {
            let field = self.field(place);
            // Favour fields that depend on an earlier one, since they are the hardest to pack
            // again.
            if !has!(field, Rule::When(..) | Rule::CountFrom(..)) && self.rng.percent(60) {
                continue;
            }
            let constant = match has!(field, Rule::CountFrom(..) | Rule::Mask(_) | Rule::With(_)) {
                true => None,
                false => constant(&field.ty).filter(|_| self.rng.bool()),
            };
            let field = field.with(Rule::Default(constant));
            if has_sendable_default(&field) {
                return field;
            }
        }
    }

    pub(super) fn skipped_field(&mut self) -> Field {
        let leaf = self
            .rng
            .pick(&[Leaf::Int(Integer::U8), Leaf::F64, Leaf::String]);
        let field = Field::plain(Type::Leaf(leaf)).with(Rule::Skip);
        match self.rng.bool() {
            true => field.with(Rule::Default(leaf.constant())),
            false => field,
        }
    }

    pub(super) fn column(&mut self, needs: Needs) -> Field {
        // The view of a list needs columns of fixed width, and in PMIx only bytes have that.
        if needs.view {
            let field = Field::plain(Type::Leaf(Leaf::Int(Integer::U8)));
            return match self.rng.percent(30) {
                true => field.with(Rule::Bits("i8")),
                false => field,
            };
        }
        let field = match self.rng.percent(25) {
            true => self.reinterpreted(),
            false if self.recursive.is_some() && self.rng.percent(40) => {
                Field::plain(self.holding_itself())
            }
            false => Field::plain(self.ty(needs)),
        };
        self.framed(field)
    }

    fn framed(&mut self, field: Field) -> Field {
        match self.rng.percent(12) {
            true => field.with(Rule::Framing(self.rng.pick(FRAMINGS))),
            false => field,
        }
    }

    fn converted(&mut self) -> Field {
        let of = |leaf| Field::plain(Type::Leaf(leaf));
        let integer = Leaf::Int(self.rng.pick(Integer::FIXED));
        match self.rng.below(13) {
            0..2 => of(integer).with(Rule::As(self.rng.pick(WIRE_INTEGERS))),
            2 => of(Leaf::Int(Integer::USIZE)).with(Rule::As(self.rng.pick(WIRE_INTEGERS))),
            3..5 => self.reinterpreted(),
            5..9 => of(integer).with(Rule::Mask(self.rng.pick(&[1, 2, 0x0e, 0x0f, 0x71]))),
            9..11 => of(self.rng.pick(&[Leaf::F32, Leaf::F64])).with(Rule::Exact),
            11 => of(Leaf::Int(Integer::U32))
                .with(Rule::As("String"))
                .with(Rule::With("decimal")),
            _ => of(Leaf::Bytes)
                .with(Rule::As("Tail"))
                .with(Rule::With("unframed")),
        }
    }

    /// A conversion that has to reach through up to two containers.
    fn converted_inside(&mut self) -> Field {
        let (integer, string) = (
            Leaf::Int(self.rng.pick(Integer::FIXED)),
            Type::Leaf(Leaf::String),
        );
        let (mut ty, rule) = match self.rng.below(11) {
            0 => (Type::Leaf(integer), Rule::As(self.rng.pick(WIRE_INTEGERS))),
            1 => (Type::Leaf(integer), Rule::Mask(self.rng.pick(&[2, 0x0e]))),
            2 | 3 => (
                Type::Leaf(self.rng.pick(&[Leaf::F32, Leaf::F64])),
                Rule::Exact,
            ),
            4 => (Type::Leaf(integer), Rule::String),
            5 | 6 => (Type::Leaf(Leaf::F64), Rule::Via("NotZero")),
            9.. => (Type::Leaf(Leaf::for_serde(&mut self.rng)), Rule::Serde),
            7 => (Type::Option(string.clone().into()), Rule::Nullable),
            _ => (
                Type::Leaf(self.rng.pick(&[integer, Leaf::F64, Leaf::String])),
                Rule::Serde,
            ),
        };
        for _ in 0..self.rng.below(3) {
            ty = match self.rng.below(8) {
                0 => Type::Array(ty.into(), self.rng.below(4)),
                1 if matches!(rule, Rule::Exact) => Type::Tuple(vec![string.clone(), ty]),
                1 => Type::Tuple(vec![ty.clone(), ty]),
                2 => Type::Pointer("Box", ty.into()),
                3 => Type::Map("BTreeMap", Type::Tuple(vec![string.clone(), ty]).into()),
                4 if ty.can_be_key() => Type::Set("BTreeSet", ty.into()),
                5 => Type::Queue("VecDeque", ty.into()),
                6 => Type::Option(ty.into()),
                _ => Type::Vec(ty.into()),
            };
        }
        Field::plain(ty).with(rule)
    }

    fn reinterpreted(&mut self) -> Field {
        let index = self.rng.below(Integer::FIXED.len());
        let (own, wire) = (Integer::FIXED[index], Integer::FIXED[index ^ 1]);
        Field::plain(Type::Leaf(Leaf::Int(own))).with(Rule::Bits(wire.name))
    }

    fn listed(&mut self, mut field: Field, place: Place, is_nested: bool) -> Field {
        let is_free = !field.is_converted();
        if is_free && place.needs.dialect == Some(Dialect::Opal) && self.rng.percent(35) {
            field.ty = Type::Leaf(Leaf::Attributes);
            field
                .rules
                .extend(self.rng.percent(70).then_some(Rule::GlobalOnly));
        } else if is_free && self.rng.percent(15) {
            field.ty = self.keyed(place.needs);
        } else {
            field.ty = Type::Vec(field.ty.into());
            if is_free && self.rng.percent(25) {
                field = field.with(Rule::Filter(self.rng.pick(Predicate::ALL)));
            }
        }

        let is_selected = has!(field, Rule::Filter(_) | Rule::GlobalOnly);
        let counts = indices(place.nameable, can_be_count).filter(|_| !is_selected);
        let masked = indices(place.nameable, is_masked_number).filter(|_| !is_selected);
        let count = match self.rng.pick_if_any(counts) {
            Some(index) if self.rng.percent(60) => {
                Some(Rule::CountFrom(index, self.rng.percent(40).then_some(2)))
            }
            _ if self.rng.percent(50)
                && let Some(index) = self.rng.pick_if_any(masked) =>
            {
                Some(Rule::CountFrom(index, Some(1)))
            }
            _ if (place.is_at_end || is_nested) && self.rng.percent(45) => {
                Some(Rule::Count("rest"))
            }
            _ => match self.rng.below(10) {
                0..2 => Some(Rule::Count("call")),
                2..6 => Some(Rule::Count(self.rng.pick(WIRE_INTEGERS))),
                6 => Some(Rule::Count("bool")),
                _ => None,
            },
        };
        // Only a list rule makes `with` apply to the elements.
        let needs_rule = count.is_none() && has!(field, Rule::With(_));
        field.rules.extend(count);
        if needs_rule || !has!(field, Rule::Count("call")) && self.rng.percent(25) {
            field = field.with(Rule::Each);
        }
        field
    }

    fn envelope(&mut self, needs: Needs) -> &'static str {
        match needs.dialect {
            Some(Dialect::Opal) if self.rng.percent(70) => "Buffer",
            Some(Dialect::Pmix) if !self.is_for_v3 && self.rng.percent(70) => "Buffer<Pmix>",
            _ => "Bytes",
        }
    }

    fn optional(&mut self, mut field: Field, place: Place) -> Field {
        let presence = match self.reserved_value(&field) {
            _ if has!(field, Rule::Nullable) => None,
            _ if place.is_at_end && self.rng.percent(50) => Some(Rule::Trailing),
            Some(reserved) if self.rng.percent(65) => Some(Rule::None(reserved)),
            // Only an option rule makes `with` apply to what the option holds.
            _ if has!(field, Rule::With(_)) || self.rng.bool() => Some(Rule::Flag(
                self.rng.pick(&["bool", "u8", "u16", "i32", "Size"]),
            )),
            _ => None,
        };
        field.ty = Type::Option(field.ty.into());
        field.rules.extend(presence);
        field
    }

    /// An expression for `none`, which is of the wire type.
    fn reserved_value(&mut self, field: &Field) -> Option<String> {
        let ty = &field.ty;
        match (ty, &field.rules[..]) {
            (Type::Leaf(_), [Rule::As(wire)]) => Some(format!("{wire}::default()")),
            (Type::Leaf(_), [Rule::Bits(_) | Rule::Mask(_) | Rule::Exact]) => {
                Some(self.rng.pick(&["0", "1"]).into())
            }
            (Type::Leaf(leaf), []) if !leaf.reserved_values().is_empty() => {
                Some(self.rng.pick(leaf.reserved_values()).into())
            }
            (_, []) if ty.has_eq() && ty.default_value().is_some() => {
                Some(format!("<{ty}>::default()"))
            }
            _ => None,
        }
    }

    fn conditional(&mut self, field: Field, place: Place) -> Field {
        let ty = &field.ty;
        let has_default = match place.needs.view {
            true => ty.has_plain_default(),
            false => ty.default_value().is_some(),
        };
        let can_be_left_out =
            matches!(ty, Type::Option(_) | Type::Vec(_)) || has_default && ty.has_eq();
        match self
            .rng
            .pick_if_any(indices(place.nameable, Field::is_sent))
        {
            Some(index) if can_be_left_out => {
                field.with(Rule::When(self.rng.pick(Predicate::ALL), index))
            }
            _ => field,
        }
    }
}

fn indices(fields: &[Field], suits: fn(&Field) -> bool) -> impl Iterator<Item = usize> {
    (0..fields.len()).filter(move |index| suits(&fields[*index]))
}

fn is_masked_number(field: &Field) -> bool {
    matches!(
        (&field.ty, &field.rules[..]),
        (Type::Leaf(_), [Rule::Mask(_)])
    )
}

fn can_be_count(field: &Field) -> bool {
    let is_allowed = |rule: &Rule| {
        matches!(
            rule,
            Rule::Framing(_) | Rule::As(_) | Rule::Check(_) | Rule::Default(_)
        )
    };
    matches!(field.ty, Type::Leaf(Leaf::Int(integer)) if integer != Integer::I128)
        && field.rules.iter().all(is_allowed)
}

/// A value for `default = ..`.
fn constant(ty: &Type) -> Option<Constant> {
    if let Type::Leaf(leaf) = ty {
        return leaf.constant();
    }
    let Constant { source, value } = constant(ty.arguments().first()?)?;
    let (source, value) = match ty {
        Type::Option(_) => (format!("Some({source})"), Value::present(value)),
        Type::Vec(_) => (format!("vec![{source}]"), Value::List(vec![value])),
        _ => return None,
    };
    Some(Constant { source, value })
}

fn has_sendable_default(field: &Field) -> bool {
    let values = [field.default_value(), field.ty.default_value()];
    let allows = |rule: &Rule| match rule {
        Rule::Check(check) => values.iter().flatten().all(|value| check.accepts(value)),
        Rule::Filter(_) => field.own_default().is_none(),
        Rule::None(reserved) => {
            matches!(&reserved[..], "0" | "1" | "!0" | "0.0" | "-0.0" | "-1.0")
        }
        Rule::As("Tail") | Rule::Via(_) => false,
        _ => true,
    };
    field.ty.has_plain_default() && field.rules.iter().all(allows)
}
