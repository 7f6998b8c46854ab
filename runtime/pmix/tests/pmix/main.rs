//! opal-pmix with no C library. `.ci/pmix` runs it against the real ones.

mod binding;
mod captures;
mod collectives;
#[cfg(target_os = "linux")]
mod embedding;
mod events;
mod floods;
mod guards;
mod job;
mod messages;
mod modex;
mod refusals;
mod services;
mod sessions;
#[cfg(target_os = "linux")]
mod sockets;
mod spawns;
mod world;
