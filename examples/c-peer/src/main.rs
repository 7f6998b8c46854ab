//! A launcher in Rust, whose node is a C program that is built from generated code.
//!
//! `c-peer schema DIALECT` prints the schema file, and `c-peer ask DIALECT MODE PROGRAM..` sends a plan to
//! the node. `.ci/c` has the commands that go between the two.

mod protocol;

use std::error::Error;
use std::io::Write;
use std::process::{Command, Stdio};

use opal_dss::dynamic::Type;
use opal_dss::{Dialect, Format, Mode, Opal, Pmix, Timeval, UnknownFields};

use crate::protocol::{Answer, Message, Plan, Task};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    match &Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["schema", "opal"] => print!("{}", Type::<Opal>::of::<Message>().to_json()),
        ["schema", "pmix"] => print!("{}", Type::<Pmix>::of::<Message>().to_json()),
        ["ask", "opal", mode, node @ ..] => ask(Opal, mode, node)?,
        ["ask", "pmix", mode, node @ ..] => ask(Pmix, mode, node)?,
        _ => {
            return Err(
                "usage: c-peer schema DIALECT, or c-peer ask DIALECT MODE PROGRAM..".into(),
            );
        }
    }
    Ok(())
}

fn ask<D: Dialect>(dialect: D, mode: &str, node: &[&str]) -> Result<(), Box<dyn Error>> {
    let format = Format::new(
        dialect,
        if mode == "described" {
            Mode::Described
        } else {
            Mode::Plain
        },
    );
    let task = |program: &str, ranks| Task {
        argv: vec![program.into()],
        ranks,
        register: (ranks > 1).then_some(true),
    };
    let plan = Plan {
        host: "node001".into(),
        tasks: vec![task("monitor", 1), task("solver", 3)],
        env: [("STEPS".into(), "10".into())].into(),
        time_limit: None,
        priority: 7,
        rest: UnknownFields::NONE,
    };

    let (program, arguments) = node.split_first().ok_or("name the node's program")?;
    let mut node = Command::new(program)
        .args(arguments)
        .arg(mode)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    node.stdin
        .take()
        .ok_or("the node has no input")?
        .write_all(&format.to_vec(&plan)?)?;
    let output = node.wait_with_output()?;
    let answer: Answer = format.from_slice(&output.stdout)?;
    println!("{} {mode}: {answer:?}", D::NAME);

    let expected = Answer::Started {
        at: Timeval {
            tv_sec: 7,
            tv_usec: 0,
        },
        loads: vec![1e-9, 3.0 * 1e-9],
    };
    if answer != expected || !output.status.success() {
        return Err(format!(
            "expected {expected:?}, and the node ended with {}",
            output.status
        )
        .into());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use opal_dss::testing;

    use super::*;

    const RELEASED: &str = include_str!("../released.json");

    #[test]
    fn every_message_arrives() {
        testing::check::<Message, _>(Opal);
        testing::check::<Message, _>(Pmix);
    }

    #[test]
    fn the_release_can_talk_to_this_version() {
        testing::assert_compatible::<Message, _>(Opal, RELEASED);
    }

    #[test]
    #[should_panic = "message.plan.time_limit (both ways): `none` was 0, is -1"]
    fn a_change_of_meaning_is_caught() {
        let with_other_none = RELEASED.replace(r#""value": -1"#, r#""value": 0"#);
        testing::assert_compatible::<Message, _>(Opal, &with_other_none);
    }
}
