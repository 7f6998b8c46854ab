//! How much memory encoding some JSON will take, found out before any of it is parsed.

use opal_dss::dynamic::{Entry, Node};

/// What a small allocation takes.
const ALLOCATION: usize = 32;
/// A value's node, and the reference to it that packing keeps.
const VALUE: usize = size_of::<Node>() + size_of::<&Node>();
/// What a value in an object takes besides.
const KEY: usize = size_of::<Entry>() - size_of::<Node>() + ALLOCATION;

/// An upper estimate, in bytes. JSON that is not valid gets some number too.
pub(crate) fn of_json(json: &[u8]) -> u64 {
    let (mut weight, mut rest) = (0, json);
    while let Some((byte, after)) = rest.split_first() {
        rest = after;
        weight += match byte {
            b',' => VALUE,
            b'[' | b'{' => VALUE + ALLOCATION,
            b':' => KEY,
            b'"' => {
                let len = string_len(rest);
                rest = rest.get(len + 1..).unwrap_or_default();
                len
            }
            // A float is packed with all its zeros, and a seal copies them.
            b'e' | b'E' => 3 * exponent(rest),
            _ => 0,
        } as u64;
    }
    weight
}

fn string_len(json: &[u8]) -> usize {
    let mut is_escaped = false;
    let end = json.iter().position(|&byte| {
        let is_end = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_end
    });
    end.unwrap_or(json.len())
}

/// The size of the exponent at the start of `json`, as far as a float can have it.
fn exponent(json: &[u8]) -> usize {
    let ([b'+' | b'-', digits @ ..] | digits) = json;
    let digits = digits.iter().take_while(|byte| byte.is_ascii_digit());
    digits.fold(0, |sum, digit| {
        (10 * sum + usize::from(digit - b'0')).min(324)
    })
}
