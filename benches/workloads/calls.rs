//! The calls that pack, unpack and view each shape of workload.
//!
//! Only [`Small`] is quick enough for a function call to show. The others are kept out of line, so
//! that each is compiled once and the code that is checked is the code that is timed.

use std::hint::black_box;

use opal_dss::opal::{DaemonCmd, ProcState, ProcessName};
use opal_dss::{
    Buffer, Dialect, Mode, Opal, Pack, Reader, Result, Unpack, UnpackOwned, View, Viewable,
};

/// The whole contents of a buffer.
pub(crate) trait Workload<D: Dialect>: Sized {
    fn pack(&self, buffer: &mut Buffer<D>) -> Result<()>;
    fn unpack(reader: &mut Reader<'_, D>) -> Result<Self>;
}

/// A workload that can also be validated and borrowed.
pub(crate) trait Viewed<D: Dialect>: Workload<D> {
    fn view(reader: &mut Reader<'_, D>) -> Result<()>;
}

/// Packs a workload, and checks that what is unpacked from it packs to the same bytes.
pub(crate) fn packed<D: Dialect, W: Workload<D>>(workload: &W, mode: Mode) -> Buffer<D> {
    let mut buffer = Buffer::new(D::default(), mode);
    let mut again = buffer.clone();
    workload.pack(&mut buffer).expect("the workload packs");
    let mut reader = buffer.reader();
    let unpacked = W::unpack(&mut reader).expect("the workload unpacks");
    reader.finish().expect("no bytes are left over");
    unpacked.pack(&mut again).expect("the workload packs again");
    assert!(buffer == again, "a round trip changed the bytes");
    buffer
}

/// One value.
pub(crate) struct One<T>(pub(crate) T);

impl<D: Dialect, T: Pack<D> + UnpackOwned<D>> Workload<D> for One<T> {
    #[inline(never)]
    fn pack(&self, buffer: &mut Buffer<D>) -> Result<()> {
        buffer.pack(&self.0)
    }

    #[inline(never)]
    fn unpack(reader: &mut Reader<'_, D>) -> Result<Self> {
        reader.unpack().map(Self)
    }
}

impl<D: Dialect, T: Pack<D> + UnpackOwned<D> + Viewable> Viewed<D> for One<T>
where
    for<'a> View<'a, T>: Unpack<'a, D>,
{
    #[inline(never)]
    fn view(reader: &mut Reader<'_, D>) -> Result<()> {
        black_box(&reader.unpack::<View<'_, T>>()?);
        Ok(())
    }
}

/// One call of many values.
pub(crate) struct Run<T>(pub(crate) Vec<T>);

impl<T> Run<T> {
    pub(super) fn of(count: u32, value: impl FnMut(u32) -> T) -> Self {
        Self((0..count).map(value).collect())
    }
}

impl<D: Dialect, T: Pack<D> + UnpackOwned<D>> Workload<D> for Run<T> {
    #[inline(never)]
    fn pack(&self, buffer: &mut Buffer<D>) -> Result<()> {
        buffer.pack_slice(&self.0)
    }

    #[inline(never)]
    fn unpack(reader: &mut Reader<'_, D>) -> Result<Self> {
        reader.unpack_slice().map(Self)
    }
}

impl<D: Dialect, T: Pack<D> + UnpackOwned<D> + Viewable> Viewed<D> for Run<T>
where
    for<'a> View<'a, T>: Unpack<'a, D>,
{
    #[inline(never)]
    fn view(reader: &mut Reader<'_, D>) -> Result<()> {
        black_box(&reader.unpack_slice_view::<View<'_, T>>()?);
        Ok(())
    }
}

/// Three calls of one value each.
pub(crate) struct Small {
    pub(crate) command: DaemonCmd,
    pub(crate) name: ProcessName,
    pub(crate) state: ProcState,
}

impl Workload<Opal> for Small {
    #[inline(always)]
    fn pack(&self, buffer: &mut Buffer) -> Result<()> {
        buffer.pack(&self.command)?;
        buffer.pack(&self.name)?;
        buffer.pack(&self.state)
    }

    #[inline(always)]
    fn unpack(reader: &mut Reader<'_>) -> Result<Self> {
        Ok(Self {
            command: reader.unpack()?,
            name: reader.unpack()?,
            state: reader.unpack()?,
        })
    }
}
