//! Laws that hold for every value of every built-in type, tried on seeded random ones.

mod checks;
mod generators;
mod regressions;
mod round_trips;

use std::fmt::Debug;

use opal_dss::testing::arbitrary::{Arbitrary, Unstructured};
use proptest::collection::vec;
use proptest::prelude::{Strategy, any};
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// Tries a law on random inputs, which shrink if it fails. `PROPTEST_CASES` sets how many, and
/// `PROPTEST_RNG_SEED` chooses others.
fn for_any_bytes(law: &dyn Fn(&[u8])) {
    let mut config = Config {
        failure_persistence: None,
        ..Config::default()
    };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(0x0d55);
    }
    let inputs = vec(any::<u8>(), 0..1500).boxed();
    let outcome = TestRunner::new(config).run(&inputs, |bytes| {
        law(&bytes);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

fn for_any<T: for<'a> Arbitrary<'a> + Debug>(law: impl Fn(T)) {
    for_any_bytes(&|bytes| law(Unstructured::new(bytes).arbitrary().unwrap()));
}
