//! Finds a running mpirun's contact URI: in a file, or in its session directory.

use std::env;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use opal_rml::Uri;

use crate::form::as_text;

/// More than any URI file holds.
const MAX_FILE_LEN: u64 = 256 << 10;
/// The variables that name the folder of the session directories. Open MPI takes the first that is set.
const BASES: [&str; 4] = ["OMPI_MCA_orte_tmpdir_base", "TMPDIR", "TEMP", "TMP"];

pub(crate) fn parse_uri(text: &str) -> Result<Uri, opal_rml::Error> {
    text.trim().trim_matches(['"', '\'']).parse()
}

/// The first URI in a file, which may have a pid or other output around it.
pub(crate) fn uri_in(path: &Path) -> Result<Uri, String> {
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
    let base = BASES
        .iter()
        .find_map(env::var_os)
        .map_or("/tmp".into(), PathBuf::from);
    let sessions = entries(&base).filter(|path| {
        path.file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"ompi."))
            && is_ours(path)
    });
    let contacts = sessions
        .flat_map(|session| entries(&session))
        .map(|folder| folder.join("contact.txt"));
    // An mpirun that was killed leaves its file behind.
    let is_live = |path: &PathBuf| {
        is_ours(path)
            && read(path).is_ok_and(|text| text.lines().find_map(pid_in).is_some_and(is_running))
    };
    let mut found = Vec::from_iter(contacts.filter(is_live));
    found.sort();
    match &found[..] {
        [only] => Ok(only.clone()),
        [] => Err(format!(
            "no mpirun of Open MPI 3.1 or 4 of yours has a session directory in {}\nRun this on mpirun's \
             node, as its user and with its TMPDIR, or give --uri.",
            base.display()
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

/// Anyone can make a session directory in /tmp, and so choose where we connect.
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
