//! Any file into `dss capture` and `dss diagnose`. How it is cut into pieces must not matter, and nothing that is
//! printed may drive a terminal.

#![no_main]

use dss_cli::launch::{Course, Interpreter, Summary, Totals, Whole, timeline};
use dss_cli::net::{Report, Sniffer, Traffic};
use dss_cli::pmix::Conversations;
use dss_cli::{Env, paint, text};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let (frames, report) = sniff(file, usize::MAX);
    let (same_frames, same_report) = sniff(file, 4 + file.len() % 251);
    assert_eq!(
        (&frames, report.warnings()),
        (&same_frames, same_report.warnings())
    );

    let (mut interpreter, mut course, mut totals) = <(Interpreter, Course, Totals)>::default();
    let (mut shown, painter) = (Vec::new(), paint::Painter::default());
    let env = [Env::Hidden, Env::Shown][file.len() % 2];
    let mut conversations = Conversations::new(env);
    for traffic in frames {
        let event = match traffic {
            Traffic::Control(frame) => interpreter.interpret(frame),
            Traffic::Pmix(stretch) => {
                let shown = conversations.interpret(stretch, Default::default(), |event| {
                    shown.extend(event.line(painter).bytes());
                    event.write_body(&mut shown, painter)?;
                    event.write_json(&mut shown)
                });
                shown.unwrap();
                continue;
            }
        };
        let Ok(event) = event else { continue };
        shown.extend(timeline::line(painter, &event).bytes());
        let whole = Whole::of(&event, env);
        whole.write_body(&mut shown, painter).unwrap();
        whole.write_json(&mut shown).unwrap();
        totals.count(&event);
        if course.observe(&event).is_err() {
            return;
        }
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

fn sniff(file: &[u8], piece_len: usize) -> (Vec<Traffic>, Report) {
    let mut sniffer = Sniffer::new(true);
    let mut frames: Vec<_> = file
        .chunks(piece_len)
        .flat_map(|piece| sniffer.push(piece))
        .collect();
    let (last, report) = sniffer.finish();
    frames.extend(last);
    (frames, report)
}
