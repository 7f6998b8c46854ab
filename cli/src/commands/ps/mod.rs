//! `dss ps`

mod orte;
mod pmix;

use std::path::PathBuf;
use std::time::Duration;

use opal_dss::{Pid, Text};
use opal_rml::Version;

use crate::console::Console;
use crate::failure::{Failure, Outcome};
use crate::json;
use crate::session::{self, AnyUri};
use crate::text::Escaped;
use crate::tree::{Shape, Tree};

/// List the jobs, nodes and procs of a running mpirun
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dss ps
  mpirun --report-uri mpirun.uri -n 64 ./solver &
  dss ps --uri file:mpirun.uri
  dss ps --json --uri '305397760.0;tcp://127.0.0.1:38871'")]
pub(crate) struct Ps {
    /// mpirun's contact URI, or the file that its --report-uri wrote [default: your one mpirun on this node]
    #[arg(long, value_name = "URI|file:PATH", value_parser = parse_contact)]
    uri: Option<Contact>,
    /// mpirun's release, if it is Open MPI 3.1, which answers no other
    #[arg(long, value_name = "3.1.N")]
    release: Option<Version>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// How long to wait for each answer
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = parse_timeout)]
    timeout: Duration,
}

#[derive(Clone)]
enum Contact {
    Uri(AnyUri),
    File(PathBuf),
}

fn parse_contact(text: &str) -> Result<Contact, String> {
    if let Some(path) = text.strip_prefix("file:") {
        return Ok(Contact::File(path.into()));
    }
    session::parse_uri(text).map(Contact::Uri).map_err(|error| {
        format!("{error}\nQuote a URI, since it has a semicolon; put file: before a path.")
    })
}

fn parse_timeout(text: &str) -> Result<Duration, &'static str> {
    let seconds = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds
        .filter(|time| !time.is_zero())
        .ok_or("expected a positive number of seconds")
}

impl Ps {
    pub(crate) fn run(&self, console: &mut Console) -> Outcome {
        let uri = match &self.uri {
            Some(Contact::Uri(uri)) => Ok(uri.clone()),
            Some(Contact::File(path)) => session::uri_in(path),
            None => session::find_mpirun().and_then(|path| session::uri_in(&path)),
        };
        let server = match uri.map_err(Failure::Data)? {
            AnyUri::Orte(uri) => {
                let snapshot = orte::Snapshot::take(&uri, self.release, self.timeout)
                    .map_err(Failure::Data)?;
                return Ok(match self.json {
                    true => json::write_pretty(&mut console.out, &snapshot.to_tree()),
                    false => snapshot.write_tables(console),
                }?);
            }
            AnyUri::Prrte(uri) => session::pmix_server_of(&uri).map_err(Failure::Data)?,
            AnyUri::Pmix(uri) => uri,
        };
        let snapshot = pmix::Snapshot::take(&server, self.timeout)
            .map_err(|error| Failure::Data(error.to_string()))?;
        Ok(match self.json {
            true => json::write_pretty(&mut console.out, &snapshot.to_tree()),
            false => snapshot.write_tables(console),
        }?)
    }
}

fn cell(text: &Text) -> String {
    if text.is_null() {
        "-".into()
    } else {
        Escaped(text.as_bytes()).to_string()
    }
}

fn pid_cell(pid: Pid) -> String {
    match pid.0 {
        0 => "-".into(),
        pid => pid.to_string(),
    }
}

fn list<T>(items: impl IntoIterator<Item = T>, each: impl Fn(T) -> Tree) -> Tree {
    Shape::List(items.into_iter().map(each).collect()).into()
}
