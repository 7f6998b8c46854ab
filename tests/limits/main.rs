//! Limits, stack and memory, measured with a counting allocator.

mod allocations;
#[path = "../common/basics.rs"]
mod basics;
mod budgets;
mod depth;
mod hostile;
mod meter;
mod stack;
mod support;
