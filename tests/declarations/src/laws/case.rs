//! One value of one type, on its way through one kind of buffer.

use opal_dss::{Buffer, Coding, Mode, Reader, Result};

use crate::grammar::declaration::Declaration;
use crate::model::arrival;
use crate::support::{Codec, Form, Value};

/// A declaration, and its compiled code.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a, D: Coding> {
    pub(super) declaration: &'a Declaration,
    pub(super) codec: &'a Codec<D>,
}

pub(super) struct Case<'a, D: Coding> {
    pub(super) subject: Subject<'a, D>,
    pub(super) mode: Mode,
    pub(super) form: Form,
    pub(super) value: &'a Value,
}

impl<D: Coding> Case<'_, D> {
    pub(super) fn expected(&self) -> Value {
        let arrived = |value: &Value| arrival::of_declared(self.subject.declaration, value);
        match self.form {
            Form::Alone => arrived(self.value),
            Form::Slice => self.value.map_parts(|_, element| arrived(element)),
        }
    }

    pub(super) fn buffer(&self) -> Buffer<D> {
        Buffer::new(D::default(), self.mode)
    }

    pub(super) fn reader<'b>(&self, bytes: &'b [u8]) -> Reader<'b, D> {
        Reader::new(D::default(), self.mode, bytes)
    }

    /// Unpacks a value that has to be the last.
    pub(super) fn load(&self, subject: Subject<D>, bytes: &[u8]) -> Result<Value> {
        let mut reader = self.reader(bytes);
        let value = (subject.codec.unpack)(&mut reader, self.form)?;
        reader.finish().map(|()| value)
    }
}
