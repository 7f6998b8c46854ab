//! Reads an INI file. The parser gets one line at a time, so that every error can name its line,
//! and so that a line with no `=` is not taken for the start of the next line's key.

use ini::{Ini, ParseOption};

/// One `Key = value`, and where it is.
pub(super) struct Entry {
    pub line: usize,
    pub section: String,
    pub key: String,
    pub value: String,
}

pub(super) fn parse(text: &str) -> Result<Vec<Entry>, String> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let mut lines = (1..).zip(text.split(['\n', '\r']));
    let (mut entries, mut section) = (Vec::new(), None);
    while let Some((line, text)) = lines.next() {
        let mut text = text.trim_start().to_owned();
        if text.starts_with(['#', ';']) {
            continue;
        }
        while text.ends_with('\\')
            && let Some((_, continuation)) = lines.next()
        {
            text = format!("{text}\n{continuation}");
        }
        let verbatim = ParseOption {
            enabled_quote: false,
            enabled_escape: false,
            ..Default::default()
        };
        let ini = Ini::load_from_str_opt(&text, verbatim)
            .map_err(|_| format!("line {line}: expected `[Section]` or `Key = value`"))?;
        for (header, settings) in &ini {
            section = header.map(str::to_owned).or(section);
            for (key, value) in settings {
                let homeless = || format!("line {line}: {key} is in no section");
                entries.push(Entry {
                    line,
                    section: section.clone().ok_or_else(homeless)?,
                    key: key.into(),
                    value: value.into(),
                });
            }
        }
    }
    Ok(entries)
}
