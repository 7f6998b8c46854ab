//! The command line that mpirun writes for prted.

use std::env;

use opal_rml::Version;
use opal_rml::opal_dss::Mode;
use opal_rml::opal_dss::pmix::Proc;
use opal_rml::prrte::Uri;

use crate::Result;

/// From this release on, mpirun takes no signature, and expects topologies without asking.
pub(super) const UNASKED_TOPOLOGIES: [u16; 3] = [4, 1, 1];

pub(super) struct Arguments {
    pub name: Proc,
    pub parent: Uri,
    pub version: Version,
    pub mode: Mode,
    /// Whether mpirun wants every daemon's topology in its callback.
    pub is_heterogeneous: bool,
}

impl Arguments {
    pub(super) fn parse(words: &[String]) -> Result<Self> {
        // A daemon starts its children with its own arguments and appends theirs, so the last one
        // wins.
        let find = |key: &str| {
            let sets_key = |words: &&[String]| words[0] == "--prtemca" && words[1] == key;
            words
                .windows(3)
                .rfind(sets_key)
                .map(|words| words[2].trim_matches('"'))
        };
        let require =
            |key| find(key).ok_or(format!("no `--prtemca {key}`: only mpirun can start this"));
        let version = words.windows(2).find(|words| words[0] == "--prrte-version");
        let version = version.ok_or("mpirun does not tell its version: give --prrte-version")?;
        let version: Version = version[1].parse()?;
        let is_on = |key, flag| {
            matches!(find(key), Some("1" | "true")) || words.iter().any(|word| word == flag)
        };
        let is_described =
            env::var("PMIX_BFROP_BUFFER_TYPE").is_ok_and(|mode| mode.ends_with("FULLY_DESC"));
        Ok(Self {
            name: Proc::new(
                require("ess_base_nspace")?,
                require("ess_base_vpid")?.parse::<u32>()?,
            ),
            parent: require("prte_parent_uri")
                .or(require("prte_hnp_uri"))?
                .parse()?,
            version,
            mode: if is_described {
                Mode::Described
            } else {
                Mode::Plain
            },
            is_heterogeneous: if version.is_before(UNASKED_TOPOLOGIES) {
                is_on("prte_hetero_nodes", "--hetero-nodes")
            } else {
                !is_on("prte_uniform_nodes", "--uniform-nodes")
            },
        })
    }
}
