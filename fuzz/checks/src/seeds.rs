//! The first inputs of each target. They are written only if `SEED_CORPUS` names a directory.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use opal_dss::dynamic::Registry;
use opal_dss::{Dialect, Mode, Pmix, Reader};

use crate::common::MODES;
use crate::common::cases::{self, Case};
use crate::subject::Subject;

/// One pack call that a C library wrote, or one of PRRTE's objects.
pub struct Vector {
    /// The dialect's name.
    pub dialect: &'static str,
    /// The type's name.
    pub type_name: String,
    /// The mode.
    pub mode: Mode,
    /// The bytes.
    pub bytes: Vec<u8>,
}

/// Adds inputs to the corpus.
pub fn write(inputs: impl IntoIterator<Item = Vec<u8>>) {
    let Some(corpus) = std::env::var_os("SEED_CORPUS") else {
        return;
    };
    for input in inputs {
        let mut hasher = DefaultHasher::new();
        input.hash(&mut hasher);
        let file = Path::new(&corpus).join(format!("seed-{:016x}", hasher.finish()));
        std::fs::write(file, input).expect("SEED_CORPUS is a directory that can be written");
    }
}

/// Adds each vector behind the index of its type among these names.
pub fn write_by_type(names: impl Iterator<Item = (&'static str, &'static str)>) {
    let names: Vec<_> = names.collect();
    write(vectors().into_iter().filter_map(|vector| {
        let name = (vector.dialect, vector.type_name.as_str());
        let index = names.iter().position(|known| *known == name)?;
        Some([&[index as u8], &vector.bytes[..]].concat())
    }));
}

/// Adds, behind each subject's index, the bytes of values that are drawn from the vectors' bytes.
/// These reach the types and the arms that no vector holds.
pub fn write_samples(subjects: &[Subject]) {
    let noise: Vec<u8> = vectors().into_iter().flat_map(|one| one.bytes).collect();
    let noise: Vec<u8> = noise.into_iter().filter(|&byte| byte != 0).collect();
    for (index, subject) in subjects.iter().enumerate() {
        for mode in MODES {
            let chunks = noise.chunks(300).skip(index % 7).step_by(7);
            let samples = chunks.filter_map(|chunk| (subject.sample)(chunk, mode));
            write(samples.map(|bytes| [&[index as u8], &bytes[..]].concat()));
        }
    }
}

/// Every vector, in both modes.
pub fn vectors() -> Vec<Vector> {
    let mut vectors = Vec::new();
    for mode in MODES {
        split(&cases::opal(), &Registry::opal(), mode, &mut vectors);
        split(&cases::pmix(), &Registry::pmix(), mode, &mut vectors);
        vectors.extend(cases::prrte().iter().map(|case| Vector {
            dialect: Pmix::NAME,
            type_name: cases::prrte_type(case),
            mode,
            bytes: case.bytes(mode).to_vec(),
        }));
    }
    vectors
}

fn split<D: Dialect>(cases: &[Case], registry: &Registry<D>, mode: Mode, into: &mut Vec<Vector>) {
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
