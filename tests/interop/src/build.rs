//! Links one C peer with each installed library, and lists the numbers that their headers define.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

struct Library {
    /// The folder of its peer under `src/c`, and the stem of what is built.
    name: &'static str,
    debian_package: &'static str,
    pkg_config: &'static str,
    extra_links: &'static [&'static str],
    /// What has to be included before any of its headers.
    config_header: &'static str,
    /// Where its named numbers are.
    headers: &'static [&'static str],
}

const LIBRARIES: [Library; 2] = [
    Library {
        name: "opal",
        debian_package: "libopenmpi-dev",
        pkg_config: "orte",
        extra_links: &["-lopen-pal"],
        config_header: "orte_config.h",
        headers: &[
            "opal/constants.h",
            "opal/dss/dss_types.h",
            "opal/mca/hwloc/hwloc-internal.h",
            "opal/util/proc.h",
            "orte/mca/iof/iof_types.h",
            "orte/mca/odls/odls_types.h",
            "orte/mca/plm/plm_types.h",
            "orte/mca/rmaps/rmaps_types.h",
            "orte/mca/rml/rml_types.h",
            "orte/util/attr.h",
        ],
    },
    Library {
        name: "pmix",
        debian_package: "libpmix-dev",
        pkg_config: "pmix",
        extra_links: &[],
        config_header: "pmix.h",
        headers: &["pmix_common.h"],
    },
];

fn main() {
    println!("cargo::rerun-if-changed=src/c");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    for library in LIBRARIES {
        let sources = c_files("src/c").chain(c_files(&format!("src/c/{}", library.name)));
        library.link(sources, &out.join(format!("{}-peer", library.name)));
        library.list_numbers(&out);
    }
}

impl Library {
    fn find(&self) -> [pkg_config::Library; 2] {
        let mut config = pkg_config::Config::new();
        config.cargo_metadata(false).env_metadata(false);
        [self.pkg_config, "hwloc"].map(|package| {
            config.probe(package).unwrap_or_else(|error| {
                let wanted = self.debian_package;
                panic!("the interop tests need Debian's {wanted} and pkg-config: {error}")
            })
        })
    }

    fn compiler(&self) -> Command {
        let mut compiler = cc::Build::new().get_compiler().to_command();
        compiler.arg("-D_GNU_SOURCE");
        for folder in self.find().iter().flat_map(|found| &found.include_paths) {
            compiler.arg("-I").arg(folder);
        }
        compiler
    }

    fn link(&self, sources: impl IntoIterator<Item = PathBuf>, program: &Path) {
        let mut compiler = self.compiler();
        compiler.args(sources).arg("-o").arg(program);
        for found in self.find() {
            for folder in &found.link_paths {
                let folder = folder.display();
                compiler.args([format!("-L{folder}"), format!("-Wl,-rpath,{folder}")]);
            }
            compiler.args(found.libs.iter().map(|name| format!("-l{name}")));
        }
        run(compiler.args(self.extra_links).arg("-lm"));
    }

    /// Writes `NAME-numbers.txt`, whose lines are a header, a macro or enumerator, and its value.
    fn list_numbers(&self, out: &Path) {
        let program = out.join(format!("{}-numbers", self.name));
        let source = program.with_extension("c");
        let mut code = String::new();
        for header in [self.config_header, "stdio.h"].iter().chain(self.headers) {
            writeln!(code, "#include <{header}>").unwrap();
        }
        fs::write(&source, &code).unwrap();
        let preprocessed = run(self.compiler().args(["-E", "-dD"]).arg(&source));

        code += "int main(void) {\n";
        let mut header = None;
        for line in preprocessed.lines() {
            if line.starts_with("# ") {
                let marks = |header: &&&str| line.contains(&format!("/{header}\""));
                header = self.headers.iter().find(marks);
            } else if let (Some(header), Some(name)) = (header, number_defined_by(line)) {
                let print = format!(r#"printf("{header} {name} %lld\n", (long long)({name}));"#);
                writeln!(code, "{print}").unwrap();
            }
        }
        fs::write(&source, code + "}\n").unwrap();
        self.link([source], &program);
        let numbers = run(&mut Command::new(&program));
        fs::write(program.with_extension("txt"), numbers).unwrap();
    }
}

/// The name that a line of a header gives to a number, as a macro or as an enumerator.
fn number_defined_by(line: &str) -> Option<&str> {
    let (name, body) = match line.strip_prefix("#define ") {
        Some(definition) => definition.split_once(' ')?,
        None => line
            .split_once(" = ")
            .map(|(name, body)| (name.trim(), body))?,
    };
    let is_plain = |letter: char| letter.is_ascii_uppercase() || "0123456789_".contains(letter);
    let marks_of_others = ["\"", "{", "&", "->", "__"];
    let is_other = body.is_empty() || marks_of_others.iter().any(|mark| body.contains(mark));
    (name.chars().all(is_plain) && !is_other).then_some(name)
}

fn c_files(folder: &str) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "c"))
}

fn run(command: &mut Command) -> String {
    let program = command.get_program().to_owned();
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("cannot run {program:?}: {error}"));
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{program:?} failed:\n{complaint}");
    String::from_utf8_lossy(&output.stdout).into()
}
