//! The types of `benches/shapes/`, with the peers' derives.

pub use self::shapes::{log, mesh, minecraft_savedata, mk48, procs};
use crate::random::Random;

macro_rules! owned {
    // An enum comes by itself, and takes a one-byte tag wherever that is a setting.
    ($(#$attribute:tt)* pub enum $name:ident $variants:tt) => {
        every_peer! {
            #[speedy(tag_type = u8)]
            #[wincode(tag_encoding = "u8")]
            $(#$attribute)*
            pub enum $name $variants
        }
    };
    ($($structs:tt)*) => {
        every_peer! { $($structs)* }
    };
}

macro_rules! every_peer {
    ($($shape:item)*) => {$(
        #[derive(
            Clone, Debug, PartialEq, no_rules::NoRules,
            bincode::Encode, bincode::Decode,
            bitcode::Encode, bitcode::Decode,
            rkyv::Archive, rkyv::Serialize, rkyv::Deserialize,
            serde::Serialize, serde::Deserialize,
            speedy::Writable, speedy::Readable,
            wincode::SchemaWrite, wincode::SchemaRead,
        )]
        $shape
    )*};
}

macro_rules! borrowed {
    ($($shape:item)*) => {$(
        #[derive(
            Debug, no_rules::NoRules,
            bincode::BorrowDecode, bitcode::Decode, serde::Deserialize,
            speedy::Readable, wincode::SchemaRead,
        )]
        #[serde(bound = "'de: 'a")]
        $shape
    )*};
}

#[allow(dead_code, reason = "nothing reads the fields of a borrowed value")]
#[path = "../../../shapes/mod.rs"]
mod shapes;
