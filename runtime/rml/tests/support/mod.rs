use opal_dss::opal::{JobId, ProcessName, Vpid};

/// A daemon of the launch that the tests play. Daemon 0 is mpirun.
pub(crate) fn daemon(vpid: u32) -> ProcessName {
    ProcessName {
        jobid: JobId(0x4663_0000),
        vpid: Vpid(vpid),
    }
}
