//! The rules for forwarded input and output, which are the same in ORTE and PRRTE.

use opal_dss::opal::IofTag;

use crate::error::{Error, Result};

pub(crate) const MAX_LEN: usize = 4096;

/// Refuses to send more forwarded bytes than the receiver would keep. More are still decoded, so
/// that a capture can show them.
pub(crate) fn check_forwarded(data: &[u8]) -> Result<()> {
    match data.len() {
        ..=MAX_LEN => Ok(()),
        size => Err(Error::TooLarge {
            what: "the forwarded data of one message",
            size: size as u64,
            limit: MAX_LEN,
        }),
    }
}

pub(crate) fn is_flow_control(flags: IofTag) -> bool {
    flags.contains(IofTag::XON) || flags.contains(IofTag::XOFF)
}
