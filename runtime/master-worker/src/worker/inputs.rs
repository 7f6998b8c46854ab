//! Gets the bytes of a job's inputs: from the order, from the network, or from an earlier job.

use std::collections::HashMap;
use std::io::Read;
use std::time::Duration;

use opal_dss::Bytes;

use crate::error::{At, Error, Result, ensure};
use crate::file::{FileName, Remote, md5};
use crate::protocol::{Content, MAX_BUFFER};

const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(600);

/// The inputs that a worker keeps, by MD5 sum.
#[derive(Default)]
pub(super) struct Cache(HashMap<u128, Bytes>);

impl Cache {
    /// Call this before any step that can fail, because the master will not send these inputs again.
    pub(super) fn keep(&mut self, inputs: &[(FileName, Content)]) {
        for (_, content) in inputs {
            if let Content::Inline { data, keep: true } = content {
                // A copy, because a slice would keep the whole order alive.
                self.0.insert(md5(data), Bytes::copy_from_slice(data));
            }
        }
    }

    pub(super) fn fetch(&mut self, content: &Content) -> Result<Bytes> {
        match content {
            Content::Inline { data, .. } => Ok(data.clone()),
            Content::Kept { md5 } => {
                let lost = || Error::Invalid(format!("no input with MD5 {md5:032x} was kept"));
                self.0.get(md5).cloned().ok_or_else(lost)
            }
            Content::Remote { remote, keep } => {
                let data = self
                    .0
                    .get(&remote.md5)
                    .cloned()
                    .map_or_else(|| download(remote), Ok)?;
                if *keep {
                    self.0.insert(remote.md5, data.clone());
                }
                Ok(data)
            }
        }
    }
}

fn download(
    &Remote {
        ref url,
        md5: expected,
        size,
        ..
    }: &Remote,
) -> Result<Bytes> {
    ensure!(
        size <= MAX_BUFFER as u64,
        "{url} is longer than {MAX_BUFFER} bytes"
    );
    let request = ureq::get(url)
        .config()
        .proxy(None)
        .timeout_global(Some(DOWNLOAD_TIMEOUT));
    let response = request
        .build()
        .call()
        .map_err(ureq::Error::into_io)
        .at(url)?;
    let mut data = Vec::new();
    response
        .into_body()
        .into_reader()
        .take(size + 1)
        .read_to_end(&mut data)
        .at(url)?;
    ensure!(data.len() as u64 == size, "{url} is not {size} bytes long");
    let found = md5(&data);
    ensure!(
        found == expected,
        "{url} has MD5 {found:032x}, not {expected:032x}"
    );
    Ok(data.into())
}
