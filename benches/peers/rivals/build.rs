//! Compiles the C callers against the installed Open MPI and libpmix.

fn main() {
    println!("cargo::rerun-if-changed=c");
    compile("dss", "orte", "libopenmpi-dev");
    // ORTE's pkg-config file leaves out the library that holds the DSS.
    println!("cargo::rustc-link-lib=open-pal");
    compile("pmix", "pmix", "libpmix-dev");
}

fn compile(caller: &str, library: &str, debian_package: &str) {
    let found = pkg_config::Config::new()
        .cargo_metadata(false)
        .probe(library)
        .unwrap_or_else(|error| panic!("install Debian's {debian_package}, or its like: {error}"));
    cc::Build::new()
        .file(format!("c/{caller}.c"))
        .flags(
            found
                .include_paths
                .iter()
                .map(|path| format!("-isystem{}", path.display())),
        )
        .compile(&format!("{caller}_caller"));
    for path in found.link_paths {
        println!("cargo::rustc-link-search=native={}", path.display());
    }
    for name in found.libs {
        println!("cargo::rustc-link-lib={name}");
    }
}
