//! A schema file from anyone: it is refused, or all that is made from it works.
//!
//! An input is the file, a NUL, and bytes to read with it.

#![no_main]

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use libfuzzer_sys::fuzz_target;
use opal_dss::dynamic::Registry;
use opal_dss::schema_file::SchemaFile;
use opal_dss::{Buffer, Dialect, Mode, Opal, Pmix, Reader};
use opal_dss_fuzz::seed;

const GOLDEN: &str = include_str!("../../../tests/data/golden/schema-1.json");
static KNOWN: LazyLock<SchemaFile> = LazyLock::new(|| SchemaFile::from_json(GOLDEN).unwrap());

/// Loaded schemas are never freed, so only this many bytes of files are loaded.
const MOST_LOADED: usize = 16 << 20;
static LOADED: AtomicUsize = AtomicUsize::new(0);

fn seeds() -> Vec<Vec<u8>> {
    let (opal, pmix) = (Registry::opal(), Registry::pmix());
    let files = opal
        .iter()
        .map(|ty| ty.to_json())
        .chain(pmix.iter().map(|ty| ty.to_json()));
    let files = files
        .filter(|json| json.len() < 4000)
        .chain([GOLDEN.into(), GOLDEN.replace("opal", "pmix")]);
    files
        .map(|json| [json.as_bytes(), &[0, 0, 0, 0, 1], &[0; 64]].concat())
        .collect()
}

fn read<D: Dialect>(dialect: D, file: &SchemaFile, bytes: &[u8]) {
    let Ok(ty) = file.root::<D>() else { return };
    for mode in [Mode::Plain, Mode::Described] {
        let mut again = Buffer::new(dialect, mode);
        if let Ok(node) = ty.unpack(&mut Reader::new(dialect, mode, bytes))
            && ty.pack(&mut again, &node.value).is_err()
        {
            assert!(again.as_bytes().is_empty());
        }
    }
}

fuzz_target!(init: seed(seeds()), |input: &[u8]| {
    let mut parts = input.splitn(2, |byte| *byte == 0);
    let json = String::from_utf8_lossy(parts.next().unwrap_or_default());
    let Ok(file) = SchemaFile::from_json(&json) else { return };
    assert_eq!(SchemaFile::from_json(&file.to_json()).unwrap().to_json(), file.to_json());
    assert_eq!(file.compare(&KNOWN).is_compatible(), KNOWN.compare(&file).is_compatible());
    for found in file.compare(&file).breaks {
        assert!(found.change.contains("compare"), "{found}");
    }
    _ = file.to_c("wire");
    if LOADED.fetch_add(json.len(), Ordering::Relaxed) < MOST_LOADED {
        let bytes = parts.next().unwrap_or_default();
        read(Opal, &file, bytes);
        read(Pmix, &file, bytes);
    }
});
