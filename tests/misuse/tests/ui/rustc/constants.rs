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

// says: constants.rs:9:5
// says: an earlier variant has the discriminant of `Exit` already
