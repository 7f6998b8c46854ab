//! Settings.

mod common;

use std::time::Duration;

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
fn a_client_falls_back_on_the_master_only_for_a_key_that_it_lacks() {
    let text = "Memory = 1 GB\nDelay = 2h\nPath = \"a\\b\"\n# note\n[Client-a]\nMemory = 4kib\nDelay = soon";
    let config = load(&Site::new(), &format!("{INSTANCE}\n{text}")).unwrap();
    assert_eq!(config.get("a", "Memory"), Some(4096_i64));
    assert_eq!(config.get("b", "Memory"), Some(1_i64 << 30));
    assert_eq!(config.client::<i64>("b", "Memory"), None);
    assert_eq!(config.get("b", "Delay"), Some(7200.0));
    assert_eq!(config.get::<f64>("a", "Delay"), None);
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
fn an_integer_may_have_a_fraction_that_its_suffix_makes_whole() {
    assert_eq!(
        ["1.5 GiB", "-.5kb", "0.1h"].map(i64::parse),
        [Some(3 << 29), Some(-512), Some(360)]
    );
    assert_eq!(
        ["0.1kb", "1.000", "1,5 GiB", ".-5kb", ".kb", "1.5.0kb"].map(i64::parse),
        [None; 6]
    );
}

#[test]
fn a_bad_file_is_refused_with_the_cause() {
    let site = Site::new();
    assert_refused(Config::load(site.path("none")), "none: No such file");
    assert_refused(
        Config::load(site.file("conf", "Key = 1")),
        "Key is in no section",
    );
    assert_refused(Config::load(site.file("conf", "[Master")), "conf: line 1:");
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
fn a_mistake_is_refused_with_its_line() {
    let site = Site::new();
    for (mistake, cause) in [
        (
            "SuspendGrace = soon",
            "SuspendGrace is \"soon\", not a time",
        ),
        ("SuspendGrace = -1", "SuspendGrace is"),
        ("SuspendGrace = 30 # seconds", "SuspendGrace is"),
        ("DefaultPriority = 1.5", "DefaultPriority is"),
        ("Workers = 0", "Workers is"),
        ("WorkingDirectory = /state ; here", "WorkingDirectory is"),
        ("SendCfgKeys = \"Size\"", "SendCfgKeys is"),
        ("SuspendGrace 30\nWorkers = 2", "expected `[Section]` or"),
        (
            "SupsendGrace = 30",
            "SupsendGrace looks like a misspelling of SuspendGrace",
        ),
        ("suspend_grace = 30", "suspend_grace looks like"),
        ("Worker = 2", "Worker looks like"),
        ("Memroy = 2\nSendCfgKeys = Memory", "Memroy looks like"),
        ("Executable = sh", "Executable has no effect in [Master]"),
    ] {
        let loaded = load(&site, &format!("{INSTANCE}\n{mistake}"));
        assert_refused(loaded, &format!("conf: line 4: {cause}"));
    }
    for (mistake, cause) in [
        (
            "[client-a]\nSize = 1",
            "Size is in [client-a], which is neither",
        ),
        (
            "[Pool]\nWorkers = 1",
            "Workers is in [Pool], which is neither",
        ),
        (
            "[Client-a]\nWorkers = 1",
            "Workers has no effect in [Client-a]",
        ),
        ("[Client-a]\nExecutable = \"sh\"", "Executable is"),
    ] {
        let loaded = load(&site, &format!("{INSTANCE}\n{mistake}"));
        assert_refused(loaded, &format!("conf: line 5: {cause}"));
    }
    let in_code = site.config().with("Client-a", "SuspendGrace", "soon");
    assert_refused(Master::open(in_code), "SuspendGrace is");
    let own_section = "[Plotting]\nColour = red\nLogLevel = 3";
    assert!(load(&site, &format!("{INSTANCE}\n{own_section}")).is_ok());
}

#[test]
fn a_file_is_read_however_an_editor_saved_it() {
    let site = Site::new();
    let text = format!(
        "[Client-a]\n  # An indented comment \\\nSuspendGrace = 30s\nList: a \\\nb\n\n\
         [Master]\nWorkingDirectory = /state\n{INSTANCE}\nMarkers = 1\nWorker = 2\nSendCfgKeys = Worker"
    );
    for start in ["", "\u{feff}", "\u{feff}# A comment\n"] {
        for line_end in ["\n", "\r\n", "\r"] {
            let file = site.file("conf", format!("{start}{text}").replace('\n', line_end));
            let config = Config::load(file).unwrap();
            assert_eq!(
                config.get("a", "SuspendGrace"),
                Some(Duration::from_secs(30))
            );
            assert_eq!(config.get::<String>("a", "List").unwrap(), "a b");
            assert_eq!(config.master("Worker"), Some(2_i64));
        }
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
