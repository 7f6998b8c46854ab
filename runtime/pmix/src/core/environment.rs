//! The variables that a rank is started with.

use std::ffi::OsString;
use std::path::Path;

use opal_dss::pmix::Rank;

use super::Core;
use super::job_data::{app_sizes, first_ranks};
use crate::key;
use crate::uri::Uri;

/// Linux starts no program with a variable over 128 KiB, name included.
const MAX_VALUE_LEN: usize = 127 << 10;

type Variables = Vec<(&'static str, String)>;

impl Core {
    /// Returns the variables that a rank has to be started with, or `None` if it is not on this node.
    ///
    /// The rank must inherit no other `PMIX_` variable that names a server, a job or a store.
    pub fn environment(&self, rank: Rank) -> Option<Vec<(&'static str, String)>> {
        self.ranks.get(&rank)?;
        let mut variables = [
            self.for_libpmix(rank),
            self.for_open_mpi(rank),
            self.for_programs(rank)?,
        ]
        .concat();
        variables.retain(|(_, value)| (1..=MAX_VALUE_LEN).contains(&value.len()));
        Some(variables)
    }

    fn for_libpmix(&self, rank: Rank) -> Variables {
        let uri = Uri {
            server: self.own_name(),
            address: self.host.address,
        };
        vec![
            ("PMIX_NAMESPACE", self.job.name().to_string()),
            ("PMIX_RANK", rank.0.to_string()),
            ("PMIX_HOSTNAME", self.own_node().name.clone()),
            // libpmix 4.1 and later read the first, and libpmix 3.2 and 4.0 the second.
            ("PMIX_SERVER_URI41", uri.to_string()),
            ("PMIX_SERVER_URI3", uri.to_string()),
            // libpmix 3.2 would take the server for a 3.0, and then read no keys of another job.
            ("PMIX_VERSION", "4.1.0".into()),
            ("PMIX_GDS_MODULE", "hash".into()),
            ("PMIX_SECURITY_MODE", "native".into()),
            // In MiB, as much as a frame holds. The data of a large job is over the 16 of libpmix 3.2
            // and the 32 of libpmix 6.1.
            ("PMIX_MCA_ptl_base_max_msg_size", "4095".into()),
        ]
    }

    fn for_open_mpi(&self, rank: Rank) -> Variables {
        let mut variables = vec![
            // Each of these looks for its own launcher, and if it finds none has Open MPI 4 run the
            // rank as a job of its own.
            ("OMPI_MCA_schizo", "^alps,flux,jsm,orte,slurm".into()),
            // With this, Open MPI 4 prefers PMIx to a scheduler's PMI.
            ("PMIX_ID", format!("{}.{}", self.job.name(), rank.0)),
            // If a rank runs as its own job anyway, its files are still deleted with this job's.
            ("OMPI_MCA_orte_tmpdir_base", self.host.directory.clone()),
            (
                "OMPI_MCA_orte_precondition_transports",
                self.job.description.transport_key.0.clone(),
            ),
        ];
        if self.is_oversubscribed() {
            variables.push(("OMPI_MCA_mpi_oversubscribe", "1".into()));
        }
        variables
    }

    /// What scripts read, and what goes into `MPI_INFO_ENV`. Text that is not UTF-8 is left out.
    fn for_programs(&self, rank: Rank) -> Option<Variables> {
        let (job, program) = (&self.job, self.job.program_of(rank)?);
        let (local_rank, local_size) = (job.seat(rank)?.local_rank, self.ranks.len());
        let own_key_or = |rank, key, default: u64| {
            let own = job.description.keys.get(&rank);
            own.and_then(|keys| key::number(keys, key))
                .unwrap_or(default)
                .to_string()
        };
        let text = |text: Option<OsString>| {
            text.and_then(|text| text.into_string().ok())
                .unwrap_or_default()
        };
        let (command, arguments) = program.argv.split_first()?;
        Some(vec![
            ("OMPI_COMM_WORLD_RANK", rank.0.to_string()),
            ("OMPI_COMM_WORLD_SIZE", job.size().to_string()),
            ("OMPI_COMM_WORLD_LOCAL_RANK", local_rank.to_string()),
            ("OMPI_COMM_WORLD_LOCAL_SIZE", local_size.to_string()),
            (
                "OMPI_COMM_WORLD_NODE_RANK",
                own_key_or(rank, "pmix.nrank", local_rank.into()),
            ),
            (
                "OMPI_UNIVERSE_SIZE",
                own_key_or(Rank::WILDCARD, "pmix.univ.size", job.size().into()),
            ),
            ("OMPI_WORLD_SIZE", job.size().to_string()),
            ("OMPI_WORLD_LOCAL_SIZE", local_size.to_string()),
            ("OMPI_MCA_num_procs", job.size().to_string()),
            ("OMPI_MCA_orte_ess_num_procs", job.size().to_string()),
            ("OMPI_NUM_APP_CTX", job.programs().len().to_string()),
            ("OMPI_APP_CTX_NUM_PROCS", app_sizes(job)),
            ("OMPI_FIRST_RANKS", first_ranks(job)),
            (
                "OMPI_COMMAND",
                text(Path::new(command).file_name().map(Into::into)),
            ),
            ("OMPI_ARGV", text(Some(arguments.join(" ".as_ref())))),
            (
                "OMPI_MCA_initial_wdir",
                text(self.working_directory(program).map(Into::into)),
            ),
            ("OMPI_FILE_LOCATION", self.rank_directory(rank)),
        ])
    }
}
