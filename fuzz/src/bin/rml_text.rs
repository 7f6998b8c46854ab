//! The text parsers: a URI parses back from its own text, and no expansion passes the limit.

#![no_main]

use std::path::Path;
use std::{env, fs};

use libfuzzer_sys::fuzz_target;
use opal_rml::orte::Uri;
use opal_rml::orte::text::{Host, expand_node_regex, expand_procs_per_node, expand_slots};
use opal_rml::routing::Module;
use opal_rml::{Limits, Version, prrte};

const MAX_BYTES: usize = 1 << 16;

fn write_seeds() {
    let Some(corpus) = env::var_os("SEED_CORPUS") else {
        return;
    };
    let seeds = [
        "65536.1;tcp://10.0.0.1,localhost:1,2;tcp6://[fe80::1,::ffff:1.2.3.4]:3",
        "head,n[2:1,3-4]-ib,[1:7]@0,5(2),4294967295(2)",
        "prterun-a.b-1@0.2;tcp://10.0.0.1,10.0.1.1:1,2:24,8;tcp6://[::1]:3:64",
        "3.0.6rc1",
        "1[4],2[1]",
        "0,1,0@0(2),2",
        "^radix,direct",
    ];
    for (index, seed) in seeds.iter().enumerate() {
        fs::write(Path::new(&corpus).join(format!("seed-{index}")), seed).unwrap();
    }
}

fuzz_target!(init: write_seeds(), |data: &[u8]| {
    let text = &*String::from_utf8_lossy(data);
    let limits = Limits::default().with_max_bytes(MAX_BYTES);

    if let Ok(uri) = text.parse::<Uri>() {
        assert_eq!(uri.to_string().parse::<Uri>().unwrap(), uri);
    }
    if let Ok(uri) = text.parse::<prrte::Uri>() {
        assert_eq!(uri.to_string().parse::<prrte::Uri>().unwrap().addresses(), uri.addresses());
    }
    if let Ok(version) = text.parse::<Version>() {
        assert_eq!(version.as_str(), text);
    }
    if let Ok(module) = Module::select(text) {
        assert_eq!(module.name().parse::<Module>().unwrap(), module);
    }
    if let Ok(hosts) = expand_node_regex(text, limits) {
        let sizes = hosts.iter().map(|host| size_of::<Host>() + host.name.len());
        assert!(sizes.sum::<usize>() <= MAX_BYTES);
    }
    if let Ok(slots) = expand_slots(text, limits) {
        assert!(size_of_val(&slots[..]) <= MAX_BYTES);
    }
    if let Ok(apps) = expand_procs_per_node(text, limits) {
        assert!(apps.iter().map(|app| size_of_val(&app[..])).sum::<usize>() <= MAX_BYTES);
    }
});
