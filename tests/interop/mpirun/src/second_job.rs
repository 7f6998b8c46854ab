//! A second job for a running mpirun, which only a bare `Connection` can ask for.

use opal_rml::opal_dss::opal::{
    AppContext, AttributeKey, Job, JobId, JobMap, JobState, ProcessName, Status, Vpid,
};
use opal_rml::opal_dss::{AttributeScope, Mode, TextList};
use opal_rml::orte::message::{Message, Plm};
use opal_rml::orte::{self, Client};
use opal_rml::{Error, Limits, Options, Version};

use crate::{Running, eventually};

impl Running {
    /// Waits until this mpirun runs its own job, and then has it start one process of `argv`.
    pub fn start_second_job(&self, version: Version, argv: &[&str]) -> Result<JobId, Error> {
        let (uri, options) = (self.uri(), Options::default().with_version(version));
        let mut client = Client::connect(&uri, options)?;
        eventually(|| {
            client
                .jobs()
                .unwrap()
                .pop()
                .filter(|job| job.state == JobState::RUNNING)
        });

        let mut job = Job::new(JobId::INVALID);
        job.push_app(AppContext {
            cwd: "/".into(),
            ..AppContext::new(TextList::from_iter(argv), 1)
        });
        job.personality.push("ompi");
        job.stdin_target = Vpid::INVALID;
        // mpirun needs a map, and a requester whose job it knows.
        job.map = Some(JobMap::default());
        job.attributes.set(
            AttributeKey::JOB_LAUNCH_PROXY,
            uri.name(),
            AttributeScope::Global,
        );

        let name = ProcessName::new(JobId::new(!uri.name().jobid.family(), 0), Vpid(0));
        let mut connection = orte::connect(name, &uri, options)?;
        let request = Message::Plm(Plm::LaunchJob(job.into()));
        connection.send(&request.to_frame(
            name,
            uri.name(),
            Version::OPEN_MPI_4,
            Mode::Plain,
        )?)?;
        let answer = connection.receive()?;
        match Message::decode(
            Version::OPEN_MPI_4,
            answer.header.tag,
            &answer.payload,
            Limits::default(),
        )? {
            Message::LaunchResponse(response) if response.status == Status::SUCCESS => {
                Ok(response.job)
            }
            other => panic!("mpirun answered {other:?}"),
        }
    }
}
