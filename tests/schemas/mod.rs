//! Schema files: what they hold, what reads with them, what they let through, and what is made from them.

#![allow(dead_code, reason = "many types are here only for their schemas")]

mod c;
mod compatibility;
mod drawn;
mod format;
mod formulas;
mod hostile;
mod orcm;

use opal_dss::dynamic::Type;
use opal_dss::schema_file::SchemaFile;
use opal_dss::{Buffer, Dialect, Pack, Reader, UnpackOwned};

use crate::common::basics::{MODES, packed};

/// The file of `T`, after a trip through its text.
#[track_caller]
fn file_of<T: Pack<D> + UnpackOwned<D>, D: Dialect>(_: D) -> SchemaFile {
    let json = Type::<D>::of::<T>().to_json();
    let file = SchemaFile::from_json(&json).unwrap_or_else(|error| panic!("{error}\n{json}"));
    assert_eq!(file.to_json(), json);
    file
}

/// The type from a file reads what the derived one reads, and writes the same bytes back.
#[track_caller]
fn loaded_agrees<T: Pack<D> + UnpackOwned<D>, D: Dialect>(dialect: D, value: &T) {
    let (derived, loaded) = (
        Type::<D>::of::<T>(),
        file_of::<T, D>(dialect).root::<D>().unwrap(),
    );
    for mode in MODES {
        let bytes = packed(dialect, mode, value);
        let [expected, found] =
            [derived, loaded].map(|ty| ty.unpack(&mut Reader::new(dialect, mode, &bytes)).unwrap());
        assert_eq!((&found, found.range()), (&expected, 0..bytes.len()));
        let mut buffer = Buffer::new(dialect, mode);
        loaded.pack(&mut buffer, &found.value).unwrap();
        assert_eq!(buffer.as_bytes(), bytes);
    }
}
