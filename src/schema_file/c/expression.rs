//! A condition or a count as a C expression. Arithmetic that can overflow sets `overflow`.

use alloc::format;
use alloc::string::{String, ToString};

use super::code::{Place, float, integer, string};
use super::storage::{Storage, places};
use crate::schema::term::{IntType, Operand, Operator, Reading, Term};
use crate::schema_file::model::{Body, Count, Field, Presence, Ty};
use crate::schema_file::primitive::Primitive;

pub(super) struct Expression<'s> {
    pub(super) storage: &'s Storage<'s>,
    pub(super) fields: &'s [Field],
    pub(super) places: &'s [Place],
}

impl Expression<'_> {
    /// With no parentheses around the whole.
    pub(super) fn whole(&self, term: &Term) -> Option<String> {
        match term {
            Term::Binary(operator, sides, _)
                if checked_function(*operator).is_none() && *operator != Operator::Left =>
            {
                let ([left, right], symbol) = (&**sides, operator.symbol());
                let (first, second) = (self.part(left)?, self.part(right)?);
                Some(match left {
                    Term::Text(_)
                    | Term::Operand(Operand {
                        reading: Reading::Text,
                        ..
                    }) => format!("strcmp({first}, {second}) {symbol} 0"),
                    _ => format!("{first} {symbol} {second}"),
                })
            }
            _ => self.part(term),
        }
    }

    fn part(&self, term: &Term) -> Option<String> {
        Some(match term {
            Term::Int(number) => (i64::MIN.into()..=u64::MAX.into())
                .contains(number)
                .then(|| integer(*number))?,
            Term::Float(number) => float(*number),
            Term::Text(text) => string(text.as_bytes()),
            Term::Operand(operand) => self.operand(operand)?,
            Term::Not(inner) => format!("(!{})", self.part(inner)?),
            Term::Bit(inner, bit) => format!("({} ? {} : 0)", self.part(inner)?, integer(*bit)),
            Term::Wrapped(inner, ty) => format!("({}){}", c_type(*ty), self.part(inner)?),
            Term::Binary(Operator::Left, sides, _) => format!(
                "((uint64_t){} << {})",
                self.part(&sides[0])?,
                self.part(&sides[1])?
            ),
            Term::Binary(operator, sides, ty) => {
                let Some(function) = checked_function(*operator) else {
                    return Some(format!("({})", self.whole(term)?));
                };
                if *ty == IntType::USIZE {
                    let (left, right, symbol) = (
                        self.part(&sides[0])?,
                        self.part(&sides[1])?,
                        operator.symbol(),
                    );
                    return Some(format!(
                        "unsigned_result({left}, '{symbol}', {right}, &overflow)"
                    ));
                }
                let [left, right] = sides.each_ref().map(|side| self.signed(side));
                let result = format!("{function}({}, {}, &overflow)", left?, right?);
                match *ty {
                    IntType::WIDE => result,
                    ty => {
                        let (min, max) = (integer(ty.min()), integer(ty.max()));
                        format!("({})within({result}, {min}, {max}, &overflow)", c_type(ty))
                    }
                }
            }
        })
    }

    /// The term as an `int64_t`, which the largest unsigned numbers are not.
    fn signed(&self, term: &Term) -> Option<String> {
        let is_small = match term {
            Term::Int(number) => i64::try_from(*number).is_ok(),
            Term::Binary(operator, _, IntType::WIDE) => checked_function(*operator).is_some(),
            Term::Binary(_, _, ty) | Term::Wrapped(_, ty) => *ty != IntType::USIZE,
            Term::Operand(
                operand @ Operand {
                    reading: Reading::Number,
                    ..
                },
            ) => self.storage.document.int_type(self.find(operand)?.0) != Some(IntType::USIZE),
            Term::Bit(_, bit) => i64::try_from(*bit).is_ok(),
            _ => true,
        };
        let part = self.part(term)?;
        Some(if is_small {
            part
        } else {
            format!("as_signed({part}, &overflow)")
        })
    }

    fn operand(&self, operand: &Operand) -> Option<String> {
        let (ty, place) = self.find(operand)?;
        Some(match (operand.reading, ty) {
            (Reading::IsSent, _) if matches!(&self.fields[operand.field].ty, Ty::Option(optional) if optional.by != Presence::When) => {
                "true".into()
            }
            (Reading::IsSent | Reading::IsNotNull, Ty::Option(_)) => {
                self.storage.option(ty, &place).0
            }
            (Reading::IsNotNull, _) => format!("(NULL != {place})"),
            (Reading::Text, _) => format!("text_of({place})"),
            (Reading::Len, Ty::List(list)) => match list.count {
                Count::Fixed(len) => format!("(size_t){len}"),
                _ => place.member("count").to_string(),
            },
            (Reading::Len, Ty::Primitive(Primitive::ByteObject)) => {
                place.member("size").to_string()
            }
            (Reading::Len, _) => format!("strlen(text_of({place}))"),
            _ => place.to_string(),
        })
    }

    /// Returns `None` if the way leads through a pointer, which may be NULL.
    fn find(&self, operand: &Operand) -> Option<(&Ty, Place)> {
        let (mut ty, mut place) = (
            &self.fields[operand.field].ty,
            self.places[operand.field].clone(),
        );
        let mut members = operand.members.iter().map(|(index, _)| *index);
        loop {
            let fields = match self.storage.stored(ty) {
                Ty::Box(_) => return None,
                Ty::Tuple(fields) => fields,
                Ty::Named(name) => match &self.storage.document.definition(name).body {
                    Body::Newtype(only) => {
                        ty = &only.ty;
                        continue;
                    }
                    Body::Struct(fields) | Body::Columns(fields) => fields,
                    _ => return None,
                },
                leaf => return Some((leaf, place)),
            };
            let index = if fields.first()?.name.is_empty() {
                0
            } else {
                members.next()?
            };
            let field = fields.get(index).filter(|field| !field.implied)?;
            (ty, place) = (&field.ty, places(fields, &place).swap_remove(index));
        }
    }
}

fn checked_function(operator: Operator) -> Option<&'static str> {
    match operator {
        Operator::Add => Some("sum_of"),
        Operator::Subtract => Some("difference_of"),
        Operator::Multiply => Some("product_of"),
        Operator::Divide => Some("quotient_of"),
        Operator::Remainder => Some("remainder_of"),
        _ => None,
    }
}

fn c_type(ty: IntType) -> String {
    match ty {
        IntType::BOOL => "bool".into(),
        IntType { bits, is_signed } => format!("{}int{bits}_t", if is_signed { "" } else { "u" }),
    }
}
