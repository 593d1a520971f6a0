//! The core against a fake host, without Node.

mod barrier;
mod closing;
mod contract;
mod erasure;
mod fake;
mod layout;
mod lookup;
mod merging;
mod model;
mod reader;
mod retries;
mod rules;
mod tags;
mod text;

/// The same cases on every run.
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2027);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
