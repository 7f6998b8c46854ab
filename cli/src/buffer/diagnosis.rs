//! Explains why bytes did not unpack.

use opal_dss::{Buffer, Bytes, Coding, Error, ErrorKind, Hint, Mode, Opal, Pmix, PmixV3};

use super::{Dialect, Reading, Speech};
use crate::text::Hex;
use crate::tree::Env;

/// How many bytes are shown on either side of a fault.
const CONTEXT: usize = 10;

/// Describes an error: its kind, offset and path, the bytes around it, and a likely cause.
pub fn explain(error: &Error, bytes: &[u8], cause: &str, env: Env) -> String {
    let offset = error.offset().unwrap_or(0).min(bytes.len());
    let mut text = format!(
        "{}\n  offset: {offset} ({offset:#x}) of {}",
        error.kind(),
        bytes.len()
    );
    if !error.path().is_empty() {
        text += &format!("\n  path:   {}", error.path());
    }
    if env == Env::Shown {
        text += &format!("\n  bytes:  {}", around(bytes, offset).trim());
    }
    format!("{text}\n  likely: {cause}")
}

fn around(bytes: &[u8], offset: usize) -> String {
    let (before, after) = bytes.split_at(offset);
    let before = Hex(&before[offset.saturating_sub(CONTEXT)..]);
    match after {
        [] => format!("{before:#} [end]"),
        [first, rest @ ..] => format!(
            "{before:#} [{first:02x}] {:#}",
            Hex(&rest[..rest.len().min(CONTEXT)])
        ),
    }
}

/// The likeliest cause of an error. `has_types` says whether the user gave `--types`.
pub fn likely_cause<D: Speech>(error: &Error, buffer: &Buffer<D>, has_types: bool) -> String {
    let is_described = buffer.mode() == Mode::Described;
    if let Some(cause) = mistaken_identity::<D>(&buffer.clone().into_remaining()) {
        return cause.into();
    }
    match (error.hint(), error.kind()) {
        (Some(hint @ Hint::LooksDescribed), _) => format!("{hint}: try --mode described"),
        (Some(hint @ Hint::LooksPlain), _) => format!("{hint}: try --mode plain with --types"),
        (Some(hint @ Hint::LooksPmixV3), _) => format!("{hint}: try --dialect pmix-v3"),
        (Some(hint @ Hint::LooksPmix), _) => format!("{hint}: try --dialect pmix"),
        (Some(hint), _) => hint.to_string(),
        (_, ErrorKind::End) => {
            "--types names more calls than the sender packed, or the buffer was cut between calls"
                .into()
        }
        (_, ErrorKind::TrailingBytes { .. }) if is_described => {
            "--types names fewer calls than the sender packed: leave it out to see them all".into()
        }
        (_, ErrorKind::TrailingBytes { .. }) => {
            "--types names fewer calls than the sender packed, or a wrong type".into()
        }
        (_, ErrorKind::TypeMismatch { .. }) if has_types && !error.path().contains(['.', '[']) => {
            "--types differs from what the sender packed: leave it out to see that".into()
        }
        _ if is_described => cause_in_known_types(error).into(),
        _ => format!(
            "--types differs from what the sender packed; or else {}",
            cause_in_known_types(error)
        ),
    }
}

/// The likeliest cause of an error when a schema file gave the types.
pub(crate) fn cause_under_schema(error: &Error) -> &'static str {
    match error.kind() {
        ErrorKind::TrailingBytes { .. } => {
            "more follows the schema's root: name each value with --types"
        }
        ErrorKind::Invalid(_) => {
            "what the error says; only Rust can read a field that a schema file cannot describe"
        }
        _ => {
            "the schema is of another type or version than the sender's, or the bytes are cut or damaged"
        }
    }
}

/// The likeliest cause of an error when the expected types are known to be right.
pub(crate) fn cause_in_known_types(error: &Error) -> &'static str {
    match error.kind() {
        ErrorKind::End | ErrorKind::Truncated { .. } => {
            "the buffer was cut short, or a length in it is damaged"
        }
        ErrorKind::UnknownType(_) => {
            "the sender has a type of its own, which --schema can describe, or the bytes are damaged"
        }
        ErrorKind::LimitExceeded { .. } | ErrorKind::BadLength(_) => {
            "a count or a length is damaged"
        }
        _ => "the sender is of another version, or the bytes are damaged",
    }
}

/// Advice for bytes that are clearly something else: a capture, a gzip file or another dialect.
pub(crate) fn mistaken_identity<D: Speech>(bytes: &Bytes) -> Option<&'static str> {
    fn reads_as_described<D: Speech>(bytes: &Bytes) -> bool {
        !bytes.is_empty()
            && Reading::of(
                Buffer::from_bytes(D::default(), Mode::Described, bytes.clone()),
                None,
            )
            .fault
            .is_none()
    }
    let is_capture =
        pcap_parser::parse_pcap_header(bytes).is_ok() || bytes.starts_with(b"\n\r\r\n");
    match D::DIALECT {
        _ if is_capture => Some("this is a packet capture: try `dss capture`"),
        _ if bytes.starts_with(&[0x1f, 0x8b, 8]) => Some("this is a gzip file: inflate it first"),
        Dialect::Opal | Dialect::PmixV3 if reads_as_described::<Pmix>(bytes) => {
            Some("this is a PMIx buffer: try --dialect pmix")
        }
        Dialect::Opal | Dialect::Pmix if reads_as_described::<PmixV3>(bytes) => {
            Some("this is a buffer of PMIx 3: try --dialect pmix-v3")
        }
        Dialect::Pmix | Dialect::PmixV3 if reads_as_described::<Opal>(bytes) => {
            Some("this is a DSS buffer: try --dialect opal")
        }
        Dialect::Pmix if bytes.starts_with(&[0, 0, 0]) && Opal::detect_mode(bytes).is_some() => {
            Some(
                "this starts as a plain buffer of the DSS or of PMIx 3 does: try --dialect opal or pmix-v3",
            )
        }
        _ => None,
    }
}
