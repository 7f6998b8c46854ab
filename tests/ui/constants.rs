use opal_dss::opal::DaemonCmd;
use opal_dss::Pack;

#[derive(Pack)]
enum Twice {
    #[dss(id = 7)]
    Stop,
    #[dss(id = DaemonCmd::EXIT)]
    Exit,
}

fn main() {}
