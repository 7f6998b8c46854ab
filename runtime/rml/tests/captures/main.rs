//! Real traffic between mpirun, its daemons and outside programs.

mod frames;
mod messages;
mod prrte;
mod reader;
mod routing;
mod v3;
