//! If two schemas are judged compatible, the values of each arrive as the other. Every pair of a batch
//! is tried, which includes each declaration with its older and its changed version.

use fastrand::Rng;
use opal_dss::schema_file::SchemaFile;
use opal_dss::{Coding, Mode};

use super::case::{Case, Subject};
use super::report::Report;
use super::{Verdict, breach, round_trip, shown};
use crate::model::{draw, meaning};
use crate::support::Form;

const VALUES: usize = 30;

pub(super) fn check<D: Coding>(subjects: &[Subject<D>], rng: &mut Rng, report: &mut Report) {
    let files = Vec::from_iter(
        subjects
            .iter()
            .map(|subject| SchemaFile::from(subject.codec.dynamic)),
    );
    for (index, (old, old_file)) in subjects.iter().zip(&files).enumerate() {
        for (new, new_file) in subjects.iter().zip(&files).skip(index + 1) {
            let verdict = old_file
                .compare(new_file)
                .is_compatible()
                .then(|| send(*old, *new, rng).and_then(|()| send(*new, *old, rng)));
            report.add_pair([old.declaration, new.declaration], verdict);
        }
    }
}

fn send<D: Coding>(subject: Subject<D>, to: Subject<D>, rng: &mut Rng) -> Verdict {
    for mode in [Mode::Plain, Mode::Described].repeat(VALUES) {
        let value = &draw::declared(subject.declaration, 0, rng);
        let case = Case {
            subject,
            mode,
            form: Form::Alone,
            value,
        };
        let Some(bytes) = round_trip::check(&case)? else {
            continue;
        };
        let sent = meaning::of_declared(subject.declaration, &case.expected());
        let read = case
            .load(to, &bytes)
            .map(|read| meaning::of_declared(to.declaration, &read));
        if !read
            .as_ref()
            .is_ok_and(|read| meaning::is_alike(&sent, read))
        {
            return breach!(
                "an upgrade passes, and a value does not arrive",
                "{} {mode}\nsent {sent}\nread {}",
                D::NAME,
                shown(&read)
            );
        }
    }
    Ok(())
}
