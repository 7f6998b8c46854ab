//! The table that gives each message its tag, its reader and its writer.

/// Implements `tag`, `read_fields` and `write_fields` for the `Message` in scope.
///
/// A `plain` variant holds one value that is packed as it is. Each of the `others` says how it is
/// read, if it is, and how it is written. A payload is read by the first row that has its tag, and
/// whose condition holds.
macro_rules! messages {
    (
        $Tag:ident in $dialect:ty, |$version:ident, $reader:ident, $inflater:ident, $buffer:ident|
        plain { $($plain:ident: $plain_tag:ident $(if $plain_condition:expr)?,)* }
        others { $($pattern:pat => $tag:ident $(if $condition:expr)?, $(read: $read:expr,)? write: $write:expr;)* }
    ) => {
        #[allow(unused_variables, reason = "each row uses some of them")]
        impl Message {
            /// Returns the tag that the message is sent with.
            pub fn tag(&self) -> $Tag {
                match self {
                    $(Self::$plain(_) => $Tag::$plain_tag,)*
                    $($pattern => $Tag::$tag,)*
                    Self::Unknown { tag, .. } => *tag,
                }
            }

            fn read_fields(
                $version: Version,
                tag: $Tag,
                $reader: &mut Reader<'_, $dialect>,
                $inflater: &mut Inflater,
            ) -> Result<Self> {
                $(if tag == $Tag::$plain_tag $(&& $plain_condition)? {
                    return Ok(Self::$plain($reader.unpack()?));
                })*
                $(if tag == $Tag::$tag $(&& $condition)? {
                    $(return Ok($read);)?
                })*
                let payload = $reader.unpack()?;
                Ok(Self::Unknown { tag, payload })
            }

            fn write_fields(&self, $version: Version, $buffer: &mut Buffer<$dialect>) -> Result<()> {
                match self {
                    $(Self::$plain(fields) => $buffer.pack(fields)?,)*
                    $($pattern => $write,)*
                    Self::Unknown { payload, .. } => $buffer.pack(payload)?,
                }
                Ok(())
            }
        }
    };
}
pub(crate) use messages;
