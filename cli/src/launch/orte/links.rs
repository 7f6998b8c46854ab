//! The state of each connection that decoding needs: the byte order of names, and open queries.

use std::collections::{HashMap, VecDeque};

use opal_dss::Text;
use opal_dss::opal::{JobId, RmlTag, Vpid};
use opal_rml::frame::NameOrder;
use opal_rml::orte;
use opal_rml::orte::message::{Command, Message, Reply};
use opal_rml::{Error, Version};

use crate::launch::event::{self, Header};
use crate::launch::name::{Name, Tag};
use crate::limits;
use crate::net::{Hop, RawFrame};

/// Beyond this many open queries, the oldest are assumed to have gone unanswered.
const MAX_OPEN_QUERIES: usize = 64;

#[derive(Default)]
pub(crate) struct Links(HashMap<Hop, Link>);

struct Link {
    order: NameOrder,
    /// The queries that went this way and have no answer yet, oldest first.
    queries: VecDeque<Command>,
}

impl Links {
    pub(crate) fn header(&mut self, frame: &RawFrame) -> Result<Header, Error> {
        let bytes = &frame.header.as_chunks().0[0];
        let link = self.0.entry(frame.hop).or_insert_with(|| Link {
            order: NameOrder::guess(bytes),
            queries: VecDeque::new(),
        });
        let (header, length) = orte::Header::decode(bytes, link.order)?;
        Ok(Header {
            origin: Name::Orte(header.origin),
            destination: Name::Orte(header.destination),
            tag: Tag {
                number: header.tag.0,
                generation: frame.generation,
            },
            kind: header.kind,
            length,
        })
    }

    pub(crate) fn message(
        &mut self,
        version: Version,
        tag: u32,
        frame: &RawFrame,
    ) -> Result<Box<dyn event::Message>, Error> {
        let message = match RmlTag(tag) {
            RmlTag::TOOL => self.reply(frame)?,
            tag => Message::decode(version, tag, &frame.payload, limits::for_decoding())?,
        };
        if let (Message::Command(query), Some(link)) = (&message, self.0.get_mut(&frame.hop))
            && query.is_query()
        {
            // The name can be long, and the reply's layout does not depend on it.
            link.queries.push_back(match query {
                Command::NodeInfo(_) => Command::NodeInfo(Text::NULL),
                _ => query.clone(),
            });
            link.queries
                .drain(..link.queries.len().saturating_sub(MAX_OPEN_QUERIES));
        }
        Ok(Box::new(message))
    }

    /// A reply does not say which query it answers. Replies come in order, but some queries get
    /// none, so this takes the oldest open query whose kind of reply decodes.
    fn reply(&mut self, frame: &RawFrame) -> Result<Message, Error> {
        let decode = |query: &Command| Reply::decode(query, &frame.payload, limits::for_decoding());
        let mut none = VecDeque::new();
        let open = self
            .0
            .get_mut(&frame.hop.reversed())
            .map_or(&mut none, |link| &mut link.queries);
        if let Some((index, reply)) = open
            .iter()
            .enumerate()
            .find_map(|(index, query)| Some((index, decode(query).ok()?)))
        {
            open.drain(..=index);
            return Ok(Message::Reply(reply));
        }
        // The query may not have been captured.
        let any = [
            Command::Contact,
            Command::JobInfo(JobId::WILDCARD),
            Command::NodeInfo(Text::NULL),
            Command::ProcInfo {
                job: JobId::WILDCARD,
                vpid: Vpid::WILDCARD,
            },
        ];
        if let Some(reply) = any.iter().find_map(|query| decode(query).ok()) {
            return Ok(Message::Reply(reply));
        }
        match open.pop_front() {
            Some(query) => decode(&query).map(Message::Reply),
            None => Message::decode(
                Version::OPEN_MPI_4,
                RmlTag::TOOL,
                &frame.payload,
                limits::for_decoding(),
            ),
        }
    }
}
