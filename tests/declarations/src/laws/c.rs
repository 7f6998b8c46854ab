//! Values go through generated C and the installed libraries, and come back equal.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::{fs, io};

use fastrand::Rng;
use opal_dss::schema_file::SchemaFile;
use opal_dss::{Coding, Mode};

use super::case::{Case, Subject};
use super::{readers, round_trip, shown};
use crate::model::draw;
use crate::support::{Form, Value};

const VALUES: usize = 20;
const DAMAGED_COPIES: usize = 3;

/// Bytes for C to unpack and pack again, which are those of a value unless they are damaged.
struct Letter<'a, D: Coding> {
    subject: Subject<'a, D>,
    index: usize,
    bytes: Vec<u8>,
    is_whole: bool,
}

/// Writes the code into `folder`, builds it with the script there, and prints what became of the types.
pub(super) fn check<D: Coding>(
    subjects: &[Subject<D>],
    folder: &Path,
    rng: &mut Rng,
) -> io::Result<()> {
    let (accepted, refusals) = write_code(subjects, &folder.join(D::NAME))?;
    output(Command::new(folder.join("build")).arg(D::NAME))?;
    let mut returned = 0;
    for mode in [Mode::Plain, Mode::Described] {
        let letters = Vec::from_iter(
            accepted
                .iter()
                .enumerate()
                .flat_map(|(index, subject)| letters(*subject, index, mode, rng)),
        );
        let lines = letters
            .iter()
            .map(|letter| format!("{} x{}\n", letter.index, hex::encode(&letter.bytes)));
        fs::write(folder.join("letters"), String::from_iter(lines))?;
        let answers = output(Command::new(folder.join("run")).args([D::NAME, &mode.to_string()]))?;
        if answers.lines().count() != letters.len() {
            return Err(io::Error::other("C did not answer every value"));
        }
        for (letter, answer) in letters.iter().zip(answers.lines()) {
            returned += usize::from(judge(letter, mode, answer).map_err(io::Error::other)?);
        }
    }
    println!(
        "c {}: {} of {} declarations, {returned} values came back",
        D::NAME,
        accepted.len(),
        subjects.len()
    );
    refusals
        .iter()
        .for_each(|(reason, count)| println!("c {}: {count} refused: {reason}", D::NAME));
    Ok(())
}

/// How many types are refused for each reason.
type Reasons = BTreeMap<String, usize>;

/// Returns the types that have code, and why the others have none.
fn write_code<'a, D: Coding>(
    subjects: &[Subject<'a, D>],
    folder: &Path,
) -> io::Result<(Vec<Subject<'a, D>>, Reasons)> {
    let (mut accepted, mut reasons, mut table) =
        (Vec::new(), BTreeMap::new(), [String::new(), String::new()]);
    fs::create_dir_all(folder)?;
    for subject in subjects {
        let (file, name) = (
            SchemaFile::from(subject.codec.dynamic),
            format!("w{}", accepted.len()),
        );
        match file.to_c(&name) {
            Ok(code) => {
                fs::write(folder.join(format!("{name}.h")), code.header)?;
                fs::write(folder.join(format!("{name}.c")), code.source)?;
                let json = file.to_json();
                let root = json
                    .split('"')
                    .skip_while(|word| *word != "root")
                    .nth(2)
                    .unwrap_or_default();
                _ = writeln!(table[0], "#include \"{name}.h\"\nECHO({name}_{root})");
                _ = write!(table[1], "echo_{name}_{root}, ");
                accepted.push(*subject);
            }
            Err(refusals) => {
                for reason in
                    BTreeSet::from_iter(refusals.iter().map(|refusal| in_general(&refusal.reason)))
                {
                    *reasons.entry(reason).or_default() += 1;
                }
            }
        }
    }
    fs::write(
        folder.join("table.h"),
        format!(
            "{}static echo_t *const ECHOES[] = {{{}NULL}};\n",
            table[0], table[1]
        ),
    )?;
    Ok((accepted, reasons))
}

fn in_general(reason: &str) -> String {
    let general = ["is Rust code", "has a type id"]
        .into_iter()
        .find(|general| reason.contains(general));
    general.unwrap_or(reason).into()
}

fn letters<'a, D: Coding>(
    subject: Subject<'a, D>,
    index: usize,
    mode: Mode,
    rng: &mut Rng,
) -> Vec<Letter<'a, D>> {
    let mut letters = Vec::new();
    for _ in 0..VALUES {
        let value = &draw::declared(subject.declaration, 0, rng);
        if let Ok(Some(bytes)) = round_trip::check(&Case {
            subject,
            mode,
            form: Form::Alone,
            value,
        }) {
            let damaged = (0..DAMAGED_COPIES).map(|_| (readers::damaged(&bytes, rng), false));
            let all = damaged.chain([(bytes.clone(), true)]);
            letters.extend(all.map(|(bytes, is_whole)| Letter {
                subject,
                index,
                bytes,
                is_whole,
            }));
        }
    }
    letters
}

/// Returns whether a value came back. Damaged bytes need not, but what Rust reads in them must not change.
fn judge<D: Coding>(letter: &Letter<D>, mode: Mode, answer: &str) -> Result<bool, String> {
    let case = Case {
        subject: letter.subject,
        mode,
        form: Form::Alone,
        value: &Value::Absent,
    };
    let sent = case.load(letter.subject, &letter.bytes);
    let back = hex::decode(answer)
        .ok()
        .map(|bytes| case.load(letter.subject, &bytes));
    match &back {
        Some(back) if *back == sent => Ok(letter.is_whole),
        _ if !letter.is_whole && (sent.is_err() || back.is_none()) => Ok(false),
        // An older record may lack a field that its own rule calls for, and C does not write such a record.
        None if answer.starts_with("pack") && may_lack_a_field(letter.subject) => Ok(false),
        _ => Err(format!(
            "{} (w{}) changes in C, {} {mode}\n{}\nbytes {}\nC     {answer}\nsent {}\nback {}",
            letter.subject.declaration.name,
            letter.index,
            D::NAME,
            letter.subject.declaration,
            hex::encode(&letter.bytes),
            shown(&sent),
            back.as_ref().map_or("nothing".into(), shown),
        )),
    }
}

fn may_lack_a_field<D: Coding>(subject: Subject<D>) -> bool {
    let json = subject.codec.dynamic.to_json();
    let is_ruled = |field: &str| {
        [r#""by": "when""#, r#""field":"#, r#""computed":"#]
            .iter()
            .any(|rule| field.contains(rule))
    };
    json.lines()
        .any(|field| field.contains(r#""default":"#) && is_ruled(field))
}

fn output(command: &mut Command) -> io::Result<String> {
    let output = command.output()?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into()),
        false => Err(io::Error::other(format!(
            "{command:?} failed:\n{}",
            String::from_utf8_lossy(&output.stderr)
        ))),
    }
}
