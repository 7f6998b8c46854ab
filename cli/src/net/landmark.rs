//! Tells a frame header from other bytes, with no stream position to go by.

use opal_rml::frame::{Kind, ModuleName};
use opal_rml::{orte, prrte};

/// The bytes after the two names: the tag, the sequence number, the length and the kind. They are
/// enough to find the end of a frame whose header the snap length cut.
const ESSENTIAL_LEN: usize = 13;
const MODULE_LEN: usize = ModuleName::FIELD_LEN;
/// The bytes after the essential ones: the routing module, and padding.
const REST_LEN: usize = orte::Header::LEN - 2 * orte::Header::NAME_LEN - ESSENTIAL_LEN;
const NSPACE_LEN: usize = prrte::Header::NSPACE_LEN;

const MAX_PAYLOAD_LEN: u32 = 256 << 20;
const MAX_TAG: u32 = 0xffff;
const IDENT: u8 = Kind::Ident as u8;
const PROBE: u8 = Kind::Probe as u8;
const MESSAGE: u8 = Kind::Message as u8;
const MODULES: [&[u8]; 4] = [b"radix", b"binomial", b"direct", b"debruijn"];

/// Which runtime wrote a stream. Their headers differ only in the two names at the front.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Generation {
    /// Open MPI 3.1 and 4.
    Orte,
    /// Open MPI 5.
    Prrte,
}

impl Generation {
    pub(super) const ALL: [Self; 2] = [Self::Orte, Self::Prrte];

    fn name_len(self) -> usize {
        match self {
            Self::Orte => orte::Header::NAME_LEN,
            Self::Prrte => prrte::Header::NAME_LEN,
        }
    }

    pub(super) fn header_len(self) -> usize {
        match self {
            Self::Orte => orte::Header::LEN,
            Self::Prrte => prrte::Header::LEN,
        }
    }

    /// How many bytes, at least one, can be passed over without missing a convincing candidate.
    pub(super) fn distance_to_next(self, bytes: &[u8]) -> usize {
        let kinds = bytes
            .get(2 * self.name_len() + ESSENTIAL_LEN..)
            .unwrap_or_default();
        1 + memchr::memchr2(IDENT, MESSAGE, kinds).unwrap_or(kinds.len())
    }

    /// Whether a connection could start with these bytes, however few. This rejects other protocols
    /// early, without waiting for a header's worth of bytes that may never come.
    pub(super) fn could_open(self, bytes: &[u8]) -> bool {
        self == Self::Orte || bytes.is_empty() || is_nspace(&bytes[..bytes.len().min(NSPACE_LEN)])
    }
}

/// Whether this looks like a PMIx namespace: visible text, and then nothing but zeros.
fn is_nspace(field: &[u8]) -> bool {
    let len = field
        .iter()
        .take_while(|byte| byte.is_ascii_graphic())
        .count();
    (1..NSPACE_LEN).contains(&len) && field[len..].iter().all(|&byte| byte == 0)
}

/// Bytes that may be the start of a frame. The header may be incomplete, and each test checks only
/// the bytes that are there.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    generation: Generation,
    names: &'a [u8],
    fixed: &'a [u8; ESSENTIAL_LEN],
    rest: &'a [u8],
}

impl<'a> Candidate<'a> {
    pub(super) fn at(bytes: &'a [u8], generation: Generation) -> Option<Self> {
        let (names, rest) = bytes.split_at_checked(2 * generation.name_len())?;
        let (fixed, rest) = rest.split_first_chunk()?;
        Some(Self {
            generation,
            names,
            fixed,
            rest,
        })
    }

    pub(super) fn frame_len(self) -> usize {
        self.generation
            .header_len()
            .saturating_add(self.payload_len() as usize)
    }

    /// Whether all of the header but its padding can be seen.
    pub(super) fn has_whole_header(self) -> bool {
        self.rest.len() >= MODULE_LEN
    }

    /// Whether the header and the start of the payload are there, so that every test is complete.
    pub(super) fn is_in_full_view(self) -> bool {
        self.rest.len() >= REST_LEN + self.payload_len().min(4) as usize
    }

    /// The lenient test, for a position where a header is expected.
    pub(super) fn is_sane(self) -> bool {
        let mut module = self.module().iter().take_while(|&&byte| byte != 0);
        (IDENT..=MESSAGE).contains(&self.kind())
            && self.payload_len() <= MAX_PAYLOAD_LEN
            && module.all(u8::is_ascii_graphic)
            && (self.generation == Generation::Orte || self.has_names())
    }

    /// The strict test, for searching at any position of an unknown stream.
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
        (8..=64).contains(&self.payload_len()) && has_version && self.is_bare()
    }

    fn is_message(self) -> bool {
        if !((1..=MAX_TAG).contains(&self.tag()) && self.has_names() && self.is_sane()) {
            return false;
        }
        let is_unrouted = self.names_module(b"") && matches!(self.sequence(), 0 | u32::MAX);
        let starts_with_count = match self.payload() {
            [0, 0, 0, 1, ..] | [9, 0, 0, 0, ..] => true,
            seen => seen.len() < 4 && self.payload_len() > 0,
        };
        match self.generation {
            Generation::Orte => {
                MODULES.iter().any(|module| self.names_module(module))
                    || is_unrouted && starts_with_count
            }
            Generation::Prrte => is_unrouted,
        }
    }

    /// Handshakes have names, but no tag and no routing module.
    fn is_bare(self) -> bool {
        self.tag() == 0 && self.names_module(b"") && self.has_names()
    }

    fn has_names(self) -> bool {
        let mut names = self.names.chunks(self.generation.name_len());
        match self.generation {
            Generation::Orte => names.all(|name| name[..4] != [0; 4]),
            Generation::Prrte => names.all(|name| is_nspace(&name[..NSPACE_LEN])),
        }
    }

    fn names_module(self, name: &[u8]) -> bool {
        let padded = name.iter().chain(std::iter::repeat(&0));
        self.module()
            .iter()
            .zip(padded)
            .all(|(seen, due)| seen == due)
    }

    fn word(self, index: usize) -> u32 {
        u32::from_be_bytes(self.fixed.as_chunks().0[index])
    }

    fn tag(self) -> u32 {
        self.word(0)
    }

    fn sequence(self) -> u32 {
        self.word(1)
    }

    fn payload_len(self) -> u32 {
        self.word(2)
    }

    fn kind(self) -> u8 {
        self.fixed[12]
    }

    fn module(self) -> &'a [u8] {
        &self.rest[..self.rest.len().min(MODULE_LEN)]
    }

    fn payload(self) -> &'a [u8] {
        let after_header = self.rest.get(REST_LEN..).unwrap_or_default();
        &after_header[..after_header.len().min(self.payload_len() as usize)]
    }
}
