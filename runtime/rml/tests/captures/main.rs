//! Real traffic between mpirun, its daemons and outside programs.

mod frames;
mod reader;
mod routing;
