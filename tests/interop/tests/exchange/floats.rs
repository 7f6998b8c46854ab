//! C reads every float bit for bit.

use std::fmt::Debug;

use fastrand::Rng;
use opal_dss::{Coding, Opal, Pack, Pmix, PmixV3};
use opal_dss_interop::Peer;

use crate::common::model::FromJson;
use crate::directions::{built, deliver, seeded};

const COUNT: usize = 100_000;

/// Any bits, a number of ordinary size, or one that six decimals hold.
fn double(rng: &mut Rng) -> f64 {
    match rng.u8(..4) {
        0 | 1 => f64::from_bits(rng.u64(..)),
        2 => (rng.f64() - 0.5) * 10f64.powi(rng.i32(-9..12)),
        _ => rng.i32(..) as f64 / 1e6,
    }
}

fn float(rng: &mut Rng) -> f32 {
    match rng.bool() {
        true => f32::from_bits(rng.u32(..)),
        false => double(rng) as f32,
    }
}

fn c_reads<T, D: Coding>(coding: D, name: &str, draw: fn(&mut Rng) -> T, edges: [T; 5])
where
    T: Pack<D::Dialect> + FromJson + Into<f64> + Copy + Debug,
{
    // A NaN keeps only its sign.
    let bits = |value: T| match value.into() {
        nan if nan.is_nan() => f64::NAN.copysign(nan).to_bits(),
        number => number.to_bits(),
    };
    let mut rng = seeded();
    for mut peer in Peer::in_both_modes(coding) {
        let sent = Vec::from_iter((0..COUNT).map(|_| draw(&mut rng)).chain(edges));
        let found: Vec<T> = built(&deliver(&mut peer, name, &sent));
        assert_eq!(found.len(), sent.len());
        for (sent, found) in sent.into_iter().zip(found) {
            assert_eq!(bits(found), bits(sent), "C read {sent:?} as {found:?}");
        }
    }
}

fn c_reads_both_widths(coding: impl Coding) {
    c_reads(
        coding,
        "double",
        double,
        [5e-324, -f64::MIN_POSITIVE, f64::MAX, -0.0, f64::INFINITY],
    );
    c_reads(
        coding,
        "float",
        float,
        [1e-45, -f32::MIN_POSITIVE, f32::MAX, -0.0, 7.038531e-26],
    );
}

#[test]
fn open_mpi_reads_every_bit() {
    c_reads_both_widths(Opal);
}

#[test]
fn libpmix_reads_every_bit() {
    c_reads_both_widths(Pmix);
}

#[test]
fn libpmix_reads_every_bit_in_its_v3_coding() {
    c_reads_both_widths(PmixV3);
}
