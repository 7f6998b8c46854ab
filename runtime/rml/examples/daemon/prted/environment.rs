//! The environment variables that a launch message sets, besides the app's own.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

use opal_rml::opal_dss::pmix::Value;
use opal_rml::opal_dss::prrte::{App, AttributeKey, Attributes};
use opal_rml::prrte::message::Launch;

/// Applies PMIx's settings, then the job's `-x` options, then the app's.
pub(super) fn apply(launch: &Launch, app: &App, command: &mut Command) {
    fn under(key: AttributeKey, attributes: &Attributes) -> impl Iterator<Item = &Value> {
        let found = attributes
            .iter()
            .filter(move |attribute| attribute.key == key);
        found.map(|attribute| &attribute.value)
    }
    let prepared = launch.setup.0.iter().flatten();
    let values = prepared
        .filter(|info| info.key == "pmix.envar.set")
        .map(|info| &info.value)
        .chain(under(AttributeKey::JOB_SET_ENVAR, &launch.job.attributes))
        .chain(under(AttributeKey::APP_SET_ENVAR, &app.attributes));
    for value in values {
        if let Value::Envar(variable) = value {
            let [name, value] =
                [&variable.envar, &variable.value].map(|text| OsStr::from_bytes(text.as_bytes()));
            command.env(name, value);
        }
    }
}
