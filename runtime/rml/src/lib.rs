//! x
mod connection;
mod error;
pub mod frame;
mod limits;
mod name;
pub mod routing;
pub mod text;
mod uri;

pub use connection::{Connection, Options, Receiver, Sender};
pub use error::Error;
pub use limits::Limits;
pub use opal_dss;
pub use uri::Uri;
