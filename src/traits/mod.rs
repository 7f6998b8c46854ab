//! `Pack`, `Unpack` and `Viewable`, and the loops that apply them to lists. A trait's default
//! methods call the loops, which call the trait.

pub(crate) mod list;
pub(crate) mod pack;
pub(crate) mod refill;
pub(crate) mod unpack;
pub(crate) mod view;
pub(crate) mod watch;
