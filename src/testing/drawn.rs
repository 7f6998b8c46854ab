//! Checks that need no values from the caller, since they draw them from the type's schema.

use alloc::vec::Vec;
use core::fmt::Debug;

use arbitrary::Unstructured;

use super::checks::check_bytes;
use super::values::{Failure, Values};
use crate::buffer::Buffer;
use crate::dynamic::{Fault, Node, Type, Value};
use crate::error::{Error, Result};
use crate::traits::pack::Pack;
use crate::traits::unpack::UnpackOwned;
use crate::wire::coding::Coding;
use crate::wire::framing::Frame;
use crate::wire::mode::Mode;

const MODES: [Mode; 2] = [Mode::Plain, Mode::Described];
/// For each mode.
const CASES: usize = 256;
const DAMAGED_COPIES: usize = 4;
/// How often a value is changed where the Rust type has refused it.
const MENDS: usize = 48;

/// Draws 256 values of `T` in each mode, and checks that each unpacks, packs and arrives again. Then
/// it does the same with those damaged copies of their bytes that still decode. Every run draws the
/// same values.
///
/// # Panics
///
/// As [`check_bytes`] does; if fewer than one draw in ten gives a value, as when a `check` refuses
/// nearly all; or if a field is packed by hand or by serde, and so has no schema to draw from.
#[track_caller]
pub fn check<T, C>(coding: C)
where
    T: Pack<C::Dialect> + UnpackOwned<C::Dialect> + Debug,
    C: Coding,
{
    for_drawn::<T, C>(coding, |buffer, random| {
        check_with_damage::<T, C>(coding, buffer.as_bytes(), random)
    });
}

/// The whole of a fuzz target. It checks `input` as bytes of a `T`, and then uses it to draw a value
/// and to damage that, so that a fuzzer reaches every field.
///
/// # Panics
///
/// As [`check_bytes`] does, or if a field has no schema to draw from.
#[track_caller]
pub fn fuzz<T, C>(coding: C, input: &[u8])
where
    T: Pack<C::Dialect> + UnpackOwned<C::Dialect> + Debug,
    C: Coding,
{
    check_bytes::<T, C>(coding, input);
    let random = &mut Unstructured::new(input);
    let mode = MODES[random.choose_index(2).unwrap_or(0)];
    if let Ok(buffer) = bytes::<T, C>(coding, mode, random) {
        check_with_damage::<T, C>(coding, buffer.as_bytes(), random);
    }
}

/// Draws one value of `T` from random bytes. Its skipped fields have their defaults.
///
/// # Errors
///
/// If these bytes lead to no value that the type's rules accept.
///
/// # Panics
///
/// If a field has no schema to draw from.
#[track_caller]
pub fn draw<T, C>(coding: C, random: &mut Unstructured<'_>) -> Result<T>
where
    T: Pack<C::Dialect> + UnpackOwned<C::Dialect>,
    C: Coding,
{
    bytes::<T, C>(coding, Mode::Plain, random)?.unpack()
}

/// A proptest strategy for the values of [`draw`]. They shrink with the bytes that they come from.
#[cfg(feature = "proptest")]
pub fn strategy<T, C>(coding: C) -> impl proptest::strategy::Strategy<Value = T>
where
    T: Pack<C::Dialect> + UnpackOwned<C::Dialect> + Debug,
    C: Coding,
{
    use proptest::strategy::Strategy;

    let random = proptest::collection::vec(proptest::num::u8::ANY, 0..1024);
    random.prop_filter_map("the type's rules refuse it", move |random| {
        draw(coding, &mut Unstructured::new(&random)).ok()
    })
}

/// Calls `check` on the bytes of many values, with random bytes for its own use.
#[track_caller]
pub(super) fn for_drawn<T, C>(coding: C, mut check: impl FnMut(&Buffer<C>, &mut Unstructured<'_>))
where
    T: Pack<C::Dialect> + UnpackOwned<C::Dialect>,
    C: Coding,
{
    let mut seeded = fastrand::Rng::with_seed(0x0d55);
    for mode in MODES {
        let mut refusals = Vec::new();
        for _ in 0..CASES {
            let mut random = [0; 4096];
            seeded.fill(&mut random);
            let (for_value, for_check) = random.split_at(4000);
            match bytes::<T, C>(coding, mode, &mut Unstructured::new(for_value)) {
                Ok(buffer) => check(&buffer, &mut Unstructured::new(for_check)),
                Err(error) => refusals.push(error),
            }
        }
        let decoded = CASES - refusals.len();
        assert!(
            10 * decoded >= CASES,
            "only {decoded} of {CASES} drawn values decode in {mode} mode, which tests too little; the first failed with: {}",
            refusals[0]
        );
    }
}

#[track_caller]
fn check_with_damage<T, C>(coding: C, bytes: &[u8], random: &mut Unstructured<'_>)
where
    T: Pack<C::Dialect> + UnpackOwned<C::Dialect> + Debug,
    C: Coding,
{
    check_bytes::<T, C>(coding, bytes);
    for _ in 0..DAMAGED_COPIES {
        let (mut damaged, at) = (
            bytes.to_vec(),
            random.choose_index(bytes.len()).unwrap_or(0),
        );
        let (kind, byte): (u8, u8) = random.arbitrary().unwrap_or_default();
        match kind % 6 {
            _ if bytes.is_empty() => damaged.push(byte),
            0 => damaged.truncate(at),
            1 => drop(damaged.remove(at)),
            2 => damaged.insert(at, byte),
            3 => damaged[at] = byte,
            _ => damaged[at] ^= 1 << (byte % 8),
        }
        check_bytes::<T, C>(coding, &damaged);
    }
}

/// A buffer with one value that unpacks as a `T`.
#[track_caller]
fn bytes<T, C>(coding: C, mode: Mode, random: &mut Unstructured<'_>) -> Result<Buffer<C>>
where
    T: Pack<C::Dialect> + UnpackOwned<C::Dialect>,
    C: Coding,
{
    of_type(
        Type::of::<T>(),
        Buffer::new(coding, mode),
        &mut Values::new(random),
    )
}

#[track_caller]
fn of_type<C: Coding>(
    ty: Type<C>,
    empty: Buffer<C>,
    values: &mut Values<'_, '_>,
) -> Result<Buffer<C>> {
    let value = match values.value::<C::Dialect>(ty.schema(), Frame::Call) {
        Ok(value) if ty.id().is_some() => Value::List([value.into()].into()),
        Ok(value) => value,
        Err(Failure::Unlucky(error)) => return Err(error),
        Err(Failure::NoSchema(path)) => panic!(
            "{}{path} is packed by hand or by serde, so no values can be drawn for it; give `round_trip` values of your own",
            ty.name()
        ),
    };
    let packed = |value: &Value| {
        let mut buffer = empty.clone();
        Type::following(ty.schema())
            .pack(&mut buffer, value)
            .map(|()| buffer)
    };
    // A schema does not know what checks and conversions accept, but their errors say where they are.
    let (mut buffer, mut mends) = (packed(&value)?, 0..MENDS);
    loop {
        let Err(Fault { error, partial, .. }) = ty.unpack(&mut buffer.reader()) else {
            return Ok(buffer);
        };
        let Some((mut node, _)) = partial.zip(mends.next()) else {
            return Err(Error::without_offset(error));
        };
        mend(&mut node, error.offset().unwrap_or(0), values);
        buffer = packed(&node.value).unwrap_or(buffer);
    }
}

/// Changes something in a part of `node` that starts at `offset`, or has it inside.
fn mend(node: &mut Node, offset: usize, values: &mut Values<'_, '_>) {
    let (is_in_doubt, is_list) = (
        node.range().start >= offset,
        matches!(node.value, Value::List(_)),
    );
    let mut parts: Vec<&mut Node> = match &mut node.value {
        Value::List(_) if is_in_doubt && values.below(3) == 0 => Vec::new(),
        Value::List(elements) => elements.iter_mut().collect(),
        Value::Record(entries) => entries.iter_mut().map(|entry| &mut entry.node).collect(),
        Value::Variant(entry) => [&mut entry.node].into(),
        _ => Vec::new(),
    };
    // The error of a whole value has the offset of its first part too.
    let at_fault = parts.iter().position(|part| part.range().contains(&offset));
    let index = at_fault.filter(|_| !is_in_doubt || !is_list && values.below(2) == 0);
    if parts.is_empty() {
        return values.vary(&mut node.value);
    }
    let index = index.unwrap_or_else(|| values.below(parts.len()));
    mend(parts[index], offset, values);
}
