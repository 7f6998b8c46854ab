//! What is known at compile time about the bytes of a type. Every fast path is chosen from this.

mod extent;
mod inlining;

pub(crate) use self::extent::Extent;
use self::extent::{Headers, Table, append, cell};
pub(crate) use self::inlining::Weight;
use super::coding::{Dialect, Family};
use super::framing::Frame;
use super::int::Numeral;
use super::mode::Mode;
use crate::type_id::{TypeId, TypeName};

/// Whether packing a value can lose data, as a mask or a skipped field does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Losses {
    Never,
    /// It can, and the impl reports each loss to the encoder.
    Noted,
    /// The impl is written by hand, so every value has to be treated as lossy.
    Unknown,
}

/// The id, name and sizes of a type in one dialect.
///
/// The sizes are those of the default coding. They hold for `PmixV3` too, since a varint counts as
/// at least one byte and is never exact.
///
/// A fixed size lets a run share one bounds check, and a minimum size lets a false count be refused
/// before anything is allocated. No unsafe code relies on either.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub(crate) id: Option<TypeId>,
    pub(crate) name: &'static str,
    /// Whether a run is laid out column by column, and so cannot be streamed.
    pub(crate) by_column: bool,
    pub(crate) losses: Losses,
    weight: Weight,
    /// The most rules that one field is read through. Each may copy it on the stack.
    pub(crate) rules: usize,
    /// For a number of fixed width, the number of bytes that we write. Otherwise 0.
    pub(crate) number_width: usize,
    /// The size of one value with its framing.
    framed: Table,
    /// The size of each value of a run, without what is written once for the run.
    element: Table,
}

/// A field's layout and its framing, which is `None` if it is inherited.
pub(crate) type Member<'a> = (&'a Layout, Option<Frame>);

impl Layout {
    pub(crate) const BY_HAND: Self = Self {
        losses: Losses::Unknown,
        ..Self::at_least(0)
    };

    /// The layout of a field with a rule that may write no bytes at all.
    pub const RULED: Self = Self::at_least(0).weighing(Weight::SMALL);

    /// The layout of a list or an option. It ignores the contents, so that a type can be recursive.
    pub const HEADED: Self = Self::at_least(1).weighing(Weight::SMALL);

    /// The layout of an enum with fields, or of an extensible type.
    pub const VARIED: Self = Self::at_least(1);

    /// A type with no id, which takes at least this many bytes.
    pub(crate) const fn at_least(bytes: usize) -> Self {
        let table = [Extent::at_least(bytes); 6];
        Self {
            id: None,
            name: "",
            by_column: false,
            losses: Losses::Noted,
            weight: Weight::LARGE,
            rules: 0,
            number_width: 0,
            framed: table,
            element: table,
        }
    }

    /// The layout of a number. A marked number can be read at any width, so its size is exact only
    /// for `writing`.
    pub(crate) const fn numeral<D: Dialect>(numeral: Numeral, writing: bool) -> Self {
        let own = Extent::integer::<D>(numeral.wire.bytes());
        let element = if numeral.marked && !writing {
            Extent::at_least(1)
        } else {
            own
        };
        let mut one = if numeral.marked {
            Extent::tag::<D>()
        } else {
            Extent::exactly(0)
        };
        one.append(&element);
        Self {
            framed: [one; 6],
            element: [element; 6],
            number_width: if own.exact { own.least } else { 0 },
            ..Self::at_least(0).weighing(Weight::NUMBER).lossless()
        }
    }

    /// A length and some bytes.
    pub(crate) const fn prefixed<D: Dialect>() -> Self {
        Self::at_least(Extent::integer::<D>(4).least)
    }

    /// Fields one after another.
    pub const fn record(fields: &[Member<'_>]) -> Self {
        let (mut table, mut weight, mut losses) =
            ([Extent::exactly(0); 6], Weight::NOTHING, Losses::Never);
        let mut rest = fields;
        while let [(field, frame), others @ ..] = rest {
            append(&mut table, &field.framed, *frame);
            weight = weight.with_field(field);
            if field.may_lose() {
                losses = Losses::Noted;
            }
            rest = others;
        }
        Self {
            id: None,
            name: "",
            by_column: false,
            losses,
            weight,
            rules: 0,
            number_width: 0,
            framed: table,
            element: table,
        }
    }

    /// Fields that a run lays out column by column.
    pub const fn columns(fields: &[Member<'_>]) -> Self {
        let (mut element, mut rest) = ([Extent::exactly(0); 6], fields);
        while let [(field, frame), others @ ..] = rest {
            append(&mut element, &field.element, *frame);
            rest = others;
        }
        Self {
            by_column: true,
            element,
            ..Self::record(fields)
        }
    }

    /// A newtype with an id: a run of it is one run of the inner type.
    pub const fn alias(inner: Member<'_>) -> Self {
        Self {
            by_column: inner.0.by_column,
            ..Self::columns(&[inner])
        }
    }

    /// An array of `count` values of this layout.
    pub(crate) const fn repeated(&self, count: usize) -> Self {
        let (mut table, mut cell) = (self.framed, 0);
        while cell < 6 {
            let (one, each) = (self.framed[cell], self.element[cell]);
            table[cell] = if one.exact && each.exact && count > 0 {
                Extent::exactly(
                    one.least
                        .saturating_add(each.least.saturating_mul(count - 1)),
                )
            } else {
                Extent::at_least(each.least.saturating_mul(count))
            };
            cell += 1;
        }
        let losses = if self.may_lose() {
            Losses::Noted
        } else {
            Losses::Never
        };
        Self {
            losses,
            framed: table,
            element: table,
            ..Self::at_least(0)
        }
    }

    /// This layout behind a pointer. A pointer counts as a level of depth and may be recursive, so
    /// it is never inlined or treated as having a fixed size.
    pub(crate) const fn behind_pointer(mut self) -> Self {
        let mut cell = 0;
        while cell < 6 {
            self.framed[cell] = Extent::at_least(self.framed[cell].least);
            self.element[cell] = Extent::at_least(self.element[cell].least);
            cell += 1;
        }
        self.number_width = 0;
        self.weighing(Weight::LARGE)
    }

    /// Sets the type's name.
    pub const fn named(mut self, name: &'static str) -> Self {
        self.name = name;
        self
    }

    /// Sets the type's id for the dialect `D`, and adds the size of the header that comes with an
    /// id.
    pub const fn with_id<D: Dialect>(mut self, opal: u16, pmix: u16) -> Self {
        let contents = self.framed;
        self.id = Some(TypeId(if matches!(D::FAMILY, Family::Opal) {
            opal
        } else {
            pmix
        }));
        self.framed = Headers::<D>::TABLE;
        append(&mut self.framed, &contents, None);
        self
    }

    /// Adds to the most rules that one field is read through.
    pub const fn with_rules(mut self, rules: usize) -> Self {
        self.rules += rules;
        self
    }

    pub(crate) const fn weighing(mut self, weight: Weight) -> Self {
        self.weight = weight;
        self
    }

    pub(crate) const fn lossless(mut self) -> Self {
        self.losses = Losses::Never;
        self
    }

    /// Marks the type as able to lose data, because of one of its rules.
    pub const fn lossy(mut self) -> Self {
        if !self.may_lose() {
            self.losses = Losses::Noted;
        }
        self
    }

    /// Whether packing some value of the type loses data.
    pub const fn may_lose(&self) -> bool {
        !matches!(self.losses, Losses::Never)
    }

    pub(crate) const fn is_by_hand(&self) -> bool {
        matches!(self.losses, Losses::Unknown)
    }

    pub(crate) const fn type_name(&self) -> Option<TypeName> {
        match self.id {
            Some(id) => Some(TypeName {
                id,
                name: Some(self.name),
            }),
            None => None,
        }
    }

    /// The size of one value with its framing.
    pub(crate) const fn one(&self, mode: Mode, frame: Frame) -> Extent {
        self.framed[cell(mode, frame)]
    }

    /// The size of each value of a run.
    pub(crate) const fn each(&self, mode: Mode, frame: Frame) -> Extent {
        self.element[cell(mode, frame)]
    }

    /// The width of each value of a run, if they lie side by side and all have the same.
    pub(crate) const fn stride(&self, mode: Mode, frame: Frame) -> Option<usize> {
        match self.each(mode, frame) {
            Extent {
                least: width @ 1..,
                exact: true,
                ..
            } if !self.by_column => Some(width),
            _ => None,
        }
    }
}

/// What may not repeat in a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keys {
    /// The elements.
    Set,
    /// The first field of each element.
    Map,
}
