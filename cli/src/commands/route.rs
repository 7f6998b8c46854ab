//! `dss route`

use std::io::{self, Write};
use std::num::NonZeroU32;

use opal_dss::opal::Vpid;
use opal_rml::routing::{Module, Tree};

use crate::console::Console;
use crate::failure::{Failure, Outcome};
use crate::text::Count;

/// Draw the routing tree of a launch, or the path between two daemons
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dss route --daemons 11 --radix 2
  dss route --daemons 8 --module binomial
  dss route --daemons 5000 --from 4711 --to 12")]
pub(crate) struct Route {
    /// The number of daemons, counting mpirun as daemon 0
    #[arg(long, value_name = "N")]
    daemons: NonZeroU32,
    /// As `--mca routed`: radix, binomial or direct
    #[arg(long, value_name = "M", default_value = "radix", value_parser = Module::select)]
    module: Module,
    /// As `--mca routed_radix`: the most children that a daemon has [default: 64]
    #[arg(long, value_name = "K")]
    radix: Option<NonZeroU32>,
    /// Show only the path from this daemon
    #[arg(long, value_name = "DAEMON", requires = "to")]
    from: Option<u32>,
    /// Show only the path to this daemon
    #[arg(long, value_name = "DAEMON", requires = "from")]
    to: Option<u32>,
}

impl Route {
    pub(crate) fn run(&self, console: &mut Console) -> Outcome {
        let module = match (self.module, self.radix) {
            (module, None) => module,
            (Module::Radix(_), Some(radix)) => Module::Radix(radix),
            (other, Some(_)) => {
                return Err(Failure::Usage(format!("the {other} module has no radix")));
            }
        };
        let tree = Tree::new(module, self.daemons.get());
        let Some((from, to)) = self.from.zip(self.to) else {
            return Ok(draw(tree, &mut console.out)?);
        };
        if let Some(stranger) = [from, to]
            .into_iter()
            .find(|&vpid| !tree.contains(Vpid(vpid)))
        {
            return Err(Failure::Usage(format!(
                "there is no daemon {stranger}: with --daemons {} they are 0 to {}",
                self.daemons,
                self.daemons.get() - 1
            )));
        }
        write!(console.out, "{from}")?;
        let mut hops = 0_u32;
        for Vpid(next) in tree.path(Vpid(from), Vpid(to)).skip(1) {
            write!(console.out, " -> {next}")?;
            hops += 1;
        }
        Ok(writeln!(console.out, "  ({})", Count(hops, "hop"))?)
    }
}

/// Keeps its own stack, since with radix 1 the tree is as deep as there are daemons.
fn draw(tree: Tree, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "0 (mpirun)")?;
    let mut margin = String::new();
    let mut levels = vec![(tree.children(Vpid(0)).peekable(), 0)];
    while let Some((siblings, margin_len)) = levels.last_mut() {
        let Some(daemon) = siblings.next() else {
            levels.pop();
            continue;
        };
        let (branch, trunk) = match siblings.peek() {
            Some(_) => ("├─ ", "│  "),
            None => ("└─ ", "   "),
        };
        margin.truncate(*margin_len);
        writeln!(out, "{margin}{branch}{}", daemon.0)?;
        margin += trunk;
        levels.push((tree.children(daemon).peekable(), margin.len()));
    }
    Ok(())
}
