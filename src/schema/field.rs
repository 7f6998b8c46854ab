//! A field and its rules.

use alloc::vec::Vec;

use super::{Schema, SchemaRef};
use crate::error::Result;
use crate::wire::blob::Blob;
use crate::wire::framing::Frame;
use crate::wire::layout::Keys;
use crate::wire::mode::Mode;
use crate::wire::sent::Sent;

/// A field and its rules.
#[derive(Clone, Copy)]
#[cfg_attr(
    not(feature = "schema"),
    allow(dead_code, reason = "some parts are only for files")
)]
pub struct Field {
    /// Empty for the only field of a newtype.
    pub(crate) name: &'static str,
    pub(crate) schema: SchemaRef,
    pub(crate) frame: Option<Frame>,
    pub(crate) presence: Presence,
    /// The count, and whether each element is framed by itself.
    pub(crate) list: Option<(Count, bool)>,
    pub(crate) envelope: Option<Blob>,
    pub(crate) condition: Option<Rule>,
    /// Whether an older extensible record may end before this field.
    pub(crate) defaulted: bool,

    // The rest gives the bytes their meaning, and is not needed to find them.
    /// What a reader fills in. An option has a flag here, and a list has a count.
    pub(crate) default: Option<Sample>,
    pub(crate) keys: Option<Keys>,
    pub(crate) conversion: Option<Conversion>,
    /// The text of its `check`.
    pub(crate) check: Option<&'static str>,
    /// Whether it is the count of a later list, and no field of the Rust type.
    pub(crate) is_implied: bool,
}

/// Packs one value of a field, as in a message in plain mode.
pub(crate) type Sample = fn() -> Result<Vec<u8>>;

/// How a reader knows that an option has a value.
#[derive(Clone, Copy)]
pub enum Presence {
    /// The field is not an option.
    Always,
    /// A flag of this type comes first.
    Flag(SchemaRef),
    /// The value is present if any bytes remain.
    Trailing,
    /// A value is always sent, and this one stands for `None`.
    Reserved(Sample),
    /// The value is present if the field's condition holds.
    Conditional,
}

impl Presence {
    /// Whether a dynamic value can be null. It shows the other options as what they hold.
    pub(crate) fn may_be_absent(self) -> bool {
        matches!(self, Self::Flag(_) | Self::Trailing)
    }
}

/// How a reader learns the length of a list.
#[derive(Clone, Copy)]
pub enum Count {
    /// A count of this type comes first.
    Own(SchemaRef),
    /// The length is the value of the earlier field with this index.
    Field(usize),
    /// The length is computed from earlier fields.
    Computed(Rule),
    /// The list is an array of this length.
    Fixed(usize),
    /// The list is a single call, whose count is the length.
    Call,
    /// There is no length: the elements go on to the end of the buffer.
    Rest,
}

/// How the values of the Rust type differ from those on the wire.
#[derive(Clone, Copy)]
pub enum Conversion {
    /// They are the same numbers, in the Rust type of this name.
    As(&'static str),
    /// They have the same bits, in the Rust type of this name.
    Bits(&'static str),
    /// They have only the bits of this mask.
    Mask(fn() -> i128),
    /// Rust code converts them, to the type that this text names.
    Code(&'static str),
}

/// A condition or a count.
#[derive(Clone, Copy)]
pub struct Rule {
    pub(crate) text: &'static str,
    pub(crate) evaluation: Evaluation,
}

type Callback = fn(Sent<'_>, Mode, Frame) -> Result<i128>;

#[derive(Clone, Copy)]
pub(crate) enum Evaluation {
    /// Calls back into the Rust type, with the bytes of the fields so far.
    Derived(Callback),
    /// The text as a term, if it is no more than that.
    #[cfg(feature = "schema")]
    Loaded(Option<&'static super::term::Term>),
}

impl Rule {
    /// A rule of a Rust type.
    pub const fn new(text: &'static str, callback: Callback) -> Self {
        let evaluation = Evaluation::Derived(callback);
        Self { text, evaluation }
    }
}

/// Declares a method for each rule, which returns the field with that rule.
macro_rules! rules {
    ($($(#[$doc:meta])* $method:ident($($argument:ident: $ty:ty),*) { $($changes:tt)* })*) => {$(
        $(#[$doc])*
        pub const fn $method(self, $($argument: $ty),*) -> Self {
            Self { $($changes)*, ..self }
        }
    )*};
}

impl Field {
    /// A field with no rules.
    pub const fn new(name: &'static str, schema: fn() -> &'static Schema) -> Self {
        Self::of(name, SchemaRef::Derived(schema))
    }

    pub(crate) const fn of(name: &'static str, schema: SchemaRef) -> Self {
        Self {
            name,
            schema,
            frame: None,
            presence: Presence::Always,
            list: None,
            envelope: None,
            condition: None,
            defaulted: false,
            default: None,
            keys: None,
            conversion: None,
            check: None,
            is_implied: false,
        }
    }

    /// Whether the field's condition or count is an expression of earlier fields.
    pub(crate) fn has_rule(&self) -> bool {
        self.condition.is_some() || matches!(self.list, Some((Count::Computed(_), _)))
    }

    rules! {
        /// Adds `framing`.
        framed(frame: Option<Frame>) { frame }
        /// Makes it an option.
        present(presence: Presence) { presence }
        /// Makes it a list.
        list(count: Count, each: bool) { list: Some((count, each)) }
        /// Makes the list a set or a map.
        keyed(keys: Option<Keys>) { keys }
        /// Adds `nested`.
        nested(envelope: Blob) { envelope: Some(envelope) }
        /// Adds `when`.
        when(rule: Rule) { condition: Some(rule) }
        /// Adds `default`.
        defaulted(default: Option<Sample>) { defaulted: true, default }
        /// Adds a conversion.
        converted(conversion: Conversion) { conversion: Some(conversion) }
        /// Adds `check`.
        checked(text: &'static str) { check: Some(text) }
        /// Makes it the count of `count_before`.
        implied() { is_implied: true }
    }
}
