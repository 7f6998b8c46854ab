//! Makes the server's socket.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;

use rustix::io::{FdFlags, fcntl_setfd};
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketType};

/// The system lowers this to its own limit.
const BACKLOG: i32 = i32::MAX;

/// Listens on a socket that only this user can connect to, whatever the umask.
pub(super) fn listen(path: &Path) -> io::Result<UnixListener> {
    if is_abandoned(path) {
        fs::remove_file(path)?;
    }
    // `UnixListener::bind` would let anyone in until the permissions were set.
    let socket = net::socket(AddressFamily::UNIX, SocketType::STREAM, None)?;
    fcntl_setfd(&socket, FdFlags::CLOEXEC)?;
    net::bind(&socket, &SocketAddrUnix::new(path)?)?;
    fs::set_permissions(path, Permissions::from_mode(0o600))?;
    net::listen(&socket, BACKLOG)?;
    Ok(socket.into())
}

fn is_abandoned(socket: &Path) -> bool {
    fs::symlink_metadata(socket).is_ok_and(|file| file.file_type().is_socket())
        && UnixStream::connect(socket)
            .is_err_and(|error| error.kind() == ErrorKind::ConnectionRefused)
}
