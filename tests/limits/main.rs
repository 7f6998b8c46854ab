//! Limits, stack and memory, measured with a counting allocator.

mod allocations;
mod budgets;
mod depth;
mod hostile;
mod meter;
mod support;
