//! Turns the text of a condition or a count into a term. Each step gives `None` if the text might
//! run a user's code, as a function, a constant or an operator of a newtype does.

use alloc::string::ToString;
use alloc::vec::Vec;

use super::json::integer;
use super::model::{Body, Constant, Conversion, Document, Field, Presence, Ty};
use super::primitive::Primitive;
use super::tokens;
use crate::schema::term::{IntType, Operand, Operator, Reading, Term};

/// This also bounds how deep a term is.
const MAX_TOKENS: usize = 128;

pub(super) fn condition(text: &str, earlier: &[Field], document: &Document) -> Option<Term> {
    let (term, kind) = parse(text, earlier, document, false)?;
    (kind == Kind::Int(IntType::BOOL)).then_some(term)
}

pub(super) fn count(text: &str, earlier: &[Field], document: &Document) -> Option<Term> {
    let (term, kind) = parse(text, earlier, document, true)?;
    matches!(kind, Kind::Int(_) | Kind::AnyInt).then_some(term)
}

fn parse(text: &str, earlier: &[Field], document: &Document, is_count: bool) -> Option<Typed> {
    let tokens = tokens::split(text);
    let mut parser = Parser {
        rest: &tokens,
        earlier,
        document,
        is_count,
    };
    let parsed = (tokens.len() <= MAX_TOKENS).then(|| parser.expression(0))??;
    parser.rest.is_empty().then(|| parser.scalar(parsed))?
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Int(IntType),
    /// A constant, which takes the type of what it meets.
    AnyInt,
    Float(Reading),
    AnyFloat,
    Text,
}

type Typed = (Term, Kind);

enum Parsed<'a> {
    Value(Typed),
    /// A field, or a part of one, that nothing has been asked of yet.
    Place(Place<'a>),
}

struct Place<'a> {
    operand: Operand,
    ty: &'a Ty,
    /// Whether a condition can leave it out, so that it has its type's default.
    may_be_left_out: bool,
}

impl Place<'_> {
    fn read(&self, reading: Reading) -> Term {
        Term::Operand(Operand {
            reading,
            ..self.operand.clone()
        })
    }
}

struct Parser<'a> {
    rest: &'a [&'a str],
    earlier: &'a [Field],
    document: &'a Document,
    /// A count's arithmetic is exact, whatever the types of its operands.
    is_count: bool,
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Option<&'a str> {
        self.rest.split_off_first().copied()
    }

    fn take(&mut self, token: &str) -> bool {
        self.rest.first() == Some(&token) && self.next().is_some()
    }

    /// Parses for as long as the operators bind more tightly than `floor`.
    fn expression(&mut self, floor: u8) -> Option<Parsed<'a>> {
        let mut left = self.unary()?;
        while self.take("as") {
            let (ty, (term, kind)) = (IntType::named(self.next()?)?, self.scalar(left)?);
            let cast = match kind {
                Kind::Int(_) if self.is_count => {
                    Term::binary(Operator::Add, term, Term::Int(0), ty)
                }
                Kind::Int(_) | Kind::AnyInt => Term::Wrapped(term.into(), ty),
                _ => return None,
            };
            left = Parsed::Value((cast, Kind::Int(ty)));
        }
        while let Some((operator, precedence)) =
            self.rest.first().and_then(|symbol| Operator::parse(symbol))
            && precedence > floor
        {
            self.next();
            let right = self.expression(precedence)?;
            left =
                Parsed::Value(self.combine(operator, self.scalar(left)?, self.scalar(right)?)?);
        }
        Some(left)
    }

    fn unary(&mut self) -> Option<Parsed<'a>> {
        if self.take("*") || self.take("&") {
            return self.unary();
        }
        let is_not = self.take("!");
        if !is_not && !self.take("-") {
            return self.postfix();
        }
        let inner = self.unary()?;
        let (term, kind) = self.scalar(inner)?;
        let term = match (is_not, term, kind) {
            (true, Term::Int(number), Kind::AnyInt) => Term::Int(!number),
            (false, Term::Int(number), Kind::AnyInt) => Term::Int(number.checked_neg()?),
            (false, Term::Float(number), _) => Term::Float(-number),
            (_, _, Kind::Int(IntType::WIDE)) => return None,
            (true, term, Kind::Int(IntType::BOOL)) => Term::Not(term.into()),
            (true, term, Kind::Int(ty)) => {
                Term::binary(Operator::BitXor, term, Term::Int(ty.wrap(-1)), ty)
            }
            (false, term, Kind::Int(ty)) => {
                Term::binary(Operator::Subtract, Term::Int(0), term, ty)
            }
            _ => return None,
        };
        Some(Parsed::Value((term, kind)))
    }

    fn postfix(&mut self) -> Option<Parsed<'a>> {
        let mut parsed = match self.next()? {
            "(" => self.expression(0).filter(|_| self.take(")"))?,
            token => literal(token)
                .map(Parsed::Value)
                .or_else(|| self.field(token))?,
        };
        while self.take(".") {
            let (Parsed::Place(place), name) = (parsed, self.next()?) else {
                return None;
            };
            parsed = match self.take("(") {
                true => Parsed::Value(self.method(&place, name).filter(|_| self.take(")"))?),
                false => Parsed::Place(self.member(place, name.trim_start_matches("r#"))?),
            };
        }
        Some(parsed)
    }

    fn field(&self, name: &str) -> Option<Parsed<'a>> {
        let name = name.trim_start_matches("r#");
        let field = self.earlier.iter().position(|field| field.name == name)?;
        let Field { ty, when, .. } = &self.earlier[field];
        let operand = Operand {
            field,
            members: Vec::new(),
            reading: Reading::Number,
        };
        Some(Parsed::Place(Place {
            operand,
            ty: unwrapped(ty),
            may_be_left_out: when.is_some(),
        }))
    }

    fn member(&self, mut place: Place<'a>, name: &str) -> Option<Place<'a>> {
        let fields = match place.ty {
            // `Size` and its like are newtypes in Rust.
            Ty::Primitive(primitive) if name == "0" => return primitive.int_type().map(|_| place),
            Ty::Tuple(fields) => fields,
            Ty::Named(ty) if !place.may_be_left_out => match &self.document.definition(ty).body {
                Body::Newtype(only) => core::slice::from_ref(only),
                Body::Struct(fields) | Body::Columns(fields) => fields,
                _ => return None,
            },
            _ => return None,
        };
        let index = fields
            .iter()
            .position(|field| field.name == name || field.name.is_empty() && name == "0")?;
        let field = &fields[index];
        if field.when.is_some() || field.default.is_some() {
            return None;
        }
        if !field.name.is_empty() {
            place.operand.members.push((index, name.to_string()));
        }
        Some(Place {
            ty: unwrapped(&field.ty),
            ..place
        })
    }

    fn method(&self, place: &Place<'a>, name: &str) -> Option<Typed> {
        let truth = |term| Some((term, Kind::Int(IntType::BOOL)));
        match (name, place.ty) {
            ("len", Ty::List(_) | Ty::Primitive(Primitive::String | Primitive::ByteObject)) => {
                Some((place.read(Reading::Len), Kind::Int(IntType::USIZE)))
            }
            ("is_some", Ty::Primitive(Primitive::NullableString)) => {
                truth(place.read(Reading::IsNotNull))
            }
            ("is_some", Ty::Option(optional)) => truth(match &optional.by {
                Presence::Flag(_) | Presence::Trailing => place.read(Reading::IsNotNull),
                Presence::When => place.read(Reading::IsSent),
                Presence::None(Constant::Value(none)) => {
                    self.document
                        .int_type(&optional.of)
                        .filter(|_| !self.is_newtype(&optional.of))?;
                    let (number, none) = (place.read(Reading::Number), Term::Int(integer(none)?));
                    let differs = Term::binary(Operator::Unequal, number, none, IntType::BOOL);
                    match place.may_be_left_out {
                        true => Term::binary(
                            Operator::And,
                            place.read(Reading::IsSent),
                            differs,
                            IntType::BOOL,
                        ),
                        false => differs,
                    }
                }
                Presence::None(Constant::Unknown) => return None,
            }),
            ("is_null", Ty::Primitive(Primitive::Text)) => {
                truth(Term::Not(place.read(Reading::IsNotNull).into()))
            }
            ("is_none", _) => truth(Term::Not(self.method(place, "is_some")?.0.into())),
            ("is_empty", _) => truth(Term::Not(self.method(place, "len")?.0.into())),
            _ => None,
        }
    }

    /// Whether it is a user's type, whose `==` is Rust code.
    fn is_newtype(&self, ty: &Ty) -> bool {
        matches!(ty, Ty::Named(_))
            || self
                .document
                .inside(ty)
                .is_some_and(|inner| self.is_newtype(inner))
    }

    fn scalar(&self, parsed: Parsed<'a>) -> Option<Typed> {
        match parsed {
            Parsed::Value(typed) => Some(typed),
            Parsed::Place(place) => self.value_of(&place, place.ty, self.is_count),
        }
    }

    /// `is_integer` says that the Rust type is used through `Integer`, so that it may be a newtype.
    fn value_of(&self, place: &Place<'a>, ty: &'a Ty, is_integer: bool) -> Option<Typed> {
        let float = |reading| Some((place.read(reading), Kind::Float(reading)));
        match unwrapped(ty) {
            Ty::Primitive(Primitive::Float | Primitive::ExactFloat) => float(Reading::Single),
            Ty::Primitive(Primitive::Double | Primitive::ExactDouble) => float(Reading::Double),
            Ty::Primitive(Primitive::String) => Some((place.read(Reading::Text), Kind::Text)),
            Ty::Primitive(primitive) => Some((
                place.read(Reading::Number),
                Kind::Int(primitive.int_type()?),
            )),
            Ty::Named(name) if is_integer && !place.may_be_left_out => {
                match &self.document.definition(name).body {
                    Body::Newtype(only) => self.value_of(place, &only.ty, true),
                    _ => None,
                }
            }
            Ty::Converted(converted) => {
                let is_integer = is_integer || !matches!(converted.by, Conversion::Mask(_));
                let (wire, Kind::Int(ty)) = self.value_of(place, &converted.of, is_integer)? else {
                    return None;
                };
                let (term, ty) = match converted.by {
                    Conversion::As(ref own) | Conversion::Bits(ref own) => {
                        let own = IntType::named(own)?;
                        (
                            if own == ty {
                                wire
                            } else {
                                Term::Wrapped(wire.into(), own)
                            },
                            own,
                        )
                    }
                    Conversion::Mask(bit) if (bit << (128 - ty.bits)).count_ones() == 1 => {
                        (Term::Bit(wire.into(), ty.wrap(bit)), ty)
                    }
                    Conversion::Mask(mask) => (
                        Term::binary(Operator::BitAnd, wire, Term::Int(ty.wrap(mask)), ty),
                        ty,
                    ),
                    Conversion::Code(_) => return None,
                };
                Some((term, Kind::Int(ty)))
            }
            _ => None,
        }
    }

    fn combine(&self, operator: Operator, left: Typed, right: Typed) -> Option<Typed> {
        use Operator::*;

        let is_comparison = matches!(
            operator,
            Equal | Unequal | Less | AtMost | Greater | AtLeast
        );
        let is_arithmetic = matches!(operator, Add | Subtract | Multiply | Divide | Remainder);
        let is_int = |kind| matches!(kind, Kind::Int(_) | Kind::AnyInt);
        match (operator, left, right) {
            // The bits of a negative constant depend on its type, which is not known yet.
            (Right | Divide | Remainder, (Term::Int(..0), Kind::AnyInt), _) => None,
            (_, (Term::Int(left), Kind::AnyInt), (Term::Int(right), Kind::AnyInt)) => {
                Some((Term::Int(operator.calculate(left, right)?), Kind::AnyInt))
            }
            (_, left, right)
                if self.is_count && is_arithmetic && is_int(left.1) && is_int(right.1) =>
            {
                Some((
                    Term::binary(operator, left.0, right.0, IntType::WIDE),
                    Kind::Int(IntType::WIDE),
                ))
            }
            (_, (_, Kind::Int(IntType::WIDE)), _) | (_, _, (_, Kind::Int(IntType::WIDE))) => None,
            (Left | Right, (left, Kind::Int(ty)), (Term::Int(bits), _))
                if (0..ty.bits.into()).contains(&bits) =>
            {
                let shifted = Term::binary(operator, left, Term::Int(bits), IntType::WIDE);
                Some((Term::Wrapped(shifted.into(), ty), Kind::Int(ty)))
            }
            (Left | Right, ..) => None,
            (_, left, right) => {
                let kind = if matches!(left.1, Kind::AnyInt | Kind::AnyFloat) {
                    right.1
                } else {
                    left.1
                };
                let result = match (operator, kind) {
                    _ if is_comparison => IntType::BOOL,
                    (And | Or, Kind::Int(ty)) if ty != IntType::BOOL => return None,
                    (_, Kind::Int(ty)) => ty,
                    _ => return None,
                };
                Some((
                    Term::binary(
                        operator,
                        as_kind(left, kind)?,
                        as_kind(right, kind)?,
                        result,
                    ),
                    Kind::Int(result),
                ))
            }
        }
    }
}

/// Gives a constant the type of what it meets. Anything else has to have it already.
fn as_kind(typed: Typed, kind: Kind) -> Option<Term> {
    match (typed, kind) {
        ((Term::Int(number), Kind::AnyInt), Kind::Int(ty)) => Some(Term::Int(ty.wrap(number))),
        ((Term::Float(number), Kind::AnyFloat), Kind::Float(Reading::Single)) => {
            Some(Term::Float((number as f32).into()))
        }
        ((term, Kind::AnyFloat), Kind::Float(_)) => Some(term),
        ((term, own), _) => (own == kind).then_some(term),
    }
}

/// Without the boxes and nested buffers, which an expression does not see.
fn unwrapped(ty: &Ty) -> &Ty {
    match ty {
        Ty::Box(inner) => unwrapped(inner),
        Ty::Nested(nested) => unwrapped(&nested.of),
        _ => ty,
    }
}

fn literal(token: &str) -> Option<Typed> {
    let typed =
        |number, name| IntType::named(name).map(|ty| (Term::Int(ty.wrap(number)), Kind::Int(ty)));
    match token.as_bytes() {
        b"true" | b"false" => typed((token == "true").into(), "bool"),
        [b'b', b'\'', byte, b'\''] => typed((*byte).into(), "u8"),
        [b'"', .., b'"'] if !token.contains('\\') => {
            Some((Term::Text(token[1..token.len() - 1].into()), Kind::Text))
        }
        [b'0'..=b'9', ..] => {
            let token = token.replace('_', "");
            let (digits, suffix) = token.split_at(token.find(['u', 'i']).unwrap_or(token.len()));
            let prefixed = [("0x", 16), ("0o", 8), ("0b", 2), ("", 10)]
                .map(|(prefix, radix)| Some((digits.strip_prefix(prefix)?, radix)));
            let (bare, radix) = prefixed.into_iter().flatten().next()?;
            match u64::from_str_radix(bare, radix) {
                Ok(number) if suffix.is_empty() => Some((Term::Int(number.into()), Kind::AnyInt)),
                Ok(number) => typed(number.into(), suffix),
                Err(_) => token
                    .parse()
                    .ok()
                    .filter(|number: &f64| number.is_finite())
                    .map(|number| (Term::Float(number), Kind::AnyFloat)),
            }
        }
        _ => None,
    }
}
