//! The sizes of a type's bytes, in each mode and framing.

use crate::wire::coding::Dialect;
use crate::wire::framing::Frame;
use crate::wire::header::Header;
use crate::wire::mode::Mode;

/// What is known of the size of some bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub(crate) least: usize,
    /// Whether the size is always exactly `least`.
    pub(crate) exact: bool,
    /// How many of the first bytes belong to values of fixed width.
    pub(super) lead: usize,
}

impl Extent {
    pub(super) const fn exactly(least: usize) -> Self {
        Self {
            least,
            exact: true,
            lead: least,
        }
    }

    pub(super) const fn at_least(least: usize) -> Self {
        Self {
            least,
            exact: false,
            lead: 0,
        }
    }

    pub(super) const fn append(&mut self, next: &Self) {
        self.least = self.least.saturating_add(next.least);
        if self.exact {
            (self.lead, self.exact) = (self.lead.saturating_add(next.lead), next.exact);
        }
    }

    /// The extent of an integer of this many bytes.
    pub(super) const fn integer<D: Dialect>(bytes: usize) -> Self {
        if D::VARINTS && bytes > 1 {
            Self::at_least(1)
        } else {
            Self::exactly(bytes)
        }
    }

    pub(super) const fn tag<D: Dialect>() -> Self {
        Self::integer::<D>(if D::WIDE_TAGS { 2 } else { 1 })
    }

    /// What goes in front of values that have an id.
    pub(crate) const fn header<D: Dialect>(mode: Mode, frame: Frame) -> Self {
        let (header, mut extent) = (Header::of::<D>(mode, frame), Self::exactly(0));
        if header.has_count_tag {
            extent.append(&Self::tag::<D>());
        }
        if header.has_count {
            extent.append(&Self::integer::<D>(4));
        }
        if header.has_tag {
            extent.append(&Self::tag::<D>());
        }
        extent
    }
}

/// One extent for each mode and framing, at the index that [`cell`] gives.
pub(super) type Table = [Extent; 6];

pub(super) const fn cell(mode: Mode, frame: Frame) -> usize {
    3 * mode as usize + frame as usize
}

/// The tables of the headers of a dialect.
pub(super) struct Headers<D>(D);

impl<D: Dialect> Headers<D> {
    pub(super) const TABLE: Table = {
        let (mut table, mut cell) = ([Extent::exactly(0); 6], 0);
        while cell < 6 {
            let mode = [Mode::Plain, Mode::Described][cell / 3];
            table[cell] =
                Extent::header::<D>(mode, [Frame::Bare, Frame::Tagged, Frame::Call][cell % 3]);
            cell += 1;
        }
        table
    };
}

/// Appends a field's extents to every cell of `table`. `frame` is the field's own framing, or
/// `None` if it inherits the framing of the cell.
pub(super) const fn append(table: &mut Table, member: &Table, frame: Option<Frame>) {
    let mut cell = 0;
    while cell < 6 {
        table[cell].append(
            &member[match frame {
                Some(own) => cell - cell % 3 + own as usize,
                None => cell,
            }],
        );
        cell += 1;
    }
}
