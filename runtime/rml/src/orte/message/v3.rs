//! The messages that Open MPI 3.1 lays out in another way than Open MPI 4.

use opal_dss::opal::{DaemonCmd, Job, JobId, ProcessName, RmlTag, Value, Vpid};
use opal_dss::{Buffer, Error, Int, Pack, Reader, Result, Text, Uint, Unpack};

use super::any::Message;
use super::command::Command;
use super::data::{DataOperation, DataRange, DataRequest, Persistence};
use super::launch::{self, Nested, NodeMap};

const TREE_SPAWN: DaemonCmd = DaemonCmd(5);
const PUBLISH: u8 = 1;
const LOOKUP: u8 = 2;

/// Reads the message if its layout differs in Open MPI 3.1, and otherwise reads nothing.
pub(super) fn read(tag: RmlTag, reader: &mut Reader<'_>) -> Result<Option<Message>> {
    let launch = |reader: &mut Reader<'_>| {
        let (_, launch): (DaemonCmd, Launch) = reader.unpack()?;
        Ok::<_, Error>(Box::new(launch.into()))
    };
    Ok(Some(match tag {
        RmlTag::DAEMON => Message::Command(match reader.peek_value()? {
            DaemonCmd::ADD_LOCAL_PROCS => Command::Launch(launch(reader)?),
            DaemonCmd::DVM_ADD_PROCS => Command::DvmLaunch(launch(reader)?),
            TREE_SPAWN => reader.unpack()?,
            _ => return Ok(None),
        }),
        RmlTag::DATA_SERVER => match reader.peek_value::<(Int, u8)>()? {
            (_, PUBLISH | LOOKUP) => {
                let (request, operation): (_, Operation) = reader.unpack()?;
                let operation = operation.into();
                Message::DataRequest(DataRequest { request, operation })
            }
            _ => return Ok(None),
        },
        _ => return Ok(None),
    }))
}

/// Writes the message if its layout differs in Open MPI 3.1, and returns whether it did.
pub(super) fn write(message: &Message, buffer: &mut Buffer) -> Result<bool> {
    match message {
        Message::Command(Command::Launch(launch)) => {
            buffer.pack(&(DaemonCmd::ADD_LOCAL_PROCS, Launch::of(launch)?))?;
        }
        Message::Command(Command::DvmLaunch(launch)) => {
            buffer.pack(&(DaemonCmd::DVM_ADD_PROCS, Launch::of(launch)?))?;
        }
        Message::Command(command @ Command::TreeSpawn(_)) => buffer.pack(command)?,
        Message::DataRequest(DataRequest { request, operation }) => {
            let Some(operation) = Operation::of(operation) else {
                return Ok(false);
            };
            buffer.pack(&(request, operation))?;
        }
        _ => return Ok(false),
    }
    Ok(true)
}

#[derive(Pack, Unpack)]
#[dss(dialect = opal)]
struct Launch {
    node_regex: Text,
    #[dss(flag = i8)]
    node_map: Option<NodeMap>,
    #[dss(flag = i8)]
    running_jobs: Option<RunningJobs>,
    job: Job,
    #[dss(when = !job.lists_procs())]
    procs_per_node: Option<Text>,
}

/// The running jobs, all in one nested buffer. Open MPI 4 gives each a buffer of its own.
#[derive(Pack, Unpack)]
#[dss(dialect = opal)]
struct RunningJobs {
    #[dss(as = i32)]
    count: usize,
    #[dss(when = *count > 0, nested = Buffer, count_from = count, each)]
    jobs: Vec<RunningJob>,
}

#[derive(Pack, Unpack)]
#[dss(dialect = opal)]
struct RunningJob {
    job: Job,
    #[dss(count_from = job.num_procs(), each)]
    daemons: Vec<Vpid>,
}

impl Launch {
    fn of(launch: &launch::Launch) -> Result<Self> {
        if launch.instant_on.is_some() {
            return Err(Error::invalid("Open MPI 3.1 has none").in_field("instant_on"));
        }
        let launch = launch.clone();
        let unnest = |Nested(launch::RunningJob { job, daemons })| RunningJob { job, daemons };
        Ok(Self {
            node_regex: launch.node_regex,
            node_map: launch.node_map,
            running_jobs: launch.running_jobs.map(|jobs| RunningJobs {
                count: jobs.len(),
                jobs: jobs.into_iter().map(unnest).collect(),
            }),
            job: launch.job,
            procs_per_node: launch.procs_per_node,
        })
    }
}

impl From<Launch> for launch::Launch {
    fn from(launch: Launch) -> Self {
        let nest = |RunningJob { job, daemons }| Nested(launch::RunningJob { job, daemons });
        Self {
            node_regex: launch.node_regex,
            node_map: launch.node_map,
            running_jobs: launch
                .running_jobs
                .map(|running| running.jobs.into_iter().map(nest).collect()),
            job: launch.job,
            procs_per_node: launch.procs_per_node,
            instant_on: None,
        }
    }
}

/// The operations whose range is a `uint`, where Open MPI 4 has a `uint8`.
#[derive(Pack, Unpack)]
#[dss(discriminant = u8, dialect = opal, name = "data_operation")]
enum Operation {
    #[dss(id = PUBLISH)]
    Publish {
        owner: ProcessName,
        #[dss(as = Uint)]
        range: u8,
        persistence: Persistence,
        #[dss(count = rest)]
        values: Vec<Value>,
    },
    #[dss(id = LOOKUP)]
    Lookup {
        job: JobId,
        #[dss(as = Uint)]
        range: u8,
        #[dss(count = u32, each)]
        keys: Vec<Text>,
        #[dss(count = rest)]
        values: Vec<Value>,
    },
}

impl Operation {
    fn of(operation: &DataOperation) -> Option<Self> {
        match operation.clone() {
            DataOperation::Publish {
                owner,
                range: DataRange(range),
                persistence,
                values,
            } => Some(Self::Publish {
                owner,
                range,
                persistence,
                values,
            }),
            DataOperation::Lookup {
                job,
                range: DataRange(range),
                keys,
                values,
            } => Some(Self::Lookup {
                job,
                range,
                keys,
                values,
            }),
            DataOperation::Unpublish { .. } | DataOperation::Purge(_) => None,
        }
    }
}

impl From<Operation> for DataOperation {
    fn from(operation: Operation) -> Self {
        match operation {
            Operation::Publish {
                owner,
                range,
                persistence,
                values,
            } => Self::Publish {
                owner,
                range: DataRange(range),
                persistence,
                values,
            },
            Operation::Lookup {
                job,
                range,
                keys,
                values,
            } => Self::Lookup {
                job,
                range: DataRange(range),
                keys,
                values,
            },
        }
    }
}
