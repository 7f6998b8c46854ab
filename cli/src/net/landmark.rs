//! Tells a frame header from other bytes, with no stream position to go by.

pub(super) const HEADER_LEN: usize = 64;
/// The header up to its kind, which is enough to place a frame that the snap length cut.
pub(super) const ESSENTIAL_LEN: usize = 29;
/// The header without its padding.
pub(super) const SIGNIFICANT_LEN: usize = 61;

const MAX_PAYLOAD_LEN: u32 = 256 << 20;
const MAX_TAG: u32 = 0xffff;
const IDENT: u8 = 1;
const PROBE: u8 = 2;
const MESSAGE: u8 = 4;
const MODULES: [&[u8]; 4] = [b"radix", b"binomial", b"direct", b"debruijn"];

/// How many bytes, at least one, can be passed over without missing a convincing candidate.
pub(super) fn distance_to_next(bytes: &[u8]) -> usize {
    let kinds = bytes.get(ESSENTIAL_LEN..).unwrap_or_default();
    1 + memchr::memchr2(IDENT, MESSAGE, kinds).unwrap_or(kinds.len())
}

/// Bytes that may be the start of a frame. Its tests judge as much as there is to see.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    fixed: &'a [u8; ESSENTIAL_LEN],
    rest: &'a [u8],
}

impl<'a> Candidate<'a> {
    pub(super) fn at(bytes: &'a [u8]) -> Option<Self> {
        bytes
            .split_first_chunk()
            .map(|(fixed, rest)| Self { fixed, rest })
    }

    pub(super) fn frame_len(self) -> usize {
        HEADER_LEN.saturating_add(self.payload_len() as usize)
    }

    /// Whether there is enough to see for every test.
    pub(super) fn is_in_full_view(self) -> bool {
        ESSENTIAL_LEN + self.rest.len() >= self.frame_len().min(HEADER_LEN + 4)
    }

    /// The mild test, for where a header is due.
    pub(super) fn is_sane(self) -> bool {
        (IDENT..=MESSAGE).contains(&self.kind())
            && self.payload_len() <= MAX_PAYLOAD_LEN
            && self
                .module()
                .iter()
                .take_while(|&&byte| byte != 0)
                .all(u8::is_ascii_graphic)
    }

    /// The strict test, for anywhere in any stream.
    #[inline]
    pub(super) fn is_convincing(self) -> bool {
        match self.kind() {
            IDENT => self.is_ident(),
            MESSAGE => self.is_message(),
            _ => false,
        }
    }

    /// Whether this is how a control connection starts.
    pub(super) fn is_greeting(self) -> bool {
        match self.kind() {
            IDENT => self.is_ident(),
            PROBE => self.is_bare() && self.payload_len() == 0,
            _ => false,
        }
    }

    fn is_ident(self) -> bool {
        let has_version = match self.payload() {
            [0, 0 | 1, digit, b'.', ..] => digit.is_ascii_digit(),
            seen => seen.len() < 4,
        };
        self.is_bare() && (8..=64).contains(&self.payload_len()) && has_version
    }

    fn is_message(self) -> bool {
        if !(self.has_names() && (1..=MAX_TAG).contains(&self.word(16)) && self.is_sane()) {
            return false;
        }
        let starts_with_count = match self.payload() {
            [0, 0, 0, 1, ..] | [9, 0, 0, 0, ..] => true,
            seen => seen.len() < 4 && self.payload_len() > 0,
        };
        MODULES.iter().any(|module| self.names_module(module))
            || (self.names_module(b"")
                && matches!(self.word(20), 0 | u32::MAX)
                && starts_with_count)
    }

    /// Handshakes have names, but no tag and no routing module.
    fn is_bare(self) -> bool {
        self.has_names() && self.word(16) == 0 && self.names_module(b"")
    }

    fn has_names(self) -> bool {
        self.word(0) != 0 && self.word(8) != 0
    }

    fn names_module(self, name: &[u8]) -> bool {
        let padded = name.iter().chain(std::iter::repeat(&0));
        self.module()
            .iter()
            .zip(padded)
            .all(|(seen, due)| seen == due)
    }

    fn word(self, offset: usize) -> u32 {
        u32::from_be_bytes(self.fixed.as_chunks().0[offset / 4])
    }

    fn payload_len(self) -> u32 {
        self.word(24)
    }

    fn kind(self) -> u8 {
        self.fixed[28]
    }

    fn module(self) -> &'a [u8] {
        &self.rest[..self.rest.len().min(SIGNIFICANT_LEN - ESSENTIAL_LEN)]
    }

    fn payload(self) -> &'a [u8] {
        let after_header = self
            .rest
            .get(HEADER_LEN - ESSENTIAL_LEN..)
            .unwrap_or_default();
        &after_header[..after_header.len().min(self.payload_len() as usize)]
    }
}
