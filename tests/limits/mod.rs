//! Limits, stack and memory, measured with a counting allocator.

mod meter;
mod reuse;
mod stack;
mod streams;
mod support;

// These take their samples from the built-in records.
#[cfg(all(feature = "opal", feature = "pmix", feature = "dynamic"))]
mod allocations;
#[cfg(all(feature = "opal", feature = "pmix", feature = "dynamic"))]
mod budgets;
#[cfg(all(feature = "opal", feature = "pmix", feature = "dynamic"))]
mod depth;
#[cfg(all(feature = "opal", feature = "pmix", feature = "dynamic"))]
mod hostile;
