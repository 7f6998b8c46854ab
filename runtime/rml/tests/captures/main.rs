//! Real traffic between mpirun, its daemons and outside programs.

mod frames;
mod messages;
mod reader;
mod routing;
