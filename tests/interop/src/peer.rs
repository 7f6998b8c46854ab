//! A C program that is linked with one of the libraries, and packs and unpacks on request.
//!
//! It is a process of its own because libpmix fixes its mode once, and because C aborts on some input.

use std::any::Any;
use std::io::{BufRead, BufReader, Write};
use std::mem;
use std::process::{Child, ChildStdout, Command, Stdio};

use opal_dss::pmix::UntypedArray;
use opal_dss::{Buffer, Coding, ErrorKind, Mode, Pack, Pmix};
use serde_json::Value as Json;

/// The C library of the coding `D`, in one mode.
pub struct Peer<D> {
    dialect: D,
    mode: Mode,
    child: Child,
    answers: BufReader<ChildStdout>,
}

/// What a request gave. `c/peer.c` lists the members of each.
#[derive(Debug)]
pub struct Answer(Json);

/// Gives a PMIx buffer the settings of the installed libraries, for values that leave them in doubt.
pub fn told<B: Any>(mut buffer: B) -> B {
    if let Some(pmix) = (&mut buffer as &mut dyn Any).downcast_mut::<Buffer<Pmix>>() {
        *pmix = mem::take(pmix)
            .with_topology_tail(32)
            .with_untyped_array(UntypedArray::Sized);
    }
    buffer
}

/// Whether a call has failed for want of a setting. It panics at any other error.
pub fn is_in_doubt<T>(result: opal_dss::Result<T>) -> bool {
    let Err(error) = result else { return false };
    assert!(
        matches!(error.kind(), ErrorKind::NeedsSetting { .. }),
        "{error}"
    );
    true
}

impl<D: Coding> Peer<D> {
    /// A peer in each mode.
    pub fn in_both_modes(dialect: D) -> impl Iterator<Item = Self> {
        let modes = [Mode::Plain, Mode::Described].into_iter();
        modes.map(move |mode| Self::start(dialect, mode))
    }

    fn start(dialect: D, mode: Mode) -> Self {
        // Both libraries take settings from the environment, and would join a launcher found there.
        let mut child = Command::new(format!("{}/{}-peer", env!("OUT_DIR"), D::Dialect::NAME))
            .args([&mode.to_string(), D::NAME])
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("the build made the peer");
        let answers = BufReader::new(child.stdout.take().unwrap());
        Self {
            dialect,
            mode,
            child,
            answers,
        }
    }

    /// The mode that C packs and unpacks in.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// An empty buffer that C can read.
    pub fn buffer(&self) -> Buffer<D> {
        Buffer::new(self.dialect, self.mode)
    }

    /// What C should have written for one call of these values.
    pub fn expected_bytes<T: Pack<D::Dialect>>(&self, values: &[T]) -> Buffer<D> {
        let mut buffer = self.buffer();
        if is_in_doubt(buffer.pack_slice(values)) {
            buffer = told(buffer);
            buffer.pack_slice(values).unwrap();
        }
        buffer
    }

    /// The buffer that C packed for a request.
    pub fn written(&self, answer: &Answer) -> Buffer<D> {
        Buffer::from_bytes(self.dialect, self.mode, answer.bytes("bytes"))
    }

    /// Makes a request, which may fail.
    pub fn attempt(&mut self, request: &str) -> Answer {
        let requests = self.child.stdin.as_mut().unwrap();
        requests
            .write_all(format!("{request}\n").as_bytes())
            .unwrap();
        let mut line = String::new();
        self.answers.read_line(&mut line).unwrap();
        assert!(
            line.ends_with('\n'),
            "C ended on `{request}` with `{line}`: {:?}",
            self.child.wait()
        );
        Answer(serde_json::from_str(&line).unwrap())
    }

    /// Makes a request that has to succeed.
    #[track_caller]
    pub fn ask(&mut self, request: &str) -> Answer {
        let answer = self.attempt(request);
        assert_eq!(
            answer.status(),
            0,
            "C refused `{request}` in {} mode",
            self.mode
        );
        answer
    }

    /// Gives C the bytes to unpack next.
    pub fn load(&mut self, bytes: &[u8]) {
        self.ask(&format!("load {}", hex::encode(bytes)));
    }
}

impl<D> Drop for Peer<D> {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        self.child.wait().ok();
    }
}

impl Answer {
    /// What the C function returned.
    pub fn status(&self) -> i64 {
        self.0["status"].as_i64().unwrap()
    }

    /// How many bytes C has not read.
    pub fn left(&self) -> usize {
        self.0["left"].as_u64().unwrap() as usize
    }

    /// A member that is a list of values.
    pub fn list(&self, member: &str) -> &[Json] {
        self.0[member].as_array().unwrap()
    }

    /// A member that is hex.
    pub fn bytes(&self, member: &str) -> Vec<u8> {
        hex::decode(self.0[member].as_str().unwrap()).unwrap()
    }
}
