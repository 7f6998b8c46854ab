//! Whether an attribute leaves its process.

/// Whether an attribute is sent with the record that holds it. The scope itself is not on the
/// wire: every attribute that is read is global.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum AttributeScope {
    /// Sent.
    #[default]
    Global,
    /// Left out by the `global_only` rule, which every built-in record uses.
    Local,
}
