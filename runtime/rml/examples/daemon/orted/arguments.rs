//! The command line that mpirun writes for orted.

use std::process::Command;
use std::str::FromStr;

use opal_rml::opal_dss::Mode;
use opal_rml::opal_dss::opal::{JobId, ProcessName, Vpid};
use opal_rml::orte::Uri;
use opal_rml::routing::{Module, Tree};

use crate::Result;

pub(crate) struct Arguments {
    words: Vec<String>,
    pub(crate) name: ProcessName,
    pub(crate) mpirun: Uri,
    /// The parent's URI if each daemon starts its own children, or `None` if mpirun starts them
    /// all.
    pub(crate) parent: Option<Uri>,
    pub(crate) tree: Tree,
    pub(crate) mode: Mode,
}

impl Arguments {
    pub(crate) fn parse(words: Vec<String>) -> Result<Self> {
        let mut module = Module::select(find(&words, "routed").unwrap_or(""))?;
        if let Some(radix) = find(&words, "routed_radix") {
            module = module.with_radix(radix.parse()?);
        }
        let (jobid, vpid) = (
            require(&words, "ess_base_jobid")?,
            require(&words, "ess_base_vpid")?,
        );
        Ok(Self {
            name: ProcessName::new(JobId(jobid), Vpid(vpid)),
            mpirun: require(&words, "orte_hnp_uri")?,
            parent: find(&words, "orte_parent_uri")
                .map(str::parse)
                .transpose()?,
            tree: Tree::new(module, require(&words, "ess_base_num_procs")?),
            mode: match find(&words, "dss_buffer_type") {
                Some("described" | "1") => Mode::Described,
                _ => Mode::Plain,
            },
            words,
        })
    }

    /// The value of an MCA parameter.
    pub(crate) fn get(&self, key: &str) -> Option<&str> {
        find(&self.words, key)
    }

    /// The command that starts the daemon `child` on `host`. It is our own command line, run
    /// through the launch agent, such as ssh.
    pub(crate) fn for_child(&self, child: Vpid, host: &str, parent: &Uri) -> Command {
        let mut agent = self.get("plm_rsh_agent").unwrap_or("ssh").split(' ');
        let mut command = Command::new(agent.next().unwrap_or_default());
        command
            .args(agent)
            .arg(host)
            .arg(self.get("orte_launch_agent").unwrap_or("orted"));
        let mut previous = "";
        for word in &self.words {
            let value = match previous {
                "ess_base_vpid" => child.0.to_string(),
                "orte_parent_uri" => parent.to_string(),
                _ => word.clone(),
            };
            // The agent hands the words to a shell.
            command.arg(format!("'{}'", value.replace('\'', r"'\''")));
            previous = word;
        }
        command
    }
}

fn find<'a>(words: &'a [String], key: &str) -> Option<&'a str> {
    let sets_key = |words: &&[String]| matches!(&*words[0], "-mca" | "--mca") && words[1] == key;
    words.windows(3).find(sets_key).map(|words| &*words[2])
}

fn require<T: FromStr<Err: std::fmt::Display>>(words: &[String], key: &str) -> Result<T> {
    let value = find(words, key).ok_or(format!("no `-mca {key}`: only mpirun can start this"))?;
    value
        .parse()
        .map_err(|error| format!("{key}: {error}").into())
}
