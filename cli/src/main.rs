//! `dss`: see what is on the wire between the processes of Open MPI and PMIx.

fn main() -> std::process::ExitCode {
    dss_cli::run(dss_cli::Registries::default())
}
