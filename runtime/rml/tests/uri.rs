//! Contact URIs.

use std::net::{IpAddr, SocketAddr};
use std::path::Path;

use opal_dss::opal::{JobId, ProcessName, Vpid};
use opal_rml::Error;
use opal_rml::orte::Uri;
use proptest::prelude::*;

fn addresses(text: &str) -> Vec<String> {
    let uri: Uri = text.parse().unwrap();
    uri.addresses().iter().map(ToString::to_string).collect()
}

#[test]
fn what_mpirun_writes_is_written_back_alike() {
    for text in [
        "1180893184.0;tcp://127.0.0.1:51189",
        "1180893184.7;tcp://10.0.0.1,192.168.1.1:40000",
        "65536.1;tcp://10.0.0.1:1;tcp6://[fe80::1,2001:db8::2]:2",
    ] {
        assert_eq!(text.parse::<Uri>().unwrap().to_string(), text);
    }
}

#[test]
fn every_address_is_paired_with_every_port() {
    assert_eq!(
        addresses("1.0;tcp://10.0.0.1,10.0.0.2:5,6"),
        ["10.0.0.1:5", "10.0.0.1:6", "10.0.0.2:5", "10.0.0.2:6"]
    );
    assert_eq!(
        addresses("1.0;tcp6://[::1],[::2]:5"),
        ["[::1]:5", "[::2]:5"]
    );
}

#[test]
fn localhost_and_other_transports_are_understood() {
    assert_eq!(
        addresses("1.0;ud://1.2.3;tcp://localhost:5;tcp6://[LOCALHOST]:6\r\n"),
        ["127.0.0.1:5", "[::1]:6"]
    );
}

#[test]
fn errors_name_the_faulty_part() {
    let square = format!(
        "1.0;tcp://{}1.1.1.1:{}1",
        "1.1.1.1,".repeat(99),
        "1,".repeat(99)
    );
    for (text, complaint) in [
        ("", "expected JOBID.VPID"),
        ("tcp://127.0.0.1:5", "expected JOBID.VPID"),
        ("4294967296.0;tcp://127.0.0.1:5", "found \"4294967296.0\""),
        ("1.0", "expected a ;tcp:// or ;tcp6:// part"),
        ("1.0;tcp4://127.0.0.1:5", "a PMIx listener"),
        ("1.0;tcp://127.0.0.1", "expected ADDRESS:PORT"),
        (
            "1.0;tcp://127.0.0.1:65536",
            "expected a port number, found \"65536\"",
        ),
        ("1.0;tcp://[::1]:5", "expected an IPv4 address"),
        ("1.0;tcp://\x1b[2J:5", "found \"\\u{1b}[2J\""),
        (&square, "at most 1024 pairs"),
        (&"1".repeat(70_000), "at most 64 KiB"),
    ] {
        let error = text.parse::<Uri>().unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn a_file_gives_its_first_line() {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("uri-{}", std::process::id()));
    std::fs::write(&path, "7.0;tcp://127.0.0.1:5\n4242\n").unwrap();
    assert_eq!(
        Uri::from_file(&path).unwrap().to_string(),
        "7.0;tcp://127.0.0.1:5"
    );

    std::fs::remove_file(&path).unwrap();
    let error = Uri::from_file(&path).unwrap_err();
    assert!(matches!(error, Error::UriFile { .. }));
    assert!(error.to_string().contains(path.to_str().unwrap()));
}

proptest! {
    #[test]
    fn any_uri_survives_its_text(
        (jobid, vpid) in any::<(u32, u32)>(),
        ends in prop::collection::vec((any::<IpAddr>(), 0..3u16), 1..6),
    ) {
        let mut ends = ends.into_iter().map(SocketAddr::from);
        let name = ProcessName { jobid: JobId(jobid), vpid: Vpid(vpid) };
        let first = Uri::new(name, ends.next().unwrap());
        let uri = ends.fold(first, Uri::with_address);
        prop_assert_eq!(uri.to_string().parse::<Uri>().unwrap(), uri);
    }
}
