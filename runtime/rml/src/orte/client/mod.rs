//! A client for a running mpirun or orte-server.

mod session;

use opal_dss::Text;
use opal_dss::opal::{Job, JobId, JobState, ProcessName, RmlTag, Status, Value, ValueData, Vpid};

use self::session::Session;
use crate::connection::Options;
use crate::error::{Error, Result};
use crate::orte::message::{
    Command, DataOperation, DataRange, DataReply, DataRequest, Message, NodeInfo, Persistence,
    ProcInfo, Published, Reply,
};
use crate::orte::name::mpirun_of;
use crate::orte::uri::Uri;

/// The data server takes a value with this key for the user's id.
const USER_KEY: &str = "pmix.euid";

/// A connection to a running mpirun, to query it, end jobs, and publish names. Names can also
/// be published at orte-server, which is Open MPI's standalone name server.
///
/// mpirun trusts its peers, and some requests that look ordinary make it crash or exit. A `Client`
/// cannot send those, and so it cannot start a job: if that job failed, mpirun would end its own
/// too. Connecting and disconnecting do not disturb mpirun.
///
/// ```no_run
/// use opal_rml::orte::{Client, Uri};
/// use opal_rml::Options;
///
/// let mut client = Client::connect(&Uri::from_file("mpirun.uri")?, Options::default())?;
/// for job in client.jobs()? {
///     for info in client.procs(job.jobid)? {
///         println!("{} has pid {} on {}", info.proc.name, info.pid, info.host);
///     }
/// }
/// # Ok::<(), opal_rml::Error>(())
/// ```
///
/// # Errors
///
/// Any request can fail with [`Error::TimedOut`], [`Error::Closed`] or [`Error::Payload`]. After one
/// that went unanswered, the others fail with [`Error::OutOfStep`]: connect again.
#[derive(Debug)]
pub struct Client {
    session: Session,
}

impl Client {
    /// Connects to the mpirun or orte-server at `uri`, under a random process name outside its job
    /// family. For Open MPI 3.1, give its release in [`Options::with_version`].
    ///
    /// The first request discovers the peer's buffer mode. If the peer uses described mode, as
    /// debug builds do, that request takes a second longer, and the peer logs one failed unpack.
    ///
    /// # Errors
    ///
    /// As for [`orte::connect`](crate::orte::connect).
    pub fn connect(uri: &Uri, options: Options) -> Result<Self> {
        Session::open(uri, options).map(|session| Self { session })
    }

    /// Returns the name of the mpirun or orte-server.
    pub fn peer(&self) -> ProcessName {
        self.session.peer
    }

    /// Returns all jobs, in order of job id. The first is the job of the daemons. States are
    /// numbered as in Open MPI 4, whatever the peer's release. A job has only the number of its
    /// processes: [`procs`](Self::procs) lists them.
    pub fn jobs(&mut self) -> Result<Vec<Job>> {
        let Reply::Jobs(mut jobs) = self.query(Command::JobInfo(JobId::WILDCARD))? else {
            return Err(Error::OutOfStep);
        };
        jobs.sort_by_key(|job| job.jobid);
        for job in &mut jobs {
            // Some mappers list the processes, but without their pids, which would read as 0.
            job.set_num_procs(job.num_procs());
            if self.session.version().is_open_mpi_3() {
                job.state = renumbered(job.state);
            }
        }
        Ok(jobs)
    }

    /// Returns all nodes. The first is mpirun's.
    pub fn nodes(&mut self) -> Result<Vec<NodeInfo>> {
        // Never ask by name: for an unknown name, mpirun dereferences a null pointer.
        match self.query(Command::NodeInfo(Text::NULL))? {
            Reply::Nodes(nodes) => Ok(nodes),
            _ => Err(Error::OutOfStep),
        }
    }

    /// Returns the processes of `job`, in order of rank.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownJob`] if mpirun has no such job.
    pub fn procs(&mut self, job: JobId) -> Result<Vec<ProcInfo>> {
        self.expect_job(job)?;
        match self.query(Command::ProcInfo {
            job,
            vpid: Vpid::WILDCARD,
        })? {
            Reply::Procs(procs) => Ok(procs),
            _ => Err(Error::OutOfStep),
        }
    }

    /// Tells mpirun to kill the processes of `job`, and returns without waiting. mpirun exits when
    /// its last job has ended.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownJob`] if mpirun has no such job, and [`Error::BadRequest`] if `job` is the
    /// job of the daemons.
    pub fn end_job(&mut self, job: JobId) -> Result<()> {
        if job == self.peer().jobid {
            return Err(Error::bad_request(
                "that is the job of the daemons; end the others instead",
            ));
        }
        self.expect_job(job)?;
        self.session.tell(&Message::Command(Command::EndJob(job)))
    }

    /// Publishes `port` under `service`, where `MPI_Lookup_name` finds it for the same user. It
    /// stays after this client has gone.
    ///
    /// # Errors
    ///
    /// [`Error::AlreadyPublished`] if this user has a value under that name, and
    /// [`Error::BadRequest`] if `service` is `pmix.euid`, which the protocol reserves.
    pub fn publish(&mut self, service: &str, port: &str) -> Result<()> {
        if service == USER_KEY {
            return Err(Error::bad_request(
                "the key pmix.euid is reserved for the user's id",
            ));
        }
        let taken = || Error::AlreadyPublished {
            service: service.into(),
        };
        // The server would accept a second value, and go on answering with the first.
        if !self.find(service)?.is_empty() {
            return Err(taken());
        }
        let reply = self.request(DataOperation::Publish {
            owner: self.session.name,
            range: DataRange::SESSION,
            persistence: Persistence::INDEFINITE,
            values: vec![user(), Value::new(service, port)],
        })?;
        check("to publish", reply.status)?;
        // Another process may have published between the two requests.
        if self.find(service)?.len() > 1 {
            self.withdraw(self.session.name, service)?;
            return Err(taken());
        }
        Ok(())
    }

    /// Returns what this user has published under `service`, if anything. Values from
    /// `MPI_Publish_name` are strings.
    pub fn lookup(&mut self, service: &str) -> Result<Option<ValueData>> {
        Ok(self
            .find(service)?
            .into_iter()
            .next()
            .map(|found| found.value.data))
    }

    /// Removes what any process of this user has published under `service`, and returns whether
    /// there was anything. It covers [`DataRange::SESSION`], which this client and MPI both publish
    /// in by default.
    pub fn unpublish(&mut self, service: &str) -> Result<bool> {
        // The server needs the publisher's name, and every client has a different one.
        let found = self.find(service)?;
        for published in &found {
            self.withdraw(published.owner, service)?;
        }
        Ok(!found.is_empty())
    }

    fn withdraw(&mut self, owner: ProcessName, service: &str) -> Result<()> {
        let reply = self.request(DataOperation::Unpublish {
            owner,
            range: DataRange::SESSION,
            keys: vec![service.into()],
            values: vec![user()],
        })?;
        check("to unpublish", reply.status)
    }

    fn find(&mut self, service: &str) -> Result<Vec<Published>> {
        let reply = self.request(DataOperation::Lookup {
            job: self.session.name.jobid,
            range: DataRange::SESSION,
            keys: vec![service.into()],
            values: vec![user()],
        })?;
        if reply.status != Status::ERR_NOT_FOUND {
            check("the lookup", reply.status)?;
        }
        Ok(reply.found)
    }

    /// mpirun does not answer for a job that it does not know, so ask first.
    fn expect_job(&mut self, job: JobId) -> Result<()> {
        let is_known = self.jobs()?.iter().any(|known| known.jobid == job);
        if is_known {
            Ok(())
        } else {
            Err(Error::UnknownJob { job })
        }
    }

    fn query(&mut self, query: Command) -> Result<Reply> {
        if self.peer() != mpirun_of(self.peer().jobid) {
            return Err(Error::bad_request(
                "the peer is a daemon, and only mpirun knows the jobs",
            ));
        }
        let payload = self
            .session
            .ask(&Message::Command(query.clone()), RmlTag::TOOL)?;
        Reply::decode(&query, &payload, self.session.limits())
    }

    fn request(&mut self, operation: DataOperation) -> Result<DataReply> {
        let request = self.session.next_request();
        let message = Message::DataRequest(DataRequest { request, operation });
        let payload = self.session.ask(&message, RmlTag::DATA_CLIENT)?;
        match Message::decode(
            self.session.version(),
            RmlTag::DATA_CLIENT,
            &payload,
            self.session.limits(),
        )? {
            Message::DataReply(reply) if reply.request == request => Ok(reply),
            _ => Err(Error::OutOfStep),
        }
    }
}

fn check(what: &'static str, status: Status) -> Result<()> {
    if status == Status::SUCCESS {
        Ok(())
    } else {
        Err(Error::Refused { what, status })
    }
}

/// Converts a job state of Open MPI 3.1 to Open MPI 4, which inserted a state before `RUNNING` and
/// moved the final ones.
fn renumbered(JobState(in_3): JobState) -> JobState {
    JobState(match in_3 {
        13..=18 => in_3 + 1,
        20..=25 => in_3 + 10,
        _ => in_3,
    })
}

fn user() -> Value {
    #[cfg(unix)]
    let id = rustix::process::geteuid().as_raw();
    #[cfg(not(unix))]
    let id = 0u32;
    Value::new(USER_KEY, id)
}
