//! What is known at compile time about the bytes of a type.

use super::dialect::Dialect;
use super::framing::Frame;
use super::int::Numeral;
use super::mode::Mode;
use crate::type_id::TypeId;

/// A number of bytes: the least there can be, and whether it is always that many.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub(crate) least: usize,
    pub exact: bool,
}

impl Extent {
    pub const UNKNOWN: Self = Self::at_least(0);

    const fn exactly(least: usize) -> Self {
        Self { least, exact: true }
    }

    const fn at_least(least: usize) -> Self {
        Self {
            least,
            exact: false,
        }
    }

    const fn then(self, next: Self) -> Self {
        Self {
            least: self.least.saturating_add(next.least),
            exact: self.exact && next.exact,
        }
    }

    /// The extent of an integer of this many bytes.
    const fn integer<D: Dialect>(bytes: usize) -> Self {
        if D::VARINTS && bytes > 1 {
            Self::at_least(1)
        } else {
            Self::exactly(bytes)
        }
    }

    const fn tag<D: Dialect>() -> Self {
        Self::integer::<D>(if D::WIDE_TAGS { 2 } else { 1 })
    }

    /// What goes in front of a value that has an id.
    pub(crate) const fn header<D: Dialect>(mode: Mode, frame: Frame) -> Self {
        let count = Self::integer::<D>(4);
        match (mode, frame) {
            (Mode::Plain, Frame::Call) => count,
            (Mode::Described, Frame::Call) => Self::tag::<D>().then(count).then(Self::tag::<D>()),
            (Mode::Described, Frame::Tagged) if D::TAGS_FIELDS => Self::tag::<D>(),
            _ => Self::exactly(0),
        }
    }
}

/// For each field, the width of the stretch of fixed-width fields that starts there, or 0.
pub const fn stretches<const N: usize>(fields: [Extent; N]) -> [usize; N] {
    let (mut widths, mut start, mut index) = ([0; N], 0, 0);
    while index < N {
        if fields[index].exact {
            widths[start] += fields[index].least;
        } else {
            start = index + 1;
        }
        index += 1;
    }
    widths
}

/// One extent for each mode and framing.
type Table = [[Extent; 3]; 2];

/// Builds a [`Table`] from an expression in the mode and the framing.
macro_rules! table {
    (|$mode:pat_param, $frame:pat_param| $extent:expr) => {{
        let (mut table, mut cell) = ([[Extent::UNKNOWN; 3]; 2], 0);
        while cell < 6 {
            let $mode = [Mode::Plain, Mode::Described][cell / 3];
            let $frame = [Frame::Bare, Frame::Tagged, Frame::Call][cell % 3];
            table[cell / 3][cell % 3] = $extent;
            cell += 1;
        }
        table
    }};
}

/// The id, name and widths of a type in one dialect.
///
/// Fixed widths let neighbouring fields share a bounds check, and least widths let a false count be
/// refused before anything is allocated. Nothing unsafe relies on either.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub(crate) id: Option<TypeId>,
    pub(crate) name: &'static str,
    /// Whether a run is laid out column by column, and so cannot be streamed.
    pub(crate) by_column: bool,
    /// One value with its framing.
    framed: Table,
    /// Each value of a run, without what is written once for the run.
    element: Table,
}

/// A field's layout, and its framing unless it inherits that.
pub(crate) type Member = (Layout, Option<Frame>);

impl Layout {
    /// A type with no id, which takes at least this many bytes.
    pub const fn at_least(bytes: usize) -> Self {
        let table = [[Extent::at_least(bytes); 3]; 2];
        Self {
            id: None,
            name: "",
            by_column: false,
            framed: table,
            element: table,
        }
    }

    /// Gives an id and a name to the layout of a type's contents.
    pub const fn named<D: Dialect>(mut self, id: Option<u16>, name: &'static str) -> Self {
        self.name = name;
        if let Some(id) = id {
            self.id = Some(TypeId(id));
            self.framed =
                table!(|mode, frame| Extent::header::<D>(mode, frame).then(self.one(mode, frame)));
        }
        self
    }

    /// A number. A marked one can arrive at any width, so its width is exact only for `writing`.
    pub(crate) const fn numeral<D: Dialect>(numeral: Numeral, writing: bool) -> Self {
        let own = Extent::integer::<D>(numeral.wire.bytes());
        let element = if numeral.marked && !writing {
            Extent::at_least(1)
        } else {
            own
        };
        let one = if numeral.marked {
            Extent::tag::<D>().then(element)
        } else {
            element
        };
        Self {
            framed: [[one; 3]; 2],
            element: [[element; 3]; 2],
            ..Self::at_least(0)
        }
    }

    /// A length and some bytes.
    pub(crate) const fn prefixed<D: Dialect>() -> Self {
        Self::at_least(Extent::integer::<D>(4).least)
    }

    /// Fields one after another.
    pub const fn record(fields: &[Member]) -> Self {
        let table = table!(|mode, frame| sum(fields, mode, frame, false));
        Self {
            framed: table,
            element: table,
            ..Self::at_least(0)
        }
    }

    /// Fields that a run lays out column by column.
    pub const fn columns(fields: &[Member]) -> Self {
        let element = table!(|mode, frame| sum(fields, mode, frame, true));
        Self {
            by_column: true,
            element,
            ..Self::record(fields)
        }
    }

    /// A newtype with an id: a run of it is one run of the inner type.
    pub const fn alias(inner: Member) -> Self {
        Self {
            by_column: inner.0.by_column,
            ..Self::columns(&[inner])
        }
    }

    /// An array of `count` values of this layout.
    pub(crate) const fn repeated(self, count: usize) -> Self {
        let table = table!(|mode, frame| Extent::at_least(
            self.each(mode, frame).least.saturating_mul(count)
        ));
        Self {
            framed: table,
            element: table,
            ..Self::at_least(0)
        }
    }

    /// The same, for a type that has to see the real encoder: it counts depth, or reads back.
    pub const fn unfused(mut self) -> Self {
        self.framed = table!(|mode, frame| Extent::at_least(self.one(mode, frame).least));
        self.element = table!(|mode, frame| Extent::at_least(self.each(mode, frame).least));
        self
    }

    /// One value with its framing.
    pub const fn one(&self, mode: Mode, frame: Frame) -> Extent {
        self.framed[mode as usize][frame as usize]
    }

    /// Each value of a run.
    pub const fn each(&self, mode: Mode, frame: Frame) -> Extent {
        self.element[mode as usize][frame as usize]
    }

    /// The width of each value of a run, if they lie side by side and all have the same.
    pub(crate) const fn stride(&self, mode: Mode, frame: Frame) -> Option<usize> {
        match self.each(mode, frame) {
            Extent {
                least: width @ 1..,
                exact: true,
            } if !self.by_column => Some(width),
            _ => None,
        }
    }
}

const fn sum(fields: &[Member], mode: Mode, inherited: Frame, in_runs: bool) -> Extent {
    let (mut total, mut index) = (Extent::exactly(0), 0);
    while index < fields.len() {
        let (layout, frame) = &fields[index];
        let frame = if let Some(own) = *frame {
            own
        } else {
            inherited
        };
        total = total.then(if in_runs {
            layout.each(mode, frame)
        } else {
            layout.one(mode, frame)
        });
        index += 1;
    }
    total
}
