//! PMIx events as lines of text, as whole messages, and as JSON.

use std::error::Error;
use std::io::{self, Write};

use opal_dss::Text;
use opal_dss::pmix::{KeyValue, Proc, Scope};
use opal_pmix::message::{
    Body, Commit, JobData, Message, Observed, RankData, Reply, Request, Side, Wire, command_name,
};
use serde::Serialize;

use super::{Event, gist};
use crate::json;
use crate::launch::timeline::{columns, seconds};
use crate::paint::{ERROR, FAINT, Painter};
use crate::text::Escaped;
use crate::tree::{Grower, Labels, Outline, Shape, Tree};

/// The width of a name column, which fits the usual names of Open MPI 5.
pub(crate) const NAME_WIDTH: usize = 28;

#[derive(Serialize)]
struct Record<'a> {
    time: f64,
    protocol: &'static str,
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    tag: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<&'static str>,
    client: Option<Tree>,
    hop: HopRecord,
    length: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    wait: Option<f64>,
    body: Option<&'a Tree>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    payload: Option<Tree>,
}

#[derive(Serialize)]
struct HopRecord {
    from: String,
    to: String,
}

impl Event {
    fn kind(&self) -> &'static str {
        let Observed {
            tag,
            command,
            message,
            ..
        } = &self.observed;
        match (message, self.side) {
            (Ok(Message::Hello(_)), _) => "hello",
            (Ok(Message::Answer(_)), _) => "answer",
            (_, Side::Client) if command.is_some() => "request",
            (_, Side::Server) if command.is_some() => "reply",
            (_, Side::Server) if tag.is_some_and(|tag| tag.0 == 0) => "event",
            _ => "other",
        }
    }

    pub fn line(&self, painter: Painter) -> String {
        let client = self.client.as_ref().map_or("tool".into(), Proc::to_string);
        let mut names = [&*client, "PMIx server"]
            .map(|name| format!("{:NAME_WIDTH$}", Escaped(name).to_string()));
        if self.side == Side::Server {
            names.reverse();
        }
        let what = match (self.observed.command, self.observed.tag) {
            (Some(command), Some(tag)) => format!("{} #{}", command_name(command), tag.0),
            _ => self.kind().into(),
        };
        let mut content = match (&self.body, &self.observed.message) {
            (Err(error), _) => painter
                .paint(ERROR, format_args!("error: {}", Escaped(error)))
                .to_string(),
            (_, message) => Escaped(
                message
                    .iter()
                    .map(|message| gist::of(message, self.wire))
                    .collect::<String>(),
            )
            .to_string(),
        };
        if let Some(wait) = self.wait {
            let milliseconds = seconds(wait) * 1e3;
            content += &painter
                .paint(FAINT, format_args!(" (after {milliseconds:.3} ms)"))
                .to_string();
        }
        columns(
            painter,
            self.elapsed,
            names,
            &what,
            self.observed.bytes.len(),
            &content,
        )
    }

    /// Writes the whole message, to go below its line.
    pub fn write_body(&self, out: &mut impl Write, painter: Painter) -> io::Result<()> {
        let mut write = |line: &str, _| writeln!(out, "{line}");
        let mut outline = Outline::compact(painter, &mut write);
        match &self.body {
            Ok(Tree {
                shape: Shape::Null, ..
            }) => Ok(()),
            Ok(Tree {
                shape: Shape::Variant(name, contents),
                ..
            }) => outline.add(2, name, contents),
            Ok(tree) => outline.add(2, self.kind(), tree),
            Err(_) => outline.add(2, "payload", &self.payload()),
        }
    }

    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let hop = match self.side {
            Side::Client => self.connection,
            Side::Server => self.connection.reversed(),
        };
        let record = Record {
            time: seconds(self.time),
            protocol: "pmix",
            kind: self.kind(),
            tag: self.observed.tag.map(|tag| tag.0),
            command: self.observed.command.map(command_name),
            client: self.client.as_ref().map(Tree::of),
            hop: HopRecord {
                from: hop.from.to_string(),
                to: hop.to.to_string(),
            },
            length: self.observed.bytes.len(),
            status: match &self.observed.message {
                Ok(Message::Reply(reply)) => Some(reply.status.0),
                _ => None,
            },
            wait: self.wait.map(seconds),
            body: self.body.as_ref().ok(),
            error: self.body.as_ref().err(),
            payload: self.is_bad().then(|| self.payload()),
        };
        json::write_line(out, &record)
    }

    fn payload(&self) -> Tree {
        self.env
            .apply(Shape::Bytes(self.observed.bytes.to_vec()).into())
    }
}

/// A message as a tree, with the buffers inside it unpacked.
pub(super) fn body(observed: &Observed, wire: Option<Wire>) -> Result<Tree, String> {
    let message = observed.message.as_ref().map_err(ToString::to_string)?;
    let wire = wire.ok_or("no hello was read")?;
    unpacked(message, wire, &Grower::new(Labels::Pmix)).map_err(|error| error.to_string())
}

fn unpacked(message: &Message, wire: Wire, grower: &Grower) -> Result<Tree, Box<dyn Error>> {
    let named = |name: &'static str, contents: Tree| {
        Tree::from(Shape::Variant(name.into(), contents.into()))
    };
    Ok(match message {
        Message::Hello(hello) => {
            let mut fields = grower.grow(hello)?;
            if let Shape::Record(fields) = &mut fields.shape {
                fields.push(("infos".into(), grower.grow(&hello.infos()?)?));
            }
            fields
        }
        Message::Request(Request::Commit { parts }) => {
            #[derive(Serialize)]
            struct Part {
                scope: Scope,
                pairs: Vec<KeyValue>,
            }
            let part = |part: &Commit| {
                part.pairs(wire).map(|pairs| Part {
                    scope: part.scope,
                    pairs,
                })
            };
            let parts = parts.iter().map(part).collect::<Result<Vec<_>, _>>()?;
            named("commit", Tree::record([("parts", grower.grow(&parts)?)]))
        }
        Message::Reply(Reply {
            body: Some(body), ..
        }) => match body {
            Body::Job(data) => named("job", grower.grow(&Job::of(data, wire)?)?),
            Body::Spawned(data) => named("spawned", grower.grow(&Job::of(data, wire)?)?),
            Body::Jobs(all) => {
                let jobs = all.iter().map(|data| Job::of(data, wire));
                named("jobs", grower.grow(&jobs.collect::<Result<Vec<_>, _>>()?)?)
            }
            _ => grower.grow(body)?,
        },
        Message::Answer(answer) => grower.grow(answer)?,
        Message::Request(request) => grower.grow(request)?,
        Message::Notice(notice) => grower.grow(notice)?,
        Message::Other(bytes) => grower.grow(bytes)?,
        _ => Shape::Null.into(),
    })
}

/// A job's data, with the keys of its ranks unpacked.
#[derive(Serialize)]
struct Job<'a> {
    nspace: &'a Text,
    pairs: Vec<&'a KeyValue>,
    ranks: Vec<RankData>,
}

impl<'a> Job<'a> {
    fn of(data: &'a JobData, wire: Wire) -> opal_pmix::Result<Self> {
        let pairs = data
            .pairs
            .iter()
            .filter(|pair| pair.key != JobData::RANK_KEY);
        Ok(Self {
            nspace: &data.nspace,
            pairs: pairs.collect(),
            ranks: data.ranks(wire)?,
        })
    }
}
