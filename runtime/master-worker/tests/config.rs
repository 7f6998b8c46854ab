//! Settings.

mod common;

use common::*;
use master_worker::{Config, Master, Setting, Spec};

const INSTANCE: &str = "InstanceUUID = 00000000-0000-4000-8000-000000000001";

fn load(site: &Site, settings: &str) -> master_worker::Result<Config> {
    let directory = site.path("state");
    let text = format!(
        "[Master]\nWorkingDirectory = {}\n{settings}",
        directory.display()
    );
    Config::load(site.file("conf", text))
}

#[test]
fn a_client_falls_back_on_the_master_if_asked() {
    let text = "Memory = 1 GB\nDelay = 2h\nPath = \"a\\b\"\n# note\n[Client-a]\nMemory = 4kib\nDelay = soon";
    let config = load(&Site::new(), &format!("{INSTANCE}\n{text}")).unwrap();
    assert_eq!(config.get("a", "Memory"), Some(4096_i64));
    assert_eq!(config.get("b", "Memory"), Some(1_i64 << 30));
    assert_eq!(config.client::<i64>("b", "Memory"), None);
    assert_eq!(config.get("a", "Delay"), Some(7200.0));
    assert_eq!(config.get::<String>("a", "Delay").unwrap(), "soon");
    assert_eq!(config.get::<String>("a", "Path").unwrap(), "\"a\\b\"");
    assert_eq!(config.get::<bool>("a", "Missing"), None);
}

#[test]
fn numbers_take_suffixes_and_booleans_have_three_spellings() {
    let numbers = [
        "-7", "2kb", "2 MiB", "2Mb", "2gib", "2min", "2H", "2 hour", "2DAY",
    ];
    let values = [
        -7,
        2048,
        2 << 20,
        2 << 20,
        2 << 30,
        120,
        7200,
        7200,
        172_800,
    ];
    assert_eq!(numbers.map(i64::parse), values.map(Some));
    assert_eq!(
        ["", "kb", "1.5", "2 weeks", "2é", "9223372036854775807kb"].map(i64::parse),
        [None; 6]
    );
    assert_eq!(
        ["1.5min", "1e3", "nan"].map(f64::parse),
        [Some(90.0), Some(1000.0), None]
    );
    assert_eq!(["TRUE", "Yes", "on"].map(bool::parse), [Some(true); 3]);
    assert_eq!(["false", "NO", "Off"].map(bool::parse), [Some(false); 3]);
    assert_eq!(bool::parse("1"), None);
}

#[test]
fn a_bad_file_is_refused_with_the_cause() {
    let site = Site::new();
    assert_refused(Config::load(site.path("none")), "none: No such file");
    assert_refused(
        Config::load(site.file("conf", "Key = 1")),
        "Key is in no section",
    );
    assert_refused(Config::load(site.file("conf", "[Master")), "conf: 1:");
    assert_refused(load(&site, ""), "InstanceUUID");
    assert_refused(load(&site, "InstanceUUID = 12"), "InstanceUUID");
    assert_refused(
        load(&site, &format!("{INSTANCE}\nWorkingDirectory = here")),
        "absolute",
    );
    for count in ["0", "many", "1025"] {
        assert_refused(
            Master::open(site.config().with("Master", "Workers", count)),
            "Workers is",
        );
    }
}

#[test]
fn a_directory_serves_one_instance_and_one_master() {
    let site = Site::new();
    let master = Master::open(load(&site, INSTANCE).unwrap()).unwrap();
    assert_refused(Master::open(site.config()), "in use by another master");
    drop(master);
    let other = load(&site, &INSTANCE.replace("01", "02")).unwrap();
    assert_refused(
        Master::open(other),
        "another instance, 00000000-0000-4000-8000-000000000001",
    );
}

#[test]
fn a_program_is_told_the_listed_settings_only() {
    let site = Site::new();
    let config = site
        .config()
        .with("Master", "LogLevel", "debug")
        .with("Master", "Size", "1")
        .with("Master", "Depth", "2")
        .with("Master", "Unlisted", "3")
        .with("Client-show", "Executable", "env")
        .with("Client-show", "SendCfgKeys", "Size, Depth, Absent")
        .with("Client-show", "Size", "9");
    let master = Master::open(config).unwrap();
    let environment = stdout(&master, start(&master, Spec::new("show", &[])));
    let mut told: Vec<_> = environment
        .lines()
        .filter(|line| line.starts_with("MW_"))
        .collect();
    told.sort_unstable();
    assert_eq!(told, ["MW_Depth=2", "MW_LogLevel=debug", "MW_Size=9"]);
}
