//! Checks that the dynamic decoder agrees with the typed one.

use opal_dss::dynamic::{Node, Type, Value};
use opal_dss::{Buffer, Coding, Mode, Reader, Result};

use crate::case::{Case, is_only_read, is_over_budget};

/// `copy` reads one unit as the Rust type, and packs it again.
pub(crate) fn assert_dynamic_agrees<D: Coding>(
    case: &Case,
    ty: Type<D>,
    copy: &dyn Fn(&mut Reader<'_, D>) -> Result<Buffer<D>>,
) {
    let (mut typed, mut dynamic) = (case.reader(), case.reader());
    match (copy(&mut typed), ty.unpack(&mut dynamic)) {
        (Ok(canonical), Ok(node)) => {
            assert_eq!(node.range(), 0..typed.position());
            assert_eq!(dynamic.position(), typed.position());
            assert_ranges_nest(&node);
            case.assert_prints(&node);

            // A dynamic value keeps some of what the type drops, such as bits under a mask.
            let repacked = pack(ty, case.mode, &node);
            match copy(&mut repacked.reader()) {
                Ok(again) => assert_eq!(again, canonical, "{node}"),
                Err(error) => assert!(is_over_budget(&error), "{error}: {node}"),
            }
            // Most inputs pack back to the same bytes, and so are a fixed point without a further
            // check.
            if repacked.as_bytes() != &case.bytes[node.range()] {
                assert_is_fixed(ty, &repacked);
            }
            if canonical != repacked {
                assert_is_fixed(ty, &canonical);
            }
        }
        (Ok(_), Err(fault)) => {
            assert!(is_over_budget(&fault.error), "only typed reads: {fault}");
        }
        (Err(error), Ok(node)) => {
            assert!(
                is_over_budget(&error) || is_only_read(&error),
                "only dynamic reads {node}: {error}"
            );
        }
        (Err(_), Err(fault)) => {
            case.assert_is_clean(&fault.error, dynamic.position());
            if let Some(partial) = &fault.partial {
                case.assert_prints(partial);
            }
        }
    }
}

fn pack<D: Coding>(ty: Type<D>, mode: Mode, node: &Node) -> Buffer<D> {
    let mut buffer = Buffer::new(D::default(), mode);
    if let Err(error) = ty.pack(&mut buffer, &node.value) {
        panic!("what was read does not pack: {error}: {node}");
    }
    buffer
}

fn assert_is_fixed<D: Coding>(ty: Type<D>, buffer: &Buffer<D>) {
    match ty.unpack(&mut buffer.reader()) {
        Ok(node) => assert_eq!(pack(ty, buffer.mode(), &node), *buffer, "{node}"),
        Err(fault) => assert!(is_over_budget(&fault.error), "{fault}: {buffer:?}"),
    }
}

fn assert_ranges_nest(node: &Node) {
    let outer = node.range();
    let check = |part: &Node| {
        let inner = part.range();
        let is_inside = outer.start <= inner.start && inner.end <= outer.end;
        // The parts of an unknown variant were not read from anywhere.
        assert!(
            inner == (0..0) || inner.start <= inner.end && is_inside,
            "{inner:?} is outside {outer:?} in {node}"
        );
        assert_ranges_nest(part);
    };
    match &node.value {
        Value::List(elements) => elements.iter().for_each(check),
        Value::Record(fields) => fields.iter().for_each(|field| check(&field.node)),
        Value::Variant(variant) => check(&variant.node),
        _ => {}
    }
}
