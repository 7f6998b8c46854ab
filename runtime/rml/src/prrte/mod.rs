//! The control protocol of Open MPI 5, whose runtime is called PRRTE.
//!
//! It has the design of Open MPI 4's, with PMIx's names and buffers. So it uses the same
//! [`Connection`](crate::Connection), [`Decoder`](crate::frame::Decoder), [`Limits`](crate::Limits)
//! and radix [`Tree`](crate::routing::Tree). Only daemons speak it: tools use PMIx.
//!
//! ```no_run
//! use opal_rml::opal_dss::Mode;
//! use opal_rml::opal_dss::pmix::Proc;
//! use opal_rml::prrte::{self, Uri, message::Message};
//! use opal_rml::{Options, Version};
//!
//! let mpirun: Uri = "prterun-node000-27@0.0;tcp://192.0.2.100:55297:24".parse()?;
//! let name = Proc::new(mpirun.name().nspace.clone(), 1);
//! let version: Version = "3.0.14".parse()?;
//!
//! let mut connection = prrte::connect(name.clone(), &mpirun, Options::default().with_version(version))?;
//! connection.send(&Message::WarmUp.to_frame(name, connection.peer(), version, Mode::Plain)?)?;
//! let frame = connection.receive()?;
//! println!("{:?}", Message::decode(version, frame.header.tag, &frame.payload, Default::default())?);
//! # Ok::<(), opal_rml::Error>(())
//! ```

mod connect;
mod frame;
pub mod message;
mod tag;
mod uri;

pub use connect::{accept, connect};
pub use frame::{Frame, Header};
pub use tag::Tag;
pub use uri::Uri;
