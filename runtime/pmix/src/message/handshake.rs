//! The first message in each direction. They are raw bytes, laid out as a plain DSS buffer lays out
//! bare fields.

use opal_dss::pmix::{Info, Proc, Status};
use opal_dss::{Bare, Decoder, Encoder, Framing, Opal, Pack, Tail, Text, Unpack};

use super::lists::Counted;
use super::wire::{Encoding, HeaderLen, Release, Wire};
use crate::error::{Error, Result};

/// The release of libpmix that our client and tool claim to be.
const RELEASE: &str = "5.0.8";

/// A client's first message: who it is, and how it encodes.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal, framing = bare)]
#[non_exhaustive]
pub struct Hello {
    /// The kind of credential: `native`, `none` or `munge`.
    #[dss(into = Word, from = Word)]
    pub security: Text,
    /// For `native`, the user and group ids that the client claims. It proves nothing.
    #[dss(count = u32)]
    pub credential: Vec<u8>,
    /// 0 for a rank that the launcher started, 3 for a tool that wants a name. 1 to 10 are other tools.
    pub kind: u8,
    /// Who a tool says it is.
    #[dss(when = *kind != 0)]
    pub user: Option<User>,
    /// The client's name, unless it has none yet.
    #[dss(when = !matches!(*kind, 1 | 2 | 3 | 6), into = Name, from = Name)]
    pub name: Option<Proc>,
    /// Its release of libpmix, such as `5.0.8`.
    #[dss(into = Word, from = Word)]
    pub version: Text,
    /// Its coding, such as `v41` or `v3`.
    #[dss(into = Word, from = Word)]
    pub coding: Text,
    /// Its buffer mode: 1 for plain, 2 for described.
    pub mode: u8,
    /// Where it looks for the job's data. With `hash` that comes over the socket.
    #[dss(into = Word, from = Word)]
    pub store: Text,
    #[cfg_attr(feature = "serde", serde(skip))]
    rest: Tail,
    #[dss(skip, default = HeaderLen::NATIVE)]
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) header_len: HeaderLen,
}

/// A user and a group, by number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct User {
    /// The user id.
    pub uid: u32,
    /// The group id.
    pub gid: u32,
}

impl User {
    fn current() -> Self {
        #[cfg(unix)]
        return Self {
            uid: rustix::process::geteuid().as_raw(),
            gid: rustix::process::getegid().as_raw(),
        };
        #[cfg(not(unix))]
        Self::default()
    }
}

impl Hello {
    /// The first bytes of every connection.
    pub(super) const MARK: [u8; 8] = [0xff; 8];

    /// Creates the hello of a rank of the current user, in the coding v41 and plain mode.
    pub fn of_rank(name: Proc) -> Self {
        let User { uid, gid } = User::current();
        Self {
            security: "native".into(),
            credential: [uid, gid].map(u32::to_ne_bytes).concat(),
            kind: 0,
            user: None,
            name: Some(name),
            version: RELEASE.into(),
            coding: "v41".into(),
            mode: 1,
            store: "hash".into(),
            rest: Tail::default(),
            header_len: HeaderLen::NATIVE,
        }
    }

    pub(crate) fn of_tool(infos: Vec<Info>) -> Result<Self> {
        let mut hello = Self::of_rank(Proc::default());
        (hello.kind, hello.user, hello.name) = (3, Some(User::current()), None);
        hello.rest = Tail(hello.wire()?.encoding.pack(&Counted(infos))?.into());
        Ok(hello)
    }

    /// Whether a TCP stream that starts with these bytes is a PMIx connection.
    pub fn starts(stream: &[u8]) -> bool {
        let names_security = |header_len: HeaderLen| {
            let body = stream.get(header_len as usize..).unwrap_or_default();
            ["native\0", "none\0", "munge\0"]
                .iter()
                .any(|name| body.starts_with(name.as_bytes()))
        };
        stream.starts_with(&Self::MARK)
            && (names_security(HeaderLen::Padded) || names_security(HeaderLen::Packed))
    }

    /// Returns how the rest of the connection is encoded. It fails for an unknown version, mode or
    /// coding, which includes the codings of libpmix 2.0 and older.
    pub fn wire(&self) -> Result<Wire> {
        let unknown = |what: &str, value: &dyn std::fmt::Debug| {
            Error::Protocol(format!("the hello has the unsupported {what} {value:?}"))
        };
        let release = self.version.to_str().and_then(Release::parse);
        let release = release.ok_or_else(|| unknown("version", &self.version))?;
        let is_v3 = match self.coding.as_bytes() {
            b"v21" | b"v3" => true,
            b"v4" | b"v41" | b"v51" | b"v61" => false,
            _ => return Err(unknown("coding", &self.coding)),
        };
        if !matches!(self.mode, 1 | 2) {
            return Err(unknown("buffer mode", &self.mode));
        }
        let encoding = Encoding {
            is_v3,
            is_described: self.mode == 2,
            has_tag_only_arrays: !is_v3 && release >= Release::TAG_ONLY_ARRAYS,
        };
        Ok(Wire {
            encoding,
            release,
            header_len: self.header_len,
        })
    }

    pub(crate) fn expects_verdict(&self) -> bool {
        self.wire().is_ok_and(|wire| wire.release.has_verdict())
    }

    /// Unpacks what a tool, or a rank from libpmix 6.1 on, adds about itself, such as `pmix.cmd.line`.
    pub fn infos(&self) -> Result<Vec<Info>> {
        // libpmix 4.2.2 sends one zero byte too many.
        if matches!(self.rest.0[..], [] | [0]) {
            return Ok(Vec::new());
        }
        let (Counted(infos), Tail(spare)) = self.wire()?.encoding.unpack(&self.rest.0)?;
        match spare[..] {
            [] | [0] => Ok(infos),
            _ => Err(Error::Protocol("the hello goes on after its infos".into())),
        }
    }

    /// Writes the whole message, with its header.
    pub fn encode(&self) -> Result<Vec<u8>> {
        let body = opal_dss::to_vec(self)?;
        let len = u32::try_from(body.len()).unwrap_or(u32::MAX);
        let header = [&Self::MARK[..], &len.to_ne_bytes(), &[0; 4]].concat();
        Ok([&header[..self.header_len as usize], &body].concat())
    }
}

/// The server's first message.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub enum Answer {
    /// The client is turned away.
    Refused {
        /// Why.
        status: Status,
    },
    /// A rank is accepted.
    Rank {
        /// Whether its credential was good. It is sent only before libpmix 2.2.3, and from 3.0 to 3.1.2.
        verdict: Option<Status>,
        /// A number that libpmix repeats in its headers, and that no server needs.
        index: u32,
    },
    /// A tool is accepted, if `verdict` is `SUCCESS`.
    Tool {
        /// Its new name, if it asked for one.
        name: Option<Proc>,
        /// The server's name.
        server: Proc,
        /// Whether its credential was good.
        verdict: Status,
    },
}

impl Answer {
    /// Writes the whole message, which has no header.
    pub fn encode(&self) -> Result<Vec<u8>> {
        let padded = PaddedName::try_from;
        Ok(match self {
            Self::Refused { status } => raw(status.0),
            Self::Rank {
                verdict: None,
                index,
            } => raw((0, index)),
            Self::Rank {
                verdict: Some(verdict),
                index,
            } => raw((0, verdict.0, index)),
            Self::Tool {
                name: None,
                server,
                verdict,
            } => raw((0, padded(server)?, verdict.0)),
            Self::Tool {
                name: Some(name),
                server,
                verdict,
            } => raw((0, padded(name)?, padded(server)?, verdict.0)),
        }?)
    }

    /// Reads the answer to `hello` and its length, or `None` if it has not all come yet.
    pub(super) fn decode(hello: &Hello, bytes: &[u8]) -> Option<(Self, usize)> {
        let mut reader = opal_dss::Reader::plain(bytes);
        let status = Status(reader.unpack::<Raw<i32>>().ok()?.value);
        let answer = if status != Status::SUCCESS {
            Self::Refused { status }
        } else if hello.kind == 0 {
            let verdict = match hello.expects_verdict() {
                true => Some(Status(reader.unpack::<Raw<i32>>().ok()?.value)),
                false => None,
            };
            let index = reader.unpack::<Raw<u32>>().ok()?.value;
            Self::Rank { verdict, index }
        } else {
            let mut next_name = || Some(reader.unpack::<PaddedName>().ok()?.into());
            Self::Tool {
                name: match hello.name {
                    None => Some(next_name()?),
                    Some(_) => None,
                },
                server: next_name()?,
                verdict: Status(reader.unpack::<Raw<i32>>().ok()?.value),
            }
        };
        Some((answer, reader.position()))
    }
}

#[derive(Pack, Unpack)]
#[dss(framing = bare)]
struct Raw<T> {
    value: T,
}

fn raw(value: impl Pack) -> opal_dss::Result<Vec<u8>> {
    opal_dss::to_vec(&Raw { value })
}

/// Text that ends at a NUL, with no length in front.
#[derive(Clone)]
struct Word(Text);

impl Pack for Word {
    fn pack_into<E: Encoder<Opal>, F: Framing>(&self, out: &mut E, _: F) -> opal_dss::Result<()> {
        if self.0.as_bytes().contains(&0) {
            return Err(opal_dss::Error::invalid("the text holds a NUL"));
        }
        let mut bytes = self.0.as_bytes().iter().chain(&[0]);
        bytes.try_for_each(|byte| out.pack(byte, Bare))
    }
}

impl<'de> Unpack<'de> for Word {
    fn unpack_from<R: Decoder<'de, Opal>, F: Framing>(
        input: &mut R,
        _: F,
    ) -> opal_dss::Result<Self> {
        let mut bytes = Vec::new();
        while let byte @ 1.. = input.unpack::<u8>(Bare)? {
            bytes.push(byte);
        }
        Ok(Self(bytes.into()))
    }
}

impl From<Text> for Word {
    fn from(text: Text) -> Self {
        Self(text)
    }
}

impl From<Word> for Text {
    fn from(word: Word) -> Self {
        word.0
    }
}

/// A process's name in a hello.
#[derive(Pack, Unpack)]
#[dss(dialect = opal)]
struct Name(Word, u32);

impl From<Proc> for Name {
    fn from(proc: Proc) -> Self {
        Self(Word(proc.nspace.0), proc.rank.0)
    }
}

impl From<Name> for Proc {
    fn from(Name(nspace, rank): Name) -> Self {
        Self::new(nspace.0, rank)
    }
}

/// A process's name in an answer.
#[derive(Pack, Unpack)]
#[dss(dialect = opal, framing = bare)]
struct PaddedName([u8; 256], u32);

impl TryFrom<&Proc> for PaddedName {
    type Error = Error;

    fn try_from(proc: &Proc) -> Result<Self> {
        let (nspace, mut padded) = (proc.nspace.0.as_bytes(), [0; 256]);
        if nspace.len() >= padded.len() || nspace.contains(&0) {
            return Err(Error::Invalid(format!("{proc} cannot be a PMIx name")));
        }
        padded[..nspace.len()].copy_from_slice(nspace);
        Ok(Self(padded, proc.rank.0))
    }
}

impl From<PaddedName> for Proc {
    fn from(PaddedName(padded, rank): PaddedName) -> Self {
        let nspace = padded[..255].split(|&byte| byte == 0).next();
        Self::new(nspace.unwrap_or_default(), rank)
    }
}
