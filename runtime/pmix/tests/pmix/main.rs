//! opal-pmix with no C library. `.ci/pmix` runs it against the real ones.

mod captures;
mod collectives;
mod events;
mod floods;
mod guards;
mod job;
mod messages;
mod modex;
mod refusals;
mod services;
#[cfg(target_os = "linux")]
mod sockets;
mod world;
