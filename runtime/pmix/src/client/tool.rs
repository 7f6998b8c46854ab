//! A tool's connection to a running launcher.

use std::time::Duration;

use opal_dss::Pid;
use opal_dss::pmix::{DataArray, Info, Nspace, ProcInfo, Query, Rank, Value};

use super::link::Link;
use crate::error::{Error, Result};
use crate::key;
use crate::message::{Body, Hello, Request};
use crate::uri::Uri;

/// Asks a running mpirun of Open MPI 5 about its jobs.
///
/// ```no_run
/// use std::time::Duration;
///
/// let uri = "prterun-node000-23@0.0;tcp4://127.0.0.1:50753".parse()?;
/// let mut tool = opal_pmix::Tool::connect(&uri, Duration::from_secs(10))?;
/// for job in tool.jobs()? {
///     for info in tool.procs(&job)? {
///         println!("{} has pid {} on {}", info.proc, info.pid, info.hostname);
///     }
/// }
/// # Ok::<(), opal_pmix::Error>(())
/// ```
#[derive(Debug)]
pub struct Tool {
    link: Link,
    timeout: Duration,
}

impl Tool {
    /// Connects to mpirun. `timeout` limits the wait for each answer, now and later.
    ///
    /// Two kinds of server come to harm from a tool, so for their URIs this fails without
    /// connecting: the mpirun of Open MPI 4, and the daemons that mpirun starts.
    pub fn connect(uri: &Uri, timeout: Duration) -> Result<Self> {
        if (uri.server.nspace.0.as_bytes().iter()).all(u8::is_ascii_digit) {
            return Err(Error::Invalid(format!(
                "{uri} is the PMIx server of Open MPI 4 or older, which crashes when a tool connects"
            )));
        }
        if uri.server.rank != Rank(0) {
            return Err(Error::Invalid(format!(
                "{uri} is the PMIx server of a daemon; a tool has to ask mpirun, which has rank 0"
            )));
        }
        let hello = Hello::of_tool(vec![
            Info::new("pmix.ppid", Pid(std::process::id().cast_signed())),
            // mpirun crashes on a hello with no command line.
            Info::new("pmix.cmd.line", "opal-pmix"),
            // A recent mpirun makes a job of a tool with a new namespace, and waits for that job to
            // end. If two tools leave within a second it notices only one, and never exits. It makes
            // no job for its own namespace. An older mpirun sees the invalid rank and picks a name.
            Info::new("pmix.nspace", uri.server.nspace.0.clone()),
            Info::new("pmix.rank", Rank::INVALID),
        ])?;
        let link = Link::open(uri, &hello, timeout)?;
        Ok(Self { link, timeout })
    }

    /// Asks for the names of the server's jobs.
    pub fn jobs(&mut self) -> Result<Vec<Nspace>> {
        let Some(Value::String(names)) = self.query("pmix.qry.ns", Vec::new())? else {
            return Ok(Vec::new());
        };
        let names = names.as_bytes().split(|&byte| byte == b',');
        Ok(names
            .filter(|name| !name.is_empty())
            .map(Nspace::from)
            .collect())
    }

    /// Asks for the processes of a job. The server refuses a job that it does not know, or that has ended.
    pub fn procs(&mut self, job: &Nspace) -> Result<Vec<ProcInfo>> {
        if job.0.as_bytes().is_empty() {
            return Err(Error::Invalid("a job's name cannot be empty".into()));
        }
        let qualifier = Info::new("pmix.nspace", job.0.clone());
        match self.query("pmix.qry.ptable", vec![qualifier])? {
            Some(Value::DataArray(DataArray::ProcInfo(procs))) => Ok(procs),
            _ => Err(Error::Protocol(
                "the server sent no table of processes".into(),
            )),
        }
    }

    fn query(&mut self, key: &str, qualifiers: Vec<Info>) -> Result<Option<Value>> {
        let keys = [key].into();
        let queries = vec![Query { keys, qualifiers }];
        match self
            .link
            .call(&Request::Query { queries }, Some(self.timeout))?
        {
            Some(Body::Infos(infos)) => Ok(key::find(&infos, key).cloned()),
            _ => Ok(None),
        }
    }
}

impl Drop for Tool {
    fn drop(&mut self) {
        // A server that has gone needs no goodbye.
        _ = self.link.finalize();
    }
}
