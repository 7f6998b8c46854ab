//! One workload, and all who are timed on it.

use opal_dss::{Buffer, Dialect, Mode, Reader, Result};
use rivals::c::Message;
use rivals::contest::{Entry, Operation, race};

use crate::workloads::{Viewed, Workload, packed};

pub(crate) const OURS: &str = "ours";
pub(crate) const MEMCPY: &str = "memcpy";

/// The results of one operation.
pub(crate) struct Row {
    pub(crate) operation: Operation,
    /// The size of our bytes.
    pub(crate) size: usize,
    /// Each contestant that reads, and the size of its bytes.
    pub(crate) sizes: Vec<(&'static str, usize)>,
    /// Each contestant and its best time in nanoseconds, fastest first.
    pub(crate) times: Vec<(&'static str, f64)>,
}

/// A workload with its bytes.
pub(crate) struct Ours<D: Dialect, W> {
    pub(crate) workload: W,
    pub(crate) packed: Buffer<D>,
}

impl<D: Dialect, W: Workload<D>> Ours<D, W> {
    pub(crate) fn new(_dialect: D, mode: Mode, workload: W) -> Self {
        let packed = packed(&workload, mode);
        Self { workload, packed }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        self.packed.as_bytes()
    }

    /// A contest in packing and unpacking.
    pub(crate) fn owned(&self) -> Contest<'_> {
        let buffer = self.packed.clone();
        let pack = Entry::writing(
            OURS,
            Operation::Pack,
            &self.workload,
            buffer,
            |workload, buffer| {
                buffer.clear();
                workload.pack(buffer).unwrap();
            },
        );
        let unpack = self.reading(Operation::Unpack, W::unpack);
        Contest {
            bytes: self.bytes(),
            entries: vec![pack, unpack],
        }
    }

    /// A contest in those, and in viewing.
    pub(crate) fn viewed(&self) -> Contest<'_>
    where
        W: Viewed<D>,
    {
        self.owned()
            .against([self.reading(Operation::View, W::view)])
    }

    /// Our entry for one way of reading the bytes.
    pub(crate) fn reading<'a, T>(
        &'a self,
        operation: Operation,
        read: impl Fn(&mut Reader<'_, D>) -> Result<T> + 'a,
    ) -> Entry<'a> {
        let mode = self.packed.mode();
        Entry::reading(OURS, operation, self.bytes(), move |bytes| {
            read(&mut Reader::new(D::default(), mode, bytes)).unwrap()
        })
    }
}

pub(crate) struct Contest<'a> {
    bytes: &'a [u8],
    entries: Vec<Entry<'a>>,
}

impl<'a> Contest<'a> {
    /// A contest with no entries yet, in which ours are these bytes.
    pub(crate) fn over(bytes: &'a [u8]) -> Self {
        Self {
            bytes,
            entries: Vec::new(),
        }
    }

    pub(crate) fn against(mut self, entries: impl IntoIterator<Item = Entry<'a>>) -> Self {
        self.entries.extend(entries);
        self
    }

    /// Enters a C library, once it has packed the same bytes as we did.
    pub(crate) fn against_c(self, message: &'a Message) -> Self {
        let theirs = message.to_bytes();
        assert!(
            self.bytes == theirs,
            "our {} bytes differ from C's {} at byte {}",
            self.bytes.len(),
            theirs.len(),
            self.bytes
                .iter()
                .zip(&theirs)
                .take_while(|(ours, theirs)| ours == theirs)
                .count(),
        );
        self.against(message.entries())
    }

    /// Races each operation that we have entered, with a memcpy of our bytes beside it.
    pub(crate) fn run(mut self) -> Vec<Row> {
        let mut rows = Vec::new();
        for operation in Operation::ALL {
            let mut field: Vec<_> = self
                .entries
                .extract_if(.., |entry| entry.operation == operation)
                .collect();
            if field.iter().any(|entry| entry.name == OURS) {
                field.push(Entry::memcpy(MEMCPY, operation, self.bytes));
                rows.push(Row {
                    operation,
                    size: self.bytes.len(),
                    sizes: field
                        .iter()
                        .filter_map(|entry| Some((entry.name, entry.size?)))
                        .collect(),
                    times: rank(&mut field),
                });
            }
        }
        rows
    }
}

fn rank(field: &mut [Entry<'_>]) -> Vec<(&'static str, f64)> {
    let best = race(field);
    let mut times: Vec<_> = field.iter().map(|entry| entry.name).zip(best).collect();
    times.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut seen = std::collections::HashSet::new();
    times.retain(|(name, _)| seen.insert(*name));
    times
}
