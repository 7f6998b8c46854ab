//! A type as a value.

use core::fmt;
use core::mem::discriminant;

use super::read::{Purpose, Walk};
use super::value::{Fault, Node, Value};
use super::write;
use crate::buffer::Buffer;
use crate::error::{Error, Result};
use crate::limits::Limits;
use crate::reader::Reader;
use crate::schema::Schema;
use crate::traits::pack::Pack;
use crate::traits::unpack::UnpackOwned;
use crate::type_id::TypeId;
use crate::wire::coding::Coding;
use crate::wire::coding::{Dialect, Opal};
use crate::wire::encoder::Write;
use crate::wire::mode::{Mode, with_static_mode};
use crate::wire::settings::Settings;
use crate::wire::source::Source;

/// A type that is chosen at run time, which packs and unpacks dynamic [`Value`]s.
///
/// If the type has an id, each operation handles one call, so the value is a list of any length.
/// Otherwise each operation handles a single value.
#[derive(Clone, Copy)]
pub struct Type<C: Coding = Opal> {
    schema: &'static Schema,
    /// Unpacks the bytes as the Rust type, to validate what a schema cannot describe: checks,
    /// conversions, UTF-8, repeated keys and hand-written impls. No built-in type needs it.
    as_rust: Option<ReadUnit<C>>,
}

type ReadUnit<C> = fn(&mut Reader<'_, C>) -> Result<()>;

impl<D: Dialect, C: Coding<Dialect = D>> Type<C> {
    /// Returns the dynamic type of `T`, which need not be registered.
    pub fn of<T: Pack<D> + UnpackOwned<D>>() -> Self {
        let as_rust: ReadUnit<C> = const {
            if <T as Pack<D>>::LAYOUT.id.is_some() {
                |reader| reader.unpack_slice::<T>().map(drop)
            } else {
                |reader| reader.unpack::<T>().map(drop)
            }
        };
        Self {
            schema: T::SCHEMA,
            as_rust: Some(as_rust),
        }
    }

    /// A type that its schema validates completely, so its `Unpack` impl need not be compiled.
    pub(super) fn built_in<T: Pack<D>>() -> Self {
        Self::following(T::SCHEMA)
    }

    /// A type with no Rust type behind it.
    pub(crate) fn following(schema: &'static Schema) -> Self {
        Self {
            schema,
            as_rust: None,
        }
    }

    /// Returns the type's name, such as `job`.
    pub fn name(&self) -> &'static str {
        self.schema.name
    }

    /// Returns the type's id, if it has one.
    pub fn id(&self) -> Option<TypeId> {
        self.schema.id
    }

    /// Returns the type's wire layout.
    pub fn schema(&self) -> &'static Schema {
        self.schema
    }

    /// Unpacks the next call, or the next value if the type has no id.
    ///
    /// # Errors
    ///
    /// It refuses the same bytes as the Rust type does, and a tree that is
    /// [too large for the limits](crate::manual::safety#memory). The [`Fault`] holds what was read
    /// before the error, and the reader's position is unchanged.
    pub fn unpack(&self, reader: &mut Reader<'_, C>) -> Result<Node, Fault> {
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
    pub fn skim(&self, reader: &mut Reader<'_, C>) -> Result<Node, Fault> {
        self.read(reader, Purpose::Skim)
    }

    fn read(&self, reader: &mut Reader<'_, C>, purpose: Purpose) -> Result<Node, Fault> {
        let Some(as_rust) = self.as_rust else {
            return self.walk(reader, purpose);
        };
        // Done first, so that the Rust value is dropped before the tree is built.
        let (mut typed, mut walking) = (reader.clone(), reader.clone());
        let verdict = as_rust(&mut typed);
        if verdict.is_ok() {
            // The Rust type has kept these limits, and the tree is larger only by a constant factor.
            walking = walking.with_limits(Limits {
                elements: usize::MAX,
                expansion: usize::MAX,
                ..reader.limits()
            });
        }
        let node = match (verdict, self.walk(&mut walking, purpose)) {
            (Ok(()), walked) => walked?,
            // The walk may have got further into the same fault, as into a list that is cut short.
            (Err(error), Err(fault))
                if discriminant(error.kind()) == discriminant(fault.error.kind()) =>
            {
                return Err(fault);
            }
            (Err(error), walked) => {
                let partial = walked.map_or_else(|fault| fault.partial, |node| Some(node.into()));
                return Err(Fault { error, partial });
            }
        };
        *reader = typed;
        Ok(node)
    }

    fn walk(&self, reader: &mut Reader<'_, C>, purpose: Purpose) -> Result<Node, Fault> {
        let mut partial = None;
        let read = with_static_mode!(reader.mode(), M => reader.commit::<M<C>, _>(self.name(), |input| {
            Walk::new(input, purpose).unit(self.schema).map_err(|fault| {
                partial = fault.partial;
                fault.error
            })
        }));
        read.map_err(|error| Fault { error, partial })
    }

    /// Appends `value` to the buffer, in the buffer's mode. For a type with an id, `value` is the
    /// list of a call's values.
    ///
    /// # Errors
    ///
    /// Fails if `value` does not have the type's shape, or if the Rust type would refuse to unpack
    /// the result under the buffer's limits. The buffer is then unchanged.
    pub fn pack(&self, buffer: &mut Buffer<C>, value: &Value) -> Result<()> {
        let (mode, settings) = (buffer.mode(), buffer.settings);
        with_static_mode!(mode, M => buffer.append::<M<C>>("", |out| {
            let start = out.position();
            write::unit(out, self.schema, value)
                .and_then(|()| out.settle())
                .map_err(|error| error.in_field(self.name()))?;
            self.read_back(out.written()?, start, mode, settings)
        }))
    }

    /// Checks that the bytes from `start` on unpack as this type. The caller's `Value::Bytes` could
    /// hold anything.
    fn read_back(&self, bytes: &[u8], start: usize, mode: Mode, settings: Settings) -> Result<()> {
        let mut source = Source::new(bytes, settings);
        source.rest = &bytes[start..];
        let mut reader = Reader::<C>::over(source, mode);
        if let Some(read) = self.as_rust {
            read(&mut reader)?;
        } else {
            // Reading a dynamic value counts far more heap than the Rust value needs, but here it
            // is freed at once.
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

impl<C: Coding> fmt::Debug for Type<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Type")
            .field("name", &self.name())
            .field("id", &self.id())
            .finish()
    }
}

/// Reads the bytes of a field's [`Sample`](crate::schema::Sample).
#[cfg(feature = "schema")]
pub(crate) fn read_sample<D: Dialect>(field: &crate::schema::Field, bytes: &[u8]) -> Result<Value> {
    let mut reader = Reader::new(D::default(), Mode::Plain, bytes);
    reader.commit::<D::Plain, _>("", |input| {
        let node =
            Walk::new(input, Purpose::Value).field(field, crate::wire::framing::Frame::Call, Ok(0));
        Ok(node?.value)
    })
}
