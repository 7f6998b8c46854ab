//! binrw and deku, reading and writing the very bytes of a plain DSS job that lists its procs.

use std::io::Cursor;

use binrw::{BinRead, BinWrite};
use deku::ctx::Endian;
use deku::{DekuContainerRead, DekuContainerWrite, DekuRead, DekuWrite};

use crate::contest::Entry;
use crate::contest::Operation::{Pack, Unpack};

/// The contestants of this module.
pub const NAMES: [&str; 2] = ["binrw", "deku"];

/// The entries of both, once each has shown that it reads these bytes and writes them back.
pub fn job(bytes: &[u8]) -> Vec<Entry<'_>> {
    let binrw = enter(
        "binrw",
        bytes,
        |bytes| Call::read(&mut Cursor::new(bytes)).unwrap(),
        |call, out| call.write(&mut Cursor::new(out)).unwrap(),
    );
    let deku = enter(
        "deku",
        bytes,
        |bytes| Call::from_bytes((bytes, 0)).unwrap().1,
        |call, out| _ = call.to_slice(out).unwrap(),
    );
    binrw.into_iter().chain(deku).collect()
}

fn enter<'a>(
    name: &'static str,
    bytes: &'a [u8],
    read: impl Fn(&[u8]) -> Call + 'a,
    write: impl Fn(&Call, &mut [u8]) + 'a,
) -> [Entry<'a>; 2] {
    let (call, mut out) = (read(bytes), vec![0xaa; bytes.len()]);
    write(&call, &mut out);
    assert!(out == bytes, "{name} wrote other bytes");
    [
        Entry::writing(name, Pack, &(), (call, out), move |(), (call, out)| {
            write(call, out)
        }),
        Entry::reading(name, Unpack, bytes, read),
    ]
}

#[derive(BinRead, BinWrite, DekuRead, DekuWrite)]
#[brw(big)]
#[deku(endian = "big")]
struct Call {
    count: u32,
    job: Job,
}

#[derive(BinRead, BinWrite, DekuRead, DekuWrite)]
#[deku(ctx = "_: Endian", endian = "big")]
struct Job {
    jobid: u32,
    flags: u16,
    num_attributes: u32,
    #[br(count = num_attributes)]
    #[deku(count = "num_attributes")]
    attributes: Vec<Attribute>,
    num_cached: u32,
    num_personalities: u32,
    #[br(count = num_personalities)]
    #[deku(count = "num_personalities")]
    personality: Vec<Text>,
    num_apps: u32,
    #[br(count = num_apps)]
    #[deku(count = "num_apps")]
    apps: Vec<App>,
    num_procs: u32,
    offset: u32,
    #[br(count = num_procs)]
    #[deku(count = "num_procs")]
    procs: Vec<Proc>,
    stdin_target: u32,
    total_slots_alloc: i32,
    num_maps: u32,
    #[br(count = num_maps)]
    #[deku(count = "num_maps")]
    map: Vec<Map>,
    bookmark: i32,
    state: i32,
}

#[derive(BinRead, BinWrite, DekuRead, DekuWrite)]
#[deku(ctx = "_: Endian", endian = "big")]
struct Map {
    req_mapper: Text,
    last_mapper: Text,
    mapping: u16,
    ranking: u16,
    binding: u16,
    ppr: Text,
    cpus_per_rank: i16,
    display_map: Bool,
    num_nodes: u32,
}

#[derive(BinRead, BinWrite, DekuRead, DekuWrite)]
#[deku(ctx = "_: Endian", endian = "big")]
struct App {
    idx: u32,
    app: Text,
    num_procs: i32,
    first_rank: u32,
    argc: u32,
    #[br(count = argc)]
    #[deku(count = "argc")]
    argv: Vec<Text>,
    num_env: u32,
    #[br(count = num_env)]
    #[deku(count = "num_env")]
    env: Vec<Text>,
    cwd: Text,
    num_attributes: u32,
    #[br(count = num_attributes)]
    #[deku(count = "num_attributes")]
    attributes: Vec<Attribute>,
}

#[derive(BinRead, BinWrite, DekuRead, DekuWrite)]
#[deku(ctx = "_: Endian", endian = "big")]
struct Proc {
    jobid: u32,
    vpid: u32,
    parent: u32,
    local_rank: u16,
    node_rank: u16,
    state: u32,
    app_idx: u32,
    app_rank: i32,
    num_attributes: u32,
    #[br(count = num_attributes)]
    #[deku(count = "num_attributes")]
    attributes: Vec<Attribute>,
}

#[derive(BinRead, BinWrite, DekuRead, DekuWrite)]
#[deku(ctx = "_: Endian", endian = "big")]
struct Attribute {
    key: u16,
    data: Data,
}

#[derive(BinRead, BinWrite, DekuRead, DekuWrite)]
#[deku(ctx = "_: Endian", endian = "big")]
struct Text {
    len: u32,
    #[br(count = len)]
    #[deku(count = "len")]
    bytes: Vec<u8>,
}

/// C's `bool` has no fixed width, so it names the integer type that it is sent as.
#[derive(BinRead, BinWrite, DekuRead, DekuWrite)]
#[deku(ctx = "_: Endian", endian = "big")]
struct Bool {
    sent_as: u8,
    value: u8,
}

#[derive(BinRead, BinWrite, DekuRead, DekuWrite)]
#[deku(ctx = "_: Endian", endian = "big", id_type = "u8")]
enum Data {
    #[brw(magic = 2u8)]
    #[deku(id = 2)]
    Bool(Bool),
    #[brw(magic = 3u8)]
    #[deku(id = 3)]
    String(Text),
    #[brw(magic = 9u8)]
    #[deku(id = 9)]
    Int32(i32),
    #[brw(magic = 14u8)]
    #[deku(id = 14)]
    Uint32(u32),
}
