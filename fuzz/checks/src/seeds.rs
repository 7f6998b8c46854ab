//! The first inputs of each target.

use opal_dss::dynamic::Registry;
use opal_dss::{Coding, Mode, Pmix, Reader};

use crate::case::{Case, Name};
use crate::common::{MODES, cases};
use crate::{builtin, derived};

/// One pack call, or one message.
struct Vector {
    dialect: &'static str,
    type_name: String,
    mode: Mode,
    bytes: Vec<u8>,
}

/// Inputs that decode, for a target whose table has the types of these names.
pub fn for_types(names: impl Iterator<Item = Name>) -> impl Iterator<Item = Vec<u8>> {
    let names: Vec<_> = names.collect();
    let vectors = vectors();
    let samples = samples(&vectors);
    // The vectors have any count, and the samples have one value.
    let runs = vectors.into_iter().map(|vector| (vector, true));
    let singles = samples.into_iter().map(|sample| (sample, false));
    runs.chain(singles).filter_map(move |(vector, is_run)| {
        let name = (vector.dialect, vector.type_name.as_str());
        let index = names.iter().position(|known| *known == name)?;
        Some(Case::input(index, vector.mode, is_run, &vector.bytes))
    })
}

/// A few random values of every type, to reach the types and the arms that no vector holds.
fn samples(vectors: &[Vector]) -> Vec<Vector> {
    let bytes = vectors.iter().flat_map(|vector| &vector.bytes);
    let noise: Vec<u8> = bytes.copied().filter(|&byte| byte != 0).collect();
    let mut samples = Vec::new();
    for subject in builtin::SUBJECTS.iter().chain(derived::SUBJECTS.iter()) {
        let (dialect, type_name) = subject.name();
        for mode in MODES {
            let packed = noise
                .chunks(300)
                .filter_map(|noise| subject.sample(mode, noise));
            samples.extend(packed.take(6).map(|bytes| Vector {
                dialect,
                type_name: type_name.into(),
                mode,
                bytes,
            }));
        }
    }
    samples
}

/// What the C libraries wrote, in both modes.
fn vectors() -> Vec<Vector> {
    let mut vectors = Vec::new();
    for mode in MODES {
        split(&cases::opal(), &Registry::opal(), mode, &mut vectors);
        split(&cases::pmix(), &Registry::pmix(), mode, &mut vectors);
        split(&cases::pmix_v3(), &Registry::pmix_v3(), mode, &mut vectors);
        vectors.extend(cases::prrte().iter().map(|case| Vector {
            dialect: Pmix::NAME,
            type_name: cases::prrte_type(case),
            mode,
            bytes: case.bytes(mode).to_vec(),
        }));
    }
    vectors
}

fn split<D: Coding>(
    cases: &[cases::Case],
    registry: &Registry<D>,
    mode: Mode,
    into: &mut Vec<Vector>,
) {
    for case in cases {
        let mut reader = Reader::new(D::default(), mode, case.bytes(mode));
        for call in &case.calls {
            let ty = registry.by_name(&call.type_name).unwrap();
            let range = ty.unpack(&mut reader).expect("the vectors unpack").range();
            into.push(Vector {
                dialect: D::NAME,
                type_name: call.type_name.clone(),
                mode,
                bytes: case.bytes(mode)[range].to_vec(),
            });
        }
    }
}
