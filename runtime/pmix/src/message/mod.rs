//! What a rank or a tool and its server say to each other.
//!
//! A connection starts with the client's [`Hello`] and the server's [`Answer`]. The hello chooses the
//! [`Wire`], which is how all later messages are encoded. Each of those is a *frame*: a header with a
//! [`Tag`], and then a PMIx buffer. The client sends [`Request`]s, and the server sends [`Reply`]s and
//! [`Notice`]s. A [`Conversation`] decodes both directions of a connection that was captured.
//!
//! ```
//! use opal_pmix::message::{Hello, Request, Tag};
//! use opal_pmix::opal_dss::pmix::Proc;
//!
//! let wire = Hello::of_rank(Proc::new("job", 0)).wire()?;
//! let body = Request::Finalize.encode(wire)?;
//! assert_eq!(body, [2, 5]);
//! assert_eq!(Request::decode(wire, &body)?, Request::Finalize);
//! assert!(wire.frame(Tag(101), &body)?.ends_with(&body));
//! # Ok::<(), opal_pmix::Error>(())
//! ```

mod conversation;
mod handshake;
mod inbox;
mod lists;
mod reply;
mod request;
mod wire;

pub use self::conversation::{Conversation, Message, Observed, Side};
pub use self::handshake::{Answer, Hello, User};
pub(crate) use self::inbox::Inbox;
pub(crate) use self::lists::{Blob, ToEnd};
pub use self::reply::{Body, Group, JobData, Notice, RankData, Reply};
pub use self::request::{Commit, Request, command_name};
pub(crate) use self::wire::Encoding;
pub use self::wire::{Tag, Wire};
