//! The scheduler, as its users see it.

mod command;
mod config;
mod daemon;
mod examples;
mod fair_share;
mod fixed_and_reserve;
mod lifecycle;
mod nodes;
mod properties;
mod restart;
mod saving;
mod server;
mod stalls;
mod support;
