//! Draws a dynamic value that a schema allows.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use arbitrary::Unstructured;

use crate::dynamic::{Entry, Node, Value, Written};
use crate::error::Error;
use crate::schema::{Characters, Choice, Conversion, Count, Field, Schema, Shape, VariantId};
use crate::wire::coding::Dialect;
use crate::wire::encoder::Output;
use crate::wire::framing::Frame;
use crate::wire::int::{Integer, Width, with_wire_int};
use crate::wire::layout::Keys;
use crate::wire::mode::Plain;
use crate::wire::progress::Progress;
use crate::wire::settings::Settings;

/// Below this many lists and boxes, a value ends as soon as it can.
const DEEP: usize = 4;
const MAX_DEPTH: usize = 16;
/// How many values one draw may visit, those that it gives up on included.
const FUEL: usize = 20_000;
const MAX_ANNOUNCED: i128 = 64;

/// Many of these parse as something, for the fields that are sent as text.
const TEXTS: &[&str] = &[
    "",
    "a",
    "0",
    "1",
    "42",
    "-7",
    "1.5",
    "true",
    "node001",
    "é",
    "127.0.0.1",
    "::1",
    "10.0.0.1:80",
];
const FLOATS: &[f64] = &[
    0.0,
    1.5,
    -1.0,
    0.1,
    1e-9,
    -0.0,
    1e30,
    f64::INFINITY,
    f64::NAN,
    f64::MIN_POSITIVE,
];

/// Why there is no value.
pub(super) enum Failure {
    /// The field at this path has no schema.
    NoSchema(String),
    /// Another try may succeed.
    Unlucky(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Unlucky(error)
    }
}

impl Failure {
    fn in_field(self, name: &'static str) -> Self {
        match self {
            Self::NoSchema(path) if !name.is_empty() => Self::NoSchema(format!(".{name}{path}")),
            Self::Unlucky(error) => Self::Unlucky(error.in_field(name)),
            unnamed => unnamed,
        }
    }
}

type Drawn = Result<Value, Failure>;

pub(super) struct Values<'a, 'b> {
    random: &'a mut Unstructured<'b>,
    depth: usize,
    fuel: usize,
    /// Whether numbers stay small enough to be counts.
    is_modest: bool,
}

impl<'a, 'b> Values<'a, 'b> {
    pub(super) fn new(random: &'a mut Unstructured<'b>) -> Self {
        Self {
            random,
            depth: 0,
            fuel: FUEL,
            is_modest: false,
        }
    }

    pub(super) fn below(&mut self, bound: usize) -> usize {
        self.random.choose_index(bound).unwrap_or(0)
    }

    pub(super) fn value<D: Dialect>(&mut self, schema: &Schema, frame: Frame) -> Drawn {
        self.fuel = self
            .fuel
            .checked_sub(1)
            .ok_or_else(|| Error::invalid("the value is too large"))?;
        let frame = schema.inner_frame(frame);
        Ok(match schema.shape {
            Shape::Opaque | Shape::Serde(_) => return Err(Failure::NoSchema(String::new())),
            Shape::Delimited { .. } => {
                return Err(Error::invalid("only Rust code knows its layout").into());
            }
            Shape::Numeral(numeral) => match numeral.value {
                Some(width) => Value::Int(self.number(width)),
                None => Value::Bool(self.below(2) == 1),
            },
            Shape::Text(characters) => self.text(characters),
            Shape::Double => Value::F64(self.float()),
            Shape::FloatBits(numeral) if numeral.wire == Width::U64 => Value::F64(self.float()),
            Shape::Float | Shape::FloatBits(_) => Value::F32(self.float() as f32),
            Shape::Blob(_) | Shape::Tail => {
                Value::Bytes((0..self.below(6)).map(|_| self.below(256) as u8).collect())
            }
            Shape::Null | Shape::Pointer | Shape::Unknown => Value::Null,
            Shape::UntypedSize => Value::Int(0),
            Shape::Boxed(inner) => self.deeper(|this| this.value::<D>(inner.get(), frame))?,
            Shape::Alias(only) => self.field::<D>(only, frame, 0)?,
            Shape::Record(fields) | Shape::Columns(fields) | Shape::Extensible(_, fields) => {
                self.record::<D>(fields, frame)?
            }
            Shape::Enum(choice) => self.variant::<D>(choice, frame)?,
        })
    }

    /// Another value of the same kind as a number, a float or a string. A list gets shorter.
    pub(super) fn vary(&mut self, value: &mut Value) {
        match value {
            Value::Bool(flag) => *flag = !*flag,
            Value::Int(number) => {
                let width = [Width::U8, Width::I8, Width::U16, Width::U32][self.below(4)];
                *number = self.number(width);
            }
            Value::F32(_) | Value::F64(_) => *value = Value::F64(self.float()),
            Value::Text(_) => *value = self.text(Characters::UTF8),
            Value::Bytes(bytes) => bytes.truncate(bytes.len() / 2),
            Value::List(elements) => drop(elements.pop()),
            _ => {}
        }
    }

    fn number(&mut self, width: Width) -> i128 {
        let sign_bit = 1 << (8 * width.bytes() - 1);
        let bits = match self.below(8) {
            _ if self.is_modest => self.below(4) as i128,
            0..4 => self.below(4) as i128,
            4 => [-1, sign_bit, sign_bit - 1, 127, 128, 1024][self.below(6)],
            5 => self.below(256) as i128,
            _ => self.random.arbitrary::<u64>().unwrap_or(0).into(),
        };
        with_wire_int!(width, I => I::wrapping_from(bits).to_i128())
    }

    fn float(&mut self) -> f64 {
        let random = self.random.arbitrary::<f32>().map_or(0.0, f64::from) / 3.0;
        let chosen = FLOATS.get(self.below(FLOATS.len() + 4));
        chosen
            .copied()
            .unwrap_or(if random.is_nan() { 0.0 } else { random })
    }

    fn text(&mut self, characters: Characters) -> Value {
        let text: &[u8] = match TEXTS.get(self.below(TEXTS.len() + 2)) {
            Some(text) => text.as_bytes(),
            None if characters.may_be_null && self.below(4) > 0 => return Value::Null,
            None if characters.is_utf8 => b"a text that is too long to be kept inside its value",
            None => b"\xff\xfe",
        };
        Value::Text(
            if text.len() <= characters.max_len {
                text
            } else {
                b""
            }
            .into(),
        )
    }

    fn deeper(&mut self, draw: impl FnOnce(&mut Self) -> Drawn) -> Drawn {
        if self.depth == MAX_DEPTH {
            return Err(Error::invalid("the value is too deep").into());
        }
        self.depth += 1;
        let drawn = draw(self);
        self.depth -= 1;
        drawn
    }

    fn record<D: Dialect>(&mut self, fields: &[Field], frame: Frame) -> Drawn {
        if let [
            only @ Field {
                name: "",
                defaulted: false,
                ..
            },
        ] = fields
        {
            return self.field::<D>(only, frame, 0);
        }
        retry(self, 4, |this, attempt| {
            let was_modest = this.is_modest;
            this.is_modest |= attempt > 0;
            let drawn = this.fields::<D>(fields, frame);
            this.is_modest = was_modest;
            drawn
        })
    }

    fn fields<D: Dialect>(&mut self, fields: &[Field], frame: Frame) -> Drawn {
        let has_rules = fields
            .iter()
            .any(|field| field.has_rule() || matches!(field.list, Some((Count::Field(_), _))));
        let slots = Vec::from_iter(fields.iter().map(|_| core::cell::OnceCell::new()));
        // A rule of a Rust type can be evaluated only on the bytes of the fields before it.
        let (mut bytes, mut progress) = (
            Vec::new(),
            Progress::new(Settings::DEFAULT, Default::default()),
        );
        let (out, mut written) = (
            &mut Output::<D, Plain>::at_end(&mut bytes, &mut progress),
            Written::new(frame),
        );
        for (field, slot) in fields.iter().zip(&slots) {
            let announced = if has_rules {
                written.announce(out, field)?.transpose()?
            } else {
                Some(0)
            };
            let mut sent = None;
            if let Some(count) = announced {
                let value = self
                    .field::<D>(field, frame, count)
                    .map_err(|failure| failure.in_field(field.name))?;
                sent = Some((slot.get_or_init(|| value), Ok(count)));
            }
            if has_rules {
                written.add(out, field, sent)?;
            }
        }
        drop(written);
        let entry = |(field, slot): (&Field, core::cell::OnceCell<Value>)| {
            Some(Entry {
                name: field.name.into(),
                node: slot.into_inner()?.into(),
            })
        };
        let entries = Vec::from_iter(fields.iter().zip(slots).filter_map(entry));
        Ok(if entries.is_empty() {
            Value::Null
        } else {
            Value::Record(entries)
        })
    }

    fn field<D: Dialect>(&mut self, field: &Field, frame: Frame, announced: i128) -> Drawn {
        let frame = if field.envelope.is_some() {
            Frame::Call
        } else {
            field.frame.unwrap_or(frame)
        };
        if !field.presence.may_be_absent() {
            return self.held::<D>(field, frame, announced);
        }
        if self.depth >= DEEP || self.below(3) == 0 {
            return Ok(Value::Null);
        }
        match self.held::<D>(field, frame, announced) {
            Ok(value) => Ok(variant("some", value)),
            Err(Failure::Unlucky(_)) => Ok(Value::Null),
            Err(failure) => Err(failure),
        }
    }

    fn held<D: Dialect>(&mut self, field: &Field, frame: Frame, announced: i128) -> Drawn {
        let len = match field.list {
            None => return self.element::<D>(field, frame),
            Some((Count::Fixed(len), _)) => {
                self.fuel = self.fuel.saturating_add(len);
                len
            }
            Some((Count::Field(_) | Count::Computed(_), _))
                if (0..=MAX_ANNOUNCED).contains(&announced) =>
            {
                announced as usize
            }
            Some((Count::Field(_) | Count::Computed(_), _)) => {
                return Err(Error::invalid("its count is out of reach").into());
            }
            Some(_) if self.depth >= DEEP => 0,
            // Long lists take other code than short ones.
            Some(_) if self.depth == 0 && self.below(32) == 31 => 70,
            Some((Count::Own(count), _)) if matches!(count.get().shape, Shape::Numeral(numeral) if numeral.value.is_none()) => {
                self.below(2)
            }
            Some(_) => self.below(4),
        };
        self.deeper(|this| {
            let elements = (0..len).map(|_| this.element::<D>(field, frame).map(Node::from));
            let mut elements: Vec<_> = elements.collect::<Result<_, _>>()?;
            if let Some(keys) = field.keys {
                let key = |element: &Node| {
                    if keys == Keys::Map {
                        element.field("0").cloned()
                    } else {
                        Some(element.clone())
                    }
                };
                elements.sort_by_key(key);
                elements.dedup_by_key(|element| key(element));
            }
            Ok(Value::List(elements))
        })
    }

    fn element<D: Dialect>(&mut self, field: &Field, frame: Frame) -> Drawn {
        let mut value = self.value::<D>(field.schema.get(), frame)?;
        if let (Some(Conversion::Mask(mask)), Value::Int(number)) = (field.conversion, &mut value) {
            *number &= mask();
        }
        Ok(value)
    }

    fn variant<D: Dialect>(&mut self, choice: &Choice, frame: Frame) -> Drawn {
        let (count, first) = (choice.variants.len(), self.below(choice.variants.len()));
        retry(self, count, |this, attempt| {
            let chosen = choice
                .variants
                .get((first + attempt) % count.max(1))
                .ok_or_else(|| Error::invalid("it has no variants"))?;
            let fields = this
                .record::<D>(chosen.fields, frame)
                .map_err(|failure| failure.in_field(chosen.name))?;
            let held = chosen
                .fields
                .first()
                .and_then(|first| fields.field(first.name))
                .map_or(&fields, |first| &first.value);
            let selected = held.as_variant_id().and_then(|id| choice.selected_by(id));
            if chosen.id == VariantId::Other
                && selected.is_some_and(|selected| selected.id != VariantId::Other)
            {
                return Err(Error::invalid("its discriminant is a known one").into());
            }
            Ok(variant(chosen.name, fields))
        })
    }
}

/// Tries once, and then up to `attempts` times in all, for as long as it is only unlucky.
fn retry<'a, 'b>(
    values: &mut Values<'a, 'b>,
    attempts: usize,
    draw: impl Fn(&mut Values<'a, 'b>, usize) -> Drawn,
) -> Drawn {
    let mut drawn = draw(values, 0);
    for attempt in 1..attempts {
        if !matches!(drawn, Err(Failure::Unlucky(_))) || values.fuel == 0 {
            break;
        }
        drawn = draw(values, attempt);
    }
    drawn
}

fn variant(name: &'static str, value: Value) -> Value {
    Value::Variant(Box::new(Entry {
        name: name.into(),
        node: value.into(),
    }))
}
