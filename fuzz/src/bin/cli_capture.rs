//! Any file into `dss capture` and `dss diagnose`. How it is cut into pieces must not matter, and nothing that is
//! printed may drive a terminal.

#![no_main]

use dss_cli::launch::{Course, Interpreter, Summary, Totals, timeline};
use dss_cli::net::{RawFrame, Report, Sniffer};
use dss_cli::{paint, text};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let (frames, report) = sniff(file, usize::MAX);
    let (same_frames, same_report) = sniff(file, 4 + file.len() % 251);
    assert_eq!(
        (&frames, report.warnings()),
        (&same_frames, same_report.warnings())
    );

    let (mut interpreter, mut course, mut totals) = <(Interpreter, Course, Totals)>::default();
    let (mut shown, painter) = (Vec::new(), paint::Painter::default());
    for event in frames
        .into_iter()
        .filter_map(|frame| interpreter.interpret(frame).ok())
    {
        shown.extend(timeline::line(painter, &event).bytes());
        timeline::write_body(&mut shown, painter, &event).unwrap();
        timeline::write_json(&mut shown, &event).unwrap();
        totals.count(&event);
        course.observe(&event);
    }
    course.finish(&interpreter, &report);
    let summary = Summary::new(totals, &course, &[]);
    summary.write_text(&mut shown, painter).unwrap();
    assert!(
        !str::from_utf8(&shown)
            .unwrap()
            .contains(|c| c != '\n' && text::is_unsafe(c))
    );
});

fn sniff(file: &[u8], piece_len: usize) -> (Vec<RawFrame>, Report) {
    let mut sniffer = Sniffer::default();
    let mut frames: Vec<_> = file
        .chunks(piece_len)
        .flat_map(|piece| sniffer.push(piece))
        .collect();
    let (last, report) = sniffer.finish();
    frames.extend(last);
    (frames, report)
}
