//! The installed Open MPI and libpmix, for tests to exchange buffers with.

mod peer;

pub use self::peer::{Answer, Peer, is_in_doubt, told};
