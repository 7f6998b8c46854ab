//! The compile errors that a user meets. After a change to a message, renew the `.stderr` files with
//! `TRYBUILD=overwrite`.
//!
//! The errors in `ui/` are the derive's own, and are the same on every compiler. Those in `ui/rustc/`
//! are partly in the compiler's words, so each program there ends with `// says:` lines, which hold
//! the phrases that every compiler has to print.

use std::fs;
use std::path::Path;
use std::process::Command;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn in_the_words_of_the_derive() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}

// This has to come before `#[test]`, which would not see the `ignore` otherwise.
#[rustversion::attr(
    not(stable(1.95)),
    ignore = "the exact words are those of Rust 1.95; the phrases are still checked"
)]
#[test]
fn in_the_words_of_rust_1_95() {
    trybuild::TestCases::new().compile_fail("tests/ui/rustc/*.rs");
}

#[test]
fn with_our_phrases_on_any_compiler() {
    let programs: Vec<_> = fs::read_dir(Path::new(ROOT).join("tests/ui/rustc"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|ending| ending == "rs"))
        .collect();
    assert!(!programs.is_empty());
    for program in programs {
        let (name, source) = (program.display(), fs::read_to_string(&program).unwrap());
        let phrases: Vec<_> = source
            .lines()
            .filter_map(|line| line.strip_prefix("// says: "))
            .collect();
        assert!(!phrases.is_empty(), "{name} has no `// says:` line");
        let errors = errors_of(&program);
        for phrase in phrases {
            assert!(
                errors.contains(phrase),
                "{name}: no {phrase:?} in\n{errors}"
            );
        }
    }
}

/// What the compiler says about a program that must not compile. `trybuild` does not give that
/// out: it can only compare whole messages.
fn errors_of(program: &Path) -> String {
    let package = Path::new(env!("CARGO_TARGET_TMPDIR")).join("ui");
    let workspace = Path::new(ROOT).join("../..");
    let manifest = format!(
        r#"
        package = {{ name = "misuse", edition = "2024" }}
        bin = [{{ name = "misuse", path = {program:?} }}]
        dependencies.opal-dss.path = {workspace:?}
        [workspace]
        "#
    );
    fs::create_dir_all(&package).unwrap();
    fs::write(package.join("Cargo.toml"), manifest).unwrap();
    // These versions have been downloaded already.
    let lock = fs::read(workspace.join("Cargo.lock")).unwrap();
    fs::write(package.join("Cargo.lock"), lock).unwrap();
    let output = Command::new(env!("CARGO"))
        .args(["check", "--quiet", "--offline", "--color=never"])
        .args(["--target-dir", "target"])
        .current_dir(&package)
        .output()
        .unwrap();
    assert!(!output.status.success(), "{} compiles", program.display());
    String::from_utf8(output.stderr).unwrap()
}
