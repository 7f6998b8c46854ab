//! A type as a value.

use core::fmt;

use super::read::{Purpose, Walk};
use super::value::{Fault, Node, Value};
use super::write;
use crate::buffer::Buffer;
use crate::error::{Error, Result};
use crate::limits::Limits;
use crate::pack::Pack;
use crate::reader::Reader;
use crate::schema::Schema;
use crate::type_id::TypeId;
use crate::unpack::UnpackOwned;
use crate::wire::coding::Coding;
use crate::wire::dialect::{Dialect, Opal};
use crate::wire::encoder::Write;
use crate::wire::mode::{Mode, with_static_mode};
use crate::wire::source::{Settings, Source};

/// A type that is chosen at run time.
///
/// One unit of a type with an id is a pack call, which is a list of any length. One unit of a
/// message is the message.
#[derive(Clone, Copy)]
pub struct Type<D: Dialect = Opal, C = D> {
    schema: &'static Schema,
    /// Reads one unit as the Rust type, for what a schema cannot hold: conversions, UTF-8, the
    /// order of keys and hand-written impls. No built-in type needs it.
    as_rust: Option<ReadUnit<D, C>>,
}

type ReadUnit<D, C> = fn(&mut Reader<'_, D, C>) -> Result<()>;

impl<D: Dialect> Type<D> {
    /// The type `T`, which need not be registered.
    pub fn of<T: Pack<D> + UnpackOwned<D>>() -> Self {
        Self::of_in::<T>(D::default())
    }
}

impl<D: Dialect, C: Coding<Dialect = D>> Type<D, C> {
    /// The type `T` in any coding, as in `Type::of_in::<T>(PmixV3)`.
    pub fn of_in<T: Pack<D> + UnpackOwned<D>>(_coding: C) -> Self {
        let as_rust = |reader: &mut Reader<'_, D, C>| {
            if const { <T as Pack<D>>::LAYOUT.id.is_some() } {
                reader.unpack_vec::<T>().map(drop)
            } else {
                reader.unpack::<T>().map(drop)
            }
        };
        Self {
            schema: T::SCHEMA,
            as_rust: Some(as_rust),
        }
    }

    /// A type whose schema says all that it accepts, so that its decoder need not be compiled.
    pub(super) fn built_in<T: Pack<D>>() -> Self {
        Self {
            schema: T::SCHEMA,
            as_rust: None,
        }
    }

    /// Whether it is one of libpmix 6's, whose id or name a program may have taken before them.
    pub(super) fn gives_way(&self) -> bool {
        self.as_rust.is_none() && matches!(self.id(), Some(TypeId(70..=73)))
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
    pub fn unpack(&self, reader: &mut Reader<'_, D, C>) -> Result<Node, Fault> {
        self.read(reader, Purpose::Value)
    }

    /// Like [`unpack`](Self::unpack), for input too large to hold as a tree. All of it is checked, but
    /// each long list becomes a [`Value::Deferred`], whose elements are read as they are asked for.
    ///
    /// ```
    /// use opal_dss::Buffer;
    /// use opal_dss::dynamic::{Type, Value};
    ///
    /// let mut buffer = Buffer::plain();
    /// buffer.pack_slice(&[7u32; 100_000])?;
    /// let call = Type::of::<u32>().skim(&mut buffer.reader())?;
    /// let Value::Deferred(list) = call.value else { unreachable!() };
    /// for element in list.elements() {
    ///     assert_eq!(element?.value, Value::Int(7));
    /// }
    /// # Ok::<(), opal_dss::Error>(())
    /// ```
    pub fn skim(&self, reader: &mut Reader<'_, D, C>) -> Result<Node, Fault> {
        self.read(reader, Purpose::Skim)
    }

    fn read(&self, reader: &mut Reader<'_, D, C>, purpose: Purpose) -> Result<Node, Fault> {
        // This goes first, so that the Rust value is gone before the tree is built.
        let verdict = self
            .as_rust
            .map_or(Ok(()), |read| read(&mut reader.clone()));
        let mut ahead = reader.clone();
        let node = self.walk(&mut ahead, purpose)?;
        if let Err(error) = verdict {
            return Err(Fault {
                error,
                partial: Some(node.into()),
            });
        }
        *reader = ahead;
        Ok(node)
    }

    fn walk(&self, reader: &mut Reader<'_, D, C>, purpose: Purpose) -> Result<Node, Fault> {
        let mut partial = None;
        let read = with_static_mode!(reader.mode(), M => reader.commit::<M<C>, _>(self.name(), |input| {
            Walk::new(input, purpose).unit(self.schema).map_err(|fault| {
                partial = fault.partial;
                fault.error
            })
        }));
        read.map_err(|error| Fault { error, partial })
    }

    /// Packs one unit, in the buffer's mode. What the Rust type would refuse to read, under the
    /// buffer's limits, is refused.
    pub fn pack(&self, buffer: &mut Buffer<D, C>, value: &Value) -> Result<()> {
        self.write(buffer, value, false)
    }

    /// The same for a value that a person wrote. An `Int` in the place of an [exact](crate::Exact)
    /// float is then a whole number, where [`pack`](Self::pack) takes it for the float's bits.
    pub fn pack_floats_by_value(&self, buffer: &mut Buffer<D, C>, value: &Value) -> Result<()> {
        self.write(buffer, value, true)
    }

    fn write(&self, buffer: &mut Buffer<D, C>, value: &Value, floats_by_value: bool) -> Result<()> {
        let (mode, settings) = (buffer.mode(), buffer.settings);
        with_static_mode!(mode, M => buffer.append::<M<C>>("", |out| {
            let start = out.position();
            out.progress().floats_by_value = floats_by_value;
            write::unit(out, self.schema, value)
                .and_then(|()| out.settle())
                .map_err(|error| error.in_field(self.name()))?;
            self.read_back(out.written()?, start, mode, settings)
        }))
    }

    /// Checks that the bytes from `start` on are one unit. Opaque bytes in a value could be anything.
    fn read_back(&self, bytes: &[u8], start: usize, mode: Mode, settings: Settings) -> Result<()> {
        let mut source = Source::new(bytes, settings);
        source.rest = &bytes[start..];
        let mut reader = Reader::<D, C>::over(source, mode);
        if let Some(read) = self.as_rust {
            read(&mut reader)?;
        } else {
            // A walk takes far more heap than the Rust value would, but frees it as it goes.
            reader = reader.with_limits(Limits {
                heap: usize::MAX,
                expansion: usize::MAX,
                ..settings.limits
            });
            self.walk(&mut reader, Purpose::Verdict)
                .map_err(Error::from)?;
        }
        reader.finish()
    }
}

impl<D: Dialect, C: Coding<Dialect = D>> fmt::Debug for Type<D, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Type")
            .field("name", &self.name())
            .field("id", &self.id())
            .finish()
    }
}
