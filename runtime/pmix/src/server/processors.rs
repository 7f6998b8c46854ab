//! The processors that ranks can run on.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io, thread};

use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

use crate::core::Processor;

pub(super) const DIRECTORY: &str = "/sys/devices/system/cpu";

/// Returns how many processors the launcher's cpuset has, or `None` if the kernel does not say.
///
/// A launcher may keep itself to fewer than it gives its ranks, so its own affinity does not count. A
/// thread that asks for every processor is given those of the cpuset.
pub(super) fn count() -> Option<usize> {
    let widen = || {
        let mut all = CpuSet::new();
        (0..CpuSet::MAX_CPU).for_each(|cpu| all.set(cpu));
        sched_setaffinity(None, &all).and_then(|()| sched_getaffinity(None))
    };
    let allowed = thread::Builder::new()
        .spawn(widen)
        .ok()?
        .join()
        .ok()?
        .ok()?;
    Some(allowed.count() as usize)
}

/// Reads where each processor that is online lies. A core or a cache gets the number of its first processor.
pub(super) fn read(directory: &Path) -> io::Result<BTreeMap<u32, Processor>> {
    let mut processors = BTreeMap::new();
    for number in numbers_in(directory, "cpu")? {
        let path = directory.join(format!("cpu{number}"));
        if !path.join("topology").exists() {
            continue;
        }
        let mut processor = Processor {
            numa: numbers_in(&path, "node")?.pop(),
            package: first_number(&path.join("topology/physical_package_id")),
            core: first_number(&path.join("topology/thread_siblings_list")),
            ..Processor::default()
        };
        for index in numbers_in(&path.join("cache"), "index").unwrap_or_default() {
            let cache = path.join(format!("cache/index{index}"));
            let holds_data = fs::read_to_string(cache.join("type"))
                .is_ok_and(|kind| kind.trim() != "Instruction");
            if holds_data && let Some(level @ 1..=3) = first_number(&cache.join("level")) {
                processor.caches[level as usize - 1] = first_number(&cache.join("shared_cpu_list"));
            }
        }
        // A kernel without NUMA has one domain.
        processor.numa.get_or_insert(0);
        processors.insert(number, processor);
    }
    Ok(processors)
}

/// Returns the numbers of the entries that are called `prefix` and a number.
pub(super) fn numbers_in(directory: &Path, prefix: &str) -> io::Result<Vec<u32>> {
    let number = |entry: fs::DirEntry| {
        entry
            .file_name()
            .to_str()?
            .strip_prefix(prefix)?
            .parse()
            .ok()
    };
    fs::read_dir(directory)?
        .filter_map(|entry| entry.map(number).transpose())
        .collect()
}

fn first_number(file: &Path) -> Option<u32> {
    fs::read_to_string(file)
        .ok()?
        .split(['-', ',', '\n'])
        .next()?
        .parse()
        .ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_sockets_with_two_threads_to_a_core_are_read() {
        let root = tempfile::TempDir::new().unwrap();
        let write = |path: String, text: &str| {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, format!("{text}\n")).unwrap();
        };
        for (cpu, socket, siblings) in [(0, 0, "0,2"), (1, 1, "1,3"), (2, 0, "0,2"), (3, 1, "1,3")]
        {
            write(format!("cpu{cpu}/node{socket}/cpulist"), siblings);
            write(
                format!("cpu{cpu}/topology/physical_package_id"),
                &socket.to_string(),
            );
            write(format!("cpu{cpu}/topology/thread_siblings_list"), siblings);
            let caches = [
                ("1", "Data", siblings),
                ("1", "Instruction", "9"),
                ("3", "Unified", "0-3"),
            ];
            for (index, (level, kind, shared)) in caches.into_iter().enumerate() {
                write(format!("cpu{cpu}/cache/index{index}/level"), level);
                write(format!("cpu{cpu}/cache/index{index}/type"), kind);
                write(
                    format!("cpu{cpu}/cache/index{index}/shared_cpu_list"),
                    shared,
                );
            }
        }
        write("cpu4/online".into(), "0");
        write("cpufreq/boost".into(), "1");
        let processors = read(root.path()).unwrap();
        assert!(processors.keys().eq(&[0, 1, 2, 3]));
        let (one, caches) = (Some(1), [Some(1), None, Some(0)]);
        assert_eq!(
            processors[&3],
            Processor {
                numa: one,
                package: one,
                caches,
                core: one
            }
        );
    }
}
