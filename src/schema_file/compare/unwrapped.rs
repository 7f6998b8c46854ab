//! Looks through the boxes, newtypes and conversions around a type, which may differ between versions.

use alloc::string::String;
use alloc::vec::Vec;

use super::{Comparer, Place};
use crate::schema::term::IntType;
use crate::schema_file::model::{Body, Conversion, Ty, joined};
use crate::wire::framing::Frame;

/// A type without the layers that change no bytes.
pub(super) struct Unwrapped<'a> {
    pub(super) core: &'a Ty,
    pub(super) frame: Frame,
    /// The names of the only fields on the way.
    pub(super) path: String,
    pub(super) checks: Vec<&'a str>,
    pub(super) conversions: Vec<&'a Conversion>,
}

impl<'a> Comparer<'a> {
    pub(super) fn unwrap(
        &self,
        side: usize,
        mut core: &'a Ty,
        check: Option<&'a str>,
        place: &Place,
    ) -> Unwrapped<'a> {
        let document = self.documents[side];
        let (mut frame, mut checks, mut conversions) =
            (place.frames[side], Vec::from_iter(check), Vec::new());
        let mut path = String::new();
        // A struct can hold itself in a box.
        for _ in 0..256 {
            let only = match core {
                Ty::Converted(converted) => {
                    conversions.extend(
                        Some(&converted.by)
                            .filter(|by| !is_idle(by, document.int_type(&converted.of))),
                    );
                    None
                }
                Ty::Named(name) => {
                    let definition = document.definition(name);
                    checks.extend(definition.check.as_deref());
                    match &definition.body {
                        _ if definition.id.is_some() || definition.extensible => None,
                        Body::Newtype(only) => Some(only),
                        Body::Struct(fields) if fields.len() == 1 && !self.names_count => {
                            fields.first()
                        }
                        _ => None,
                    }
                }
                _ => None,
            };
            match (only, document.inside(core)) {
                (Some(only), _) => {
                    checks.extend(only.check.as_deref());
                    (core, frame, path) = (&only.ty, only.frame(frame), joined(&path, &only.name));
                }
                (None, Some(inner)) => core = inner,
                (None, None) => break,
            }
        }
        Unwrapped {
            core,
            frame,
            path,
            checks,
            conversions,
        }
    }
}

/// Whether it converts to a type that holds every number of the wire.
fn is_idle(conversion: &Conversion, wire: Option<IntType>) -> bool {
    let Conversion::As(own) = conversion else {
        return false;
    };
    IntType::named(own)
        .zip(wire)
        .is_some_and(|(own, wire)| own.holds(wire.min()) && own.holds(wire.max()))
}
