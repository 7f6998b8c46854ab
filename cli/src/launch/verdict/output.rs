//! A verdict as text, and as JSON.

use std::io::{self, Write};

use serde::{Serialize, Serializer};

use super::{Cause, MAX_FINDINGS, Outcome, Verdict};
use crate::paint::{ERROR, FAINT, HEADING, Painter};
use crate::text::Count;

impl Verdict<'_> {
    pub fn write_text(&self, out: &mut impl Write, painter: Painter) -> io::Result<()> {
        for (index, (run, ruling)) in self.rulings.iter().enumerate().take(MAX_FINDINGS) {
            let launch = match run {
                Some(run) if self.rulings.len() > 1 => format!("launch of {}", run.mpirun),
                _ => "launch".into(),
            };
            let headline = match ruling.outcome {
                Outcome::Succeeded => format!("The {launch} succeeded."),
                Outcome::Unknown => format!("The capture cannot tell how the {launch} ended."),
                Outcome::Hung => format!("The {launch} hung."),
                Outcome::Failed => format!("The {launch} failed."),
            };
            let gap = if index > 0 { "\n" } else { "" };
            writeln!(out, "{gap}{}", painter.paint(HEADING, headline))?;
            for finding in &ruling.findings {
                let (cause, seconds) = (
                    painter.paint(ERROR, finding.cause.name()),
                    self.course.seconds(finding.time),
                );
                writeln!(out, "\n{cause} at {seconds:.3} s: {}", finding.text)?;
                for sighting in &finding.evidence {
                    writeln!(out, "{}", painter.paint(FAINT, &sighting.line))?;
                }
                writeln!(out, "Check {}", finding.advice)?;
            }
            if let Some(note) = &ruling.note {
                writeln!(
                    out,
                    "{}{note}",
                    if ruling.findings.is_empty() { "" } else { "\n" }
                )?;
            }
        }
        match self.rulings.len().saturating_sub(MAX_FINDINGS) {
            0 => Ok(()),
            more => writeln!(
                out,
                "\nThe capture has {} besides.",
                Count(more, "other mpirun")
            ),
        }
    }
}

#[derive(Serialize)]
struct Record<'a> {
    outcome: Outcome,
    findings: Vec<FindingRecord<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'a str>,
}

#[derive(Serialize)]
struct FindingRecord<'a> {
    cause: Cause,
    daemon: Option<u32>,
    host: Option<String>,
    time: f64,
    text: &'a str,
    frames: Vec<&'a str>,
    advice: String,
}

impl Serialize for Verdict<'_> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        let findings = self
            .rulings
            .iter()
            .take(MAX_FINDINGS)
            .flat_map(|(run, ruling)| {
                ruling.findings.iter().map(|finding| FindingRecord {
                    cause: finding.cause,
                    daemon: finding.daemon,
                    host: run
                        .zip(finding.daemon)
                        .and_then(|(run, daemon)| run.host(daemon)),
                    time: self.course.seconds(finding.time),
                    text: &finding.text,
                    frames: Vec::from_iter(
                        finding
                            .evidence
                            .iter()
                            .map(|sighting| sighting.line.trim_start()),
                    ),
                    advice: format!("Check {}", finding.advice),
                })
            });
        let (_, worst) = &self.rulings[0];
        let (outcome, findings, note) = (worst.outcome, findings.collect(), worst.note.as_deref());
        Record {
            outcome,
            findings,
            note,
        }
        .serialize(json)
    }
}
