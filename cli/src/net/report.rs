//! What could not be read of a capture, and why.

use std::collections::BTreeMap;
use std::time::Duration;

use pcap_parser::Linktype;

use super::attempts::Attempt;
use super::framing::Losses;
use super::segment::Hop;
use crate::text::Count;

/// A thousand daemons tend to share one problem, which need not be told a thousand times.
const MAX_STREAMS_LISTED: usize = 20;

#[derive(Debug, Default, PartialEq)]
pub struct Report {
    pub is_capture: bool,
    /// Why the file could not be read to its end.
    pub file_fault: Option<String>,
    pub(super) packets: u64,
    pub(super) snapped_packets: u64,
    pub(super) snap_len: usize,
    pub(super) fragments: u64,
    pub(super) tunnelled: u64,
    pub(super) skipped_blocks: u64,
    pub(super) unknown_links: BTreeMap<i32, u64>,
    pub streams: Vec<EndedStream>,
    /// How many PMIx hellos there were.
    pub pmix_connections: u64,
    /// The connections that failed, whoever asked for them.
    pub attempts: Vec<Attempt>,
    /// Since the Unix epoch.
    pub last_packet: Duration,
}

/// One direction of a control connection.
#[derive(Debug, PartialEq)]
pub struct EndedStream {
    pub hop: Hop,
    /// When its sender closed it, since the Unix epoch.
    pub closed: Option<Duration>,
    pub(super) losses: Losses,
}

impl Report {
    /// If the capture has no control traffic, a message that says so.
    pub fn absence(&self) -> Option<String> {
        self.streams.is_empty().then(|| {
            let remark = match self.attempts[..] {
                _ if self.pmix_connections > 0 => "It has PMIx traffic, between ranks and their server: `dss capture --pmix` shows that.",
                [] => "That traffic passes between mpirun and its daemons on other nodes.",
                _ => "It has connections that failed: `dss diagnose` shows them.",
            };
            format!(
                "no Open MPI control traffic in {}\n{remark}",
                Count(self.packets, "packet")
            )
        })
    }

    /// Whether all of the control traffic from the start of the capture on could be read.
    pub fn is_whole(&self) -> bool {
        self.file_fault.is_none()
            && self
                .streams
                .iter()
                .all(|stream| describe(&stream.losses).is_empty())
    }

    /// How many control streams began before the capture.
    pub fn late_streams(&self) -> usize {
        self.streams
            .iter()
            .filter(|stream| stream.losses.starts_mid_stream)
            .count()
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::from_iter(self.file_fault.clone());
        let late = self.late_streams();
        if late > 0 {
            warnings.push(format!(
                "the capture starts mid-stream for {late} of {}: the handshakes and earlier frames \
                 are missing",
                Count(self.streams.len(), "control stream")
            ));
        }
        let mut damaged = self
            .streams
            .iter()
            .filter_map(|EndedStream { hop, losses, .. }| {
                let problems = describe(losses);
                (!problems.is_empty()).then(|| format!("{hop}: {}", problems.join("; ")))
            });
        warnings.extend(damaged.by_ref().take(MAX_STREAMS_LISTED));
        match damaged.count() {
            0 => {}
            more => warnings.push(format!("{} had such losses", Count(more, "more stream"))),
        }
        // Cut packets and fragments may belong to unrelated traffic, so they are mentioned only if
        // control traffic is missing.
        let is_wanting = self.streams.is_empty() || !self.is_whole();
        if is_wanting && self.snapped_packets > 0 {
            warnings.push(format!(
                "a snap length of {} cut {}: capture with tcpdump -s 0",
                Count(self.snap_len, "byte"),
                Count(self.snapped_packets, "packet")
            ));
        }
        if is_wanting && self.fragments > 0 {
            let fragments = Count(self.fragments, "IP fragment");
            warnings.push(format!(
                "skipped {fragments}: fragments are not put together"
            ));
        }
        if self.tunnelled > 0 {
            let packets = Count(self.tunnelled, "tunnelled packet");
            warnings.push(format!(
                "skipped {packets}: capture on the interface inside the tunnel"
            ));
        }
        if self.skipped_blocks > 0 {
            let blocks = Count(self.skipped_blocks, "pcapng block");
            warnings.push(format!("skipped {blocks} of an unknown kind"));
        }
        for (&link, &packets) in &self.unknown_links {
            warnings.push(format!(
                "skipped {} of the unsupported link type {}: capture with tcpdump -i any",
                Count(packets, "packet"),
                Linktype(link)
            ));
        }
        warnings
    }
}

fn describe(losses: &Losses) -> Vec<String> {
    let kinds = [
        (losses.lost, "missing in lost packets"),
        (losses.snapped, "cut off by the snap length"),
        (losses.stray, "skipped for want of a valid frame header"),
        (
            losses.unfinished,
            "of the last frame missing, as the stream ends mid-frame",
        ),
    ];
    let present = kinds.into_iter().filter(|&(bytes, _)| bytes > 0);
    present
        .map(|(bytes, why)| format!("{} {why}", Count(bytes, "byte")))
        .collect()
}
