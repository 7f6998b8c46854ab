//! The output that the manual shows is real.

use std::path::Path;
use std::process::Command;

use crate::run::DSS;

#[test]
fn console_examples_print_what_they_show() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let path = format!(
        "{}:{}",
        Path::new(DSS).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    for (page, least) in [("docs/command.md", 10), ("cli/README.md", 2)] {
        let text = std::fs::read_to_string(root.join(page)).unwrap();
        let blocks = text
            .split("```console")
            .skip(1)
            .map(|rest| rest.split_once("\n```").unwrap().0);
        let examples: Vec<_> = blocks
            .flat_map(|block| block.split("\n$ ").skip(1))
            .collect();
        assert!(examples.len() >= least);
        for example in examples {
            let (command, shown) = example.split_once('\n').unwrap();
            let mut shell = Command::new("sh");
            shell
                .args(["-c", &format!("exec 2>&1; {command}")])
                .current_dir(root)
                .env("PATH", &path);
            let printed = String::from_utf8(shell.output().unwrap().stdout).unwrap();
            assert_eq!(printed.trim_end(), shown, "{page}: {command}");
        }
    }
}
