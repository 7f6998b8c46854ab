use std::ffi::OsStr;
use std::num::NonZeroU32;
use std::path::Path;

use opal_dss::opal::{
    AppContext, AttributeKey, Job, JobId, JobMap, MappingPolicy, ProcessName, Vpid,
};
use opal_dss::{AttributeScope, Int, Text};

use crate::error::{Error, Result};

/// One program of a job to [submit](crate::Client::submit).
///
/// There is no way to ask for the program's output or to set attributes, because such requests can
/// crash mpirun.
///
/// ```
/// let app = opal_rml::App::new("printenv").arg("COLOR").env("COLOR", "teal").procs(2.try_into()?);
/// # Ok::<(), std::num::TryFromIntError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct App(AppContext);

impl App {
    /// Creates an app that runs one process of `program`, which is looked up in the `PATH` of its
    /// node. The working directory is `/`.
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        let context = AppContext::new([program.as_ref().as_encoded_bytes()], 1);
        Self(context).current_dir("/")
    }

    /// Adds an argument.
    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.0.argv.push(arg.as_ref().as_encoded_bytes());
        self
    }

    /// Adds arguments.
    pub fn args(self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        args.into_iter().fold(self, Self::arg)
    }

    /// Adds a variable to the environment that the daemons give their processes.
    pub fn env(mut self, key: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        let parts = [
            key.as_ref().as_encoded_bytes(),
            value.as_ref().as_encoded_bytes(),
        ];
        self.0.env.push(parts.join(&b'='));
        self
    }

    /// Sets the working directory. On a node that lacks it, the home directory is used.
    pub fn current_dir(mut self, directory: impl AsRef<Path>) -> Self {
        self.0.cwd = Text::from(directory.as_ref().as_os_str().as_encoded_bytes());
        self
    }

    /// Sets the number of processes.
    pub fn procs(mut self, procs: NonZeroU32) -> Self {
        self.0.num_procs = procs.get().cast_signed();
        self
    }
}

/// Builds the job for a launch request, avoiding everything that is known to end mpirun.
pub(super) fn job(apps: &[App], mpirun: ProcessName, request: Int) -> Result<Job> {
    if apps.is_empty() {
        return Err(Error::bad_request("a job needs at least one app"));
    }
    if apps
        .iter()
        .map(|App(app)| u64::from(app.num_procs.cast_unsigned()))
        .sum::<u64>()
        >= 1 << 31
    {
        return Err(Error::bad_request("a job has fewer than 2^31 processes"));
    }
    let mut job = Job::new(JobId::INVALID);
    // mpirun exits if it does not know the job of the requester named here, so name mpirun itself.
    job.attributes.set(
        AttributeKey::JOB_LAUNCH_PROXY,
        mpirun,
        AttributeScope::Global,
    );
    job.attributes
        .set(AttributeKey::JOB_ROOM_NUM, request, AttributeScope::Global);
    job.personality.push("ompi");
    job.stdin_target = Vpid::INVALID;
    // The mapper crashes on a job with no map. This one takes mpirun's policies, but lets nodes be
    // oversubscribed: once a job has failed to fit, mpirun never exits.
    job.map = Some(JobMap {
        mapping: MappingPolicy::SUBSCRIBE_GIVEN,
        ..JobMap::default()
    });
    for App(context) in apps {
        job.push_app(context.clone());
    }
    Ok(job)
}
