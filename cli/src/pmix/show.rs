//! PMIx events as lines of text, as whole messages, and as JSON.

use std::error::Error;
use std::io::{self, Write};

use opal_dss::pmix::{KeyValue, Proc};
use opal_pmix::message::{
    Body, Commit, JobData, Message, Observed, Reply, Request, Side, Wire, command_name,
};
use serde::Serialize;

use super::{Event, gist};
use crate::json;
use crate::launch::timeline::{columns, seconds};
use crate::paint::{ERROR, FAINT, Painter};
use crate::text::Escaped;
use crate::tree::{Grower, Outline, Shape, Tree};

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
    unpacked(message, wire, &Grower::new()).map_err(|error| error.to_string())
}

type Grown = Result<Tree, Box<dyn Error>>;

/// Each buffer has a memory limit of its own, so each becomes a tree before the next is unpacked.
fn unpacked(message: &Message, wire: Wire, grower: &Grower) -> Grown {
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
            let part = |part: &Commit| {
                let (scope, pairs) = (grower.grow(&part.scope)?, grower.grow(&part.pairs(wire)?)?);
                Ok(Tree::record([("scope", scope), ("pairs", pairs)]))
            };
            named("commit", Tree::record([("parts", list(parts, part)?)]))
        }
        Message::Reply(Reply {
            body: Some(body), ..
        }) => match body {
            Body::Job(data) => named("job", job(data, wire, grower)?),
            Body::Spawned(data) => named("spawned", job(data, wire, grower)?),
            Body::Jobs(all) => named("jobs", list(all, |data| job(data, wire, grower))?),
            _ => grower.grow(body)?,
        },
        Message::Answer(answer) => grower.grow(answer)?,
        Message::Request(request) => grower.grow(request)?,
        Message::Notice(notice) => grower.grow(notice)?,
        Message::Other(bytes) => grower.grow(bytes)?,
        _ => Shape::Null.into(),
    })
}

fn job(data: &JobData, wire: Wire, grower: &Grower) -> Grown {
    let is_of_a_rank = |pair: &&KeyValue| pair.key == JobData::RANK_KEY;
    let (blobs, pairs): (Vec<_>, Vec<_>) = data.pairs.iter().partition(is_of_a_rank);
    let mut ranks = Vec::new();
    for blob in blobs {
        let (nspace, pairs) = (data.nspace.clone(), vec![blob.clone()]);
        for rank in (JobData { nspace, pairs }).ranks(wire)? {
            ranks.push(grower.grow(&rank)?);
        }
    }
    Ok(Tree::record([
        ("nspace", grower.grow(&data.nspace)?),
        ("pairs", grower.grow(&pairs)?),
        ("ranks", Shape::List(ranks).into()),
    ]))
}

fn list<T>(items: &[T], each: impl Fn(&T) -> Grown) -> Grown {
    Ok(Shape::List(items.iter().map(each).collect::<Result<_, _>>()?).into())
}
