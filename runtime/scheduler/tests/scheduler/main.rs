//! The scheduler, as its users see it.

mod command;
mod config;
mod examples;
mod fair_share;
mod fixed_and_reserve;
mod lifecycle;
mod nodes;
mod properties;
mod server;
mod support;
