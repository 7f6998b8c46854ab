//! Finds a running mpirun's contact URI: in a file, or in its session directory.

use std::collections::BTreeMap;
use std::env;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use opal_rml::prrte;

use crate::form::as_text;

/// More than any URI file holds.
const MAX_FILE_LEN: u64 = 256 << 10;
/// The variables that name the folder of the session directories. Open MPI takes the first that is set.
const BASES: [&str; 4] = ["OMPI_MCA_orte_tmpdir_base", "TMPDIR", "TEMP", "TMP"];

/// A URI that leads to an mpirun.
#[derive(Clone)]
pub(crate) enum AnyUri {
    /// The control port of Open MPI 3.1 or 4.
    Orte(opal_rml::orte::Uri),
    /// The control port of Open MPI 5, which answers no queries.
    Prrte(prrte::Uri),
    /// A PMIx server.
    Pmix(opal_pmix::Uri),
}

pub(crate) fn parse_uri(text: &str) -> Result<AnyUri, String> {
    let text = text.trim().trim_matches(['"', '\'']);
    match (text.parse(), text.parse(), text.parse()) {
        (Ok(uri), ..) => Ok(AnyUri::Orte(uri)),
        (_, Ok(uri), _) => Ok(AnyUri::Pmix(uri)),
        (.., Ok(uri)) => Ok(AnyUri::Prrte(uri)),
        (_, Err(error), _) if text.contains("tcp4://") => Err(opal_pmix::Error::to_string(&error)),
        (Err(error), ..) => Err(opal_rml::Error::to_string(&error)),
    }
}

/// The first URI in a file, which may have a pid or other output around it.
pub(crate) fn uri_in(path: &Path) -> Result<AnyUri, String> {
    let text = read(path)
        .map_err(|error| format!("cannot read a contact URI from {}: {error}", path.display()))?;
    let mut lines = text
        .split(['\r', '\n'])
        .filter(|line| !line.trim().is_empty() && pid_in(line).is_none());
    let first = parse_uri(
        lines
            .next()
            .ok_or_else(|| format!("{} holds no URI", path.display()))?,
    );
    first
        .or_else(|error| lines.find_map(|line| parse_uri(line).ok()).ok_or(error))
        .map_err(|error| format!("{}: {error}", path.display()))
}

/// The contact file of the user's one running mpirun.
pub(crate) fn find_mpirun() -> Result<PathBuf, String> {
    // An mpirun may have several contact files. The file for its control port, if any, sorts first.
    let mut by_pid = BTreeMap::new();
    for (path, pid) in contact_files() {
        by_pid.entry(pid).or_insert(path);
    }
    let found = Vec::from_iter(by_pid.into_values());
    match &found[..] {
        [only] => Ok(only.clone()),
        [] => Err(format!(
            "no mpirun of yours has a session directory in {}\nRun this on mpirun's \
             node, as its user and with its TMPDIR, or give --uri.",
            base().display()
        )),
        several => {
            let choices = several
                .iter()
                .map(|path| format!("\n  --uri file:{}", path.display()));
            Err(format!(
                "you have {} mpiruns here. Choose one:{}",
                several.len(),
                String::from_iter(choices)
            ))
        }
    }
}

/// The PMIx server of an mpirun of Open MPI 5, which listens on its own node's loopback only.
pub(crate) fn pmix_server_of(mpirun: &prrte::Uri) -> Result<opal_pmix::Uri, String> {
    let server = contact_files()
        .into_keys()
        .find_map(|path| match uri_in(&path) {
            Ok(AnyUri::Pmix(uri)) if uri.server() == mpirun.name() => Some(uri),
            _ => None,
        });
    server.ok_or_else(|| {
        format!(
            "{} is an mpirun of Open MPI 5, and has no session directory of yours in {}\nIt answers only \
             on its own node: run this there, as its user and with its TMPDIR.",
            mpirun.name(),
            base().display()
        )
    })
}

fn base() -> PathBuf {
    let variable = BASES.iter().find_map(env::var_os);
    variable.map_or("/tmp".into(), PathBuf::from)
}

/// The contact files of the user's running mpiruns, with their pids.
fn contact_files() -> BTreeMap<PathBuf, i32> {
    let name = |path: &Path| {
        path.file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    let sessions = entries(&base()).filter(|path| {
        ["ompi.", "prte"]
            .iter()
            .any(|start| name(path).starts_with(start))
            && is_ours(path)
    });
    // Depending on the release, a contact file is in the session directory or in a folder inside
    // it.
    let paths = sessions
        .flat_map(|session| entries(&session))
        .flat_map(|path| entries(&path).chain([path]));
    let is_contact =
        |name: &str| name == "contact.txt" || name.starts_with("pmix.") && name.contains(".tool.");
    paths
        .filter(|path| is_contact(&name(path)) && is_ours(path))
        .filter_map(|path| {
            // An mpirun that was killed leaves its files behind.
            let pid = read(&path)
                .ok()?
                .lines()
                .find_map(pid_in)
                .filter(|&pid| is_running(pid))?;
            // The daemons of Open MPI 5 write contact files too. mpirun is the one with rank 0.
            let is_daemon =
                matches!(uri_in(&path), Ok(AnyUri::Pmix(uri)) if uri.server().rank.0 != 0);
            (!is_daemon).then_some((path, pid))
        })
        .collect()
}

fn read(path: &Path) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(MAX_FILE_LEN)
        .read_to_end(&mut bytes)?;
    Ok(as_text(&bytes).0.into_owned())
}

fn pid_in(line: &str) -> Option<i32> {
    line.trim().parse().ok()
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

/// Whether this user owns the path. Anyone can make a session directory in /tmp, and could
/// otherwise choose where we connect.
#[cfg(unix)]
fn is_ours(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    path.symlink_metadata()
        .is_ok_and(|file| file.uid() == rustix::process::geteuid().as_raw())
}

#[cfg(unix)]
fn is_running(pid: i32) -> bool {
    rustix::process::Pid::from_raw(pid.max(0))
        .is_some_and(|pid| rustix::process::test_kill_process(pid).is_ok())
}

// Open MPI runs on Unix alone.
#[cfg(not(unix))]
fn is_ours(_: &Path) -> bool {
    false
}

#[cfg(not(unix))]
fn is_running(_: i32) -> bool {
    false
}
