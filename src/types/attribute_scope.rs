//! Whether an attribute leaves its process.

/// Whether an attribute is sent with the job, node, process or app that holds it. The scope itself
/// is not sent: every unpacked attribute is global.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum AttributeScope {
    /// The attribute is sent.
    #[default]
    Global,
    /// The attribute is left out by the `global_only` rule, which every built-in type uses.
    Local,
}
