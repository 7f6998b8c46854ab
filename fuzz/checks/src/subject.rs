//! The checks of one type in one dialect.

use std::fmt::Debug;
use std::marker::PhantomData;

use arbitrary::{Arbitrary, Unstructured};
use opal_dss::dynamic::Type;
use opal_dss::{Buffer, Coding, ErrorKind, Mode, Pack, UnpackOwned};

use crate::agreement::assert_dynamic_agrees;
use crate::case::{Case, Name, assert_same, is_only_read};
use crate::common::model::Transmit;
use crate::fixed_point::Codec;

/// A type in a dialect.
pub trait Subject: Send + Sync {
    /// Its name.
    fn name(&self) -> Name;

    /// Whatever decodes from the bytes encodes to a fixed point.
    fn raw_bytes(&self, case: &Case);

    /// A value that is drawn from the bytes arrives as the model says.
    fn round_trip(&self, case: &Case);

    /// The dynamic decoder reads the bytes as the typed one does.
    fn dynamic(&self, case: &Case);

    /// Unpacking the bytes into a value that is drawn from them gives what unpacking afresh does.
    fn reuse(&self, case: &Case);

    /// The bytes of a value that is drawn from the noise, if it packs.
    fn sample(&self, mode: Mode, noise: &[u8]) -> Option<Vec<u8>>;
}

/// The type `T`, whose random values are drawn as a `Random`.
pub(crate) struct Typed<T, Random, D: Coding> {
    name: &'static str,
    dynamic: Type<D>,
    may_refuse: bool,
    types: PhantomData<fn(Random) -> T>,
}

impl<T, Random, D: Coding> Typed<T, Random, D>
where
    T: Pack<D::Dialect> + UnpackOwned<D::Dialect>,
    Random: for<'a> Arbitrary<'a> + Into<T>,
{
    const ONE: Codec<T, D> = Codec {
        pack: Buffer::pack,
        unpack: |reader| reader.unpack(),
    };
    const RUN: Codec<Vec<T>, D> = Codec {
        pack: |buffer, values| buffer.pack_slice(values),
        unpack: |reader| reader.unpack_slice(),
    };

    pub(crate) fn new(name: &'static str, dynamic: Type<D>) -> Self {
        Self {
            name,
            dynamic,
            may_refuse: false,
            types: PhantomData,
        }
    }

    /// For a type with random values that cannot be packed.
    pub(crate) fn that_may_refuse(self) -> Self {
        Self {
            may_refuse: true,
            ..self
        }
    }

    fn has_id(&self) -> bool {
        self.dynamic.id().is_some()
    }

    fn draw(noise: &[u8]) -> Option<T> {
        let random: Random = Unstructured::new(noise).arbitrary().ok()?;
        Some(random.into())
    }
}

impl<T, Random, D: Coding> Subject for Typed<T, Random, D>
where
    T: Pack<D::Dialect> + UnpackOwned<D::Dialect> + Transmit + Debug + PartialEq,
    Random: for<'a> Arbitrary<'a> + Into<T>,
{
    fn name(&self) -> Name {
        (D::NAME, self.name)
    }

    fn raw_bytes(&self, case: &Case) {
        if case.is_run && self.has_id() {
            Self::RUN.receive(case);
        } else {
            Self::ONE.receive(case);
        }
    }

    fn round_trip(&self, case: &Case) {
        let Some(mut value) = Self::draw(case.bytes) else {
            return;
        };
        let mut sent = Self::ONE.send(case, &value);
        // A random nested buffer is plain, and the model gives it the case's mode.
        if sent
            .as_ref()
            .is_err_and(|error| *error.kind() == ErrorKind::ModeMismatch)
        {
            value.transmit(case.mode);
            sent = Self::ONE.send(case, &value);
        }
        match sent {
            Ok(arrived) => {
                value.transmit(case.mode);
                assert_same(&arrived, &value);
            }
            Err(error) => assert!(
                self.may_refuse || is_only_read(&error),
                "{error}: {value:?}"
            ),
        }
    }

    fn dynamic(&self, case: &Case) {
        assert_dynamic_agrees(case, self.dynamic, &|reader| match self.has_id() {
            true => Self::RUN.copy(case, reader),
            false => Self::ONE.copy(case, reader),
        });
    }

    fn reuse(&self, case: &Case) {
        // A second value is read with what the first has left of the limits.
        let (mut afresh, mut reusing) = (case.tight_reader::<D>(), case.tight_reader::<D>());
        let mut old = Self::draw(case.bytes);
        for _ in 0..2 {
            let Some(value) = old else { return };
            let found = reusing.unpack_reusing(value);
            assert_same(&found, &afresh.unpack());
            assert_eq!(reusing.position(), afresh.position());
            old = found.ok();
        }
    }

    fn sample(&self, mode: Mode, noise: &[u8]) -> Option<Vec<u8>> {
        let mut buffer = Buffer::new(D::default(), mode);
        buffer.pack(&Self::draw(noise)?).ok()?;
        Some(buffer.as_bytes().to_vec())
    }
}
