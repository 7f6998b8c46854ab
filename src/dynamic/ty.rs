//! A type as a value.

use core::fmt;

use super::read::Walk;
use super::value::{Fault, Node, Value};
use super::write;
use crate::buffer::{Buffer, Reader};
use crate::codec::pack::Pack;
use crate::codec::schema::Schema;
use crate::codec::unpack::UnpackOwned;
use crate::error::Result;
use crate::raw::sink::Sink;
use crate::raw::source::Source;
use crate::type_id::TypeId;
use crate::wire::dialect::{Dialect, Opal};
use crate::wire::framing::Frame;
use crate::wire::mode::with_static_mode;
use crate::wire::output::Write;

/// A type that can be packed and unpacked with no name for it at compile time.
///
/// One unit of a type with an id is a pack call, which is a list of any length. One unit of a
/// message is the message.
#[derive(Clone, Copy)]
pub struct Type<D: Dialect = Opal> {
    schema: &'static Schema,
    /// Reads one unit as the Rust type, which applies the checks that a schema cannot hold.
    check: fn(&mut Reader<'_, D>) -> Result<()>,
}

impl<D: Dialect> Type<D> {
    /// The type `T`, which need not be registered.
    pub fn of<T: Pack<D> + UnpackOwned<D>>() -> Self {
        let check = |reader: &mut Reader<'_, D>| {
            if const { <T as Pack<D>>::LAYOUT.id.is_some() } {
                reader.unpack_vec::<T>().map(drop)
            } else {
                reader.unpack::<T>().map(drop)
            }
        };
        Self {
            schema: T::SCHEMA,
            check,
        }
    }

    /// Its name, such as `job`.
    pub fn name(&self) -> &'static str {
        self.schema.name
    }

    /// Its id, unless it is a message.
    pub fn id(&self) -> Option<TypeId> {
        self.schema.id
    }

    /// Its wire layout.
    pub fn schema(&self) -> &'static Schema {
        self.schema
    }

    /// Unpacks one unit. It accepts what the Rust type accepts, and after a fault the position is
    /// where it was.
    pub fn unpack(&self, reader: &mut Reader<'_, D>) -> Result<Node, Fault> {
        // This goes first, so that the Rust value is gone before the tree is built.
        let checked = (self.check)(&mut reader.clone());
        let (mut ahead, mut partial) = (reader.clone(), None);
        let read = with_static_mode!(reader.mode(), M => ahead.commit::<M, _>(self.name(), |input| {
            let mut walk = Walk::new(input);
            let read = match self.id() {
                Some(_) => walk.call(self.schema),
                None => walk.value(self.schema, Frame::Call),
            };
            read.map_err(|fault| {
                partial = fault.partial;
                fault.error
            })
        }));
        let node = read.map_err(|error| Fault { error, partial })?;
        if let Err(error) = checked {
            return Err(Fault {
                error,
                partial: Some(node.into()),
            });
        }
        *reader = ahead;
        Ok(node)
    }

    /// Packs one unit, in the buffer's mode. What the Rust type would refuse to read, under the
    /// buffer's limits, is refused.
    pub fn pack(&self, buffer: &mut Buffer<D>, value: &Value) -> Result<()> {
        let (mode, settings) = (buffer.mode(), buffer.settings);
        with_static_mode!(mode, M => buffer.append::<M>("", |out| {
            let start = out.sink().position();
            let written = match self.id() {
                Some(_) => write::call(out, self.schema, value),
                None => write::value(out, self.schema, value, Frame::Call),
            };
            written.map_err(|error| error.in_field(self.name()))?;
            // Opaque bytes in the value may be read back as anything, so the limits apply.
            let mut source = Source::new(out.sink().written(), settings);
            source.take(start)?;
            let reader = &mut Reader::over(source, mode);
            (self.check)(reader).and_then(|()| reader.finish())
        }))
    }
}

impl<D: Dialect> fmt::Debug for Type<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Type")
            .field("name", &self.name())
            .field("id", &self.id())
            .finish()
    }
}
