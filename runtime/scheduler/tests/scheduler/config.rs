//! Reading the configuration.

use scheduler::{Config, Envelope, JobSpec, Kind, Policy, Quanta, Request};

#[test]
fn the_shipped_configuration_gives_each_kind_a_class() {
    let config = Config::default();
    let spec = |kind| JobSpec::new(1, kind, "u", config.defaults());
    let classes = [Kind::Job, Kind::Service, Kind::Reservation].map(|kind| spec(kind).class);
    assert_eq!(classes, ["normal", "fixed", "reserve"]);
    assert_eq!(config.class("reserve").unwrap().policy, Policy::Reserve);
    let job = spec(Kind::Job);
    assert_eq!((job.items, job.threads, job.memory_gb), (10, 1, 4));
    assert_eq!(config.share_order(4), Quanta(4));
}

#[test]
fn a_bad_configuration_names_its_fault() {
    for (text, cause) in [
        ("", "missing field `classes`"),
        ("classes.a = {}\nquantum_gb = 0", "line 2: invalid value"),
        ("classes.a = { wieght = 1 }", "unknown field `wieght`"),
        (
            "classes.a = { policy = 'lottery' }",
            "unknown variant `lottery`",
        ),
        ("classes.a = { weight = 0 }", "class a has a weight of 0"),
        (
            "classes.a = { allotment_gb = 1 }",
            "allotment_gb does not apply",
        ),
        (
            "classes.a = { policy = 'reserve', cap_gb = 1 }",
            "cap_gb does not apply",
        ),
        (
            "classes = { a = {}, b = { policy = 'reserve' } }",
            "a and b have one priority",
        ),
        (
            "classes.a = {}\ndefaults.reserve_class = 'a'",
            "a is not a reserve class",
        ),
        ("classes.a = {}\ndefaults.threads = 0", "must be at least 1"),
    ] {
        let message = text.parse::<Config>().unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn no_debug_output_or_error_shows_a_credential() {
    let parsed = |line| {
        format!(
            "{:?}",
            format!("classes.a = {{}}\n{line}").parse::<Config>()
        )
    };
    let envelope = Envelope {
        user: "ops".into(),
        credential: "8675309".into(),
        request: Request::Load,
    };
    for (text, shown) in [
        (format!("{envelope:?}"), "ops"),
        (parsed("admins.ops = '8675309'"), "ops"),
        (parsed("admins.ops = 8675309"), "line 2: `admins` must"),
        (parsed("admins = '8675309'"), "line 2: `admins` must"),
        (parsed("admins.ops = x8675309"), "line 2"),
    ] {
        assert!(text.contains(shown) && !text.contains("8675309"), "{text}");
    }
}
