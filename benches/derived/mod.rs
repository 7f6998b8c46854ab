//! The types of `shapes/`, with our derives.

pub(crate) mod extensible;

use std::fmt::Debug;
use std::hint::black_box;

use opal_dss::{Buffer, Dialect, Reader, Result, Unpack};

pub(crate) use self::shapes::{log, mesh, minecraft_savedata, mk48, procs};
use crate::workloads::{One, Random, Viewed};

macro_rules! owned {
    ($($shape:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, opal_dss::Pack, opal_dss::Unpack)]
        #[dss(view)]
        $shape
    )*};
}

macro_rules! borrowed {
    ($($shape:item)*) => {$(
        #[derive(Debug, opal_dss::Unpack)]
        $shape
    )*};
}

#[allow(unreachable_pub, reason = "the peers' crate exports these types")]
#[allow(dead_code, reason = "nothing reads the fields of a borrowed value")]
#[path = "../shapes/mod.rs"]
mod shapes;

/// A workload whose bytes can also be read into structs with `&str` for `String`.
pub(crate) trait Borrowed<D: Dialect>: Viewed<D> {
    /// Reads the borrowed value, and drops it.
    fn borrow(reader: &mut Reader<'_, D>) -> Result<()>;

    /// Checks that the borrowed value in `packed` is this one.
    fn check_borrow(&self, packed: &Buffer<D>);
}

/// A type that has a twin with `&str` for `String`.
trait Lends: Debug {
    type Twin<'a>: Debug;
}

impl Lends for log::Log {
    type Twin<'a> = log::borrowed::Log<'a>;
}

impl Lends for minecraft_savedata::Save {
    type Twin<'a> = minecraft_savedata::borrowed::Save<'a>;
}

impl<D: Dialect, T: Lends> Borrowed<D> for One<T>
where
    Self: Viewed<D>,
    for<'a> T::Twin<'a>: Unpack<'a, D>,
{
    #[inline(never)]
    fn borrow(reader: &mut Reader<'_, D>) -> Result<()> {
        black_box(&twin::<D, T>(reader)?);
        Ok(())
    }

    fn check_borrow(&self, packed: &Buffer<D>) {
        let twin = twin::<D, T>(&mut packed.reader()).expect("the workload unpacks");
        let same = format!("{twin:?}") == format!("{:?}", self.0);
        assert!(same, "we borrowed another value");
    }
}

/// Out of line, so that the code that is checked is the code that is timed.
#[inline(never)]
fn twin<'a, D: Dialect, T: Lends>(reader: &mut Reader<'a, D>) -> Result<T::Twin<'a>>
where
    T::Twin<'a>: Unpack<'a, D>,
{
    reader.unpack()
}
