//! The built-in types that both dialects have.

pub(crate) mod attribute_scope;
mod exact;
pub(crate) mod records;
mod system;
mod tail;
pub(crate) mod text;
mod text_list;
pub(crate) mod unknown;

pub use self::attribute_scope::AttributeScope;
pub use self::exact::Exact;
pub use self::records::{Envar, EnvarView, Timeval};
pub use self::system::{Byte, Int, Pid, Size, Time, Uint};
pub use self::tail::{Tail, TailView};
pub use self::text::{Text, TextRef};
pub use self::text_list::{TextList, TextListIter, TextListView, TextListViewIter};
pub use self::unknown::{UnknownFields, UnknownVariant};
