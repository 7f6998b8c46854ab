//! Tests that run the `dss` binary as a user does.

mod packets;
mod run;

mod capture;
mod capture_damage;
mod capture_env;
mod capture_forms;
mod capture_pmix;
mod capture_releases;
mod decode;
mod diagnose;
mod encode;
mod forms;
mod large;
mod manners;
#[cfg(unix)]
mod manual;
#[cfg(target_os = "linux")]
mod memory;
mod ps;
mod ps_pmix;
mod reference;
mod schema;
mod series;
mod vectors;
