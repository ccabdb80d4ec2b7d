use std::os::unix::fs::FileTypeExt;
use std::{fs, io};

use rustix::fs::{FlockOperation, Mode, fchmod, flock};
use tokio::net::{UnixListener, UnixSocket, UnixStream};

use crate::folder::Folder;

pub const SUFFIX: &str = ".sock";

pub async fn connect(folder: &Folder, name: &str) -> io::Result<UnixStream> {
    let path = folder.entry(name);
    if !fs::symlink_metadata(&path)?.file_type().is_socket() {
        return Err(io::ErrorKind::ConnectionRefused.into());
    }
    UnixStream::connect(path).await
}

/// A listening socket, which is removed when this is dropped.
pub struct Listener {
    folder: Folder,
    name: String,
    socket: UnixListener,
}

impl Listener {
    /// Clears away dead sockets and listens as `<id>.sock`. A copied profile has its original's id, so while
    /// that name is alive it takes `<id>-2.sock`, and so on.
    pub async fn claim(folder: Folder, instance_id: &str) -> io::Result<Self> {
        // Hosts that start together take turns, or one could remove the socket that another just made.
        // Some file systems have no locks, which is no reason to stay unreachable.
        _ = flock(&folder.handle, FlockOperation::LockExclusive);
        for name in folder.names(SUFFIX)? {
            if connect(&folder, &name)
                .await
                .is_err_and(|cause| cause.kind() == io::ErrorKind::ConnectionRefused)
            {
                _ = fs::remove_file(folder.entry(&name));
            }
        }
        let taken = folder.names(SUFFIX)?;
        let mut name = format!("{instance_id}{SUFFIX}");
        let mut copy = 1;
        while taken.contains(&name) {
            copy += 1;
            name = format!("{instance_id}-{copy}{SUFFIX}");
        }

        let socket = UnixSocket::new_stream()?;
        // Linux gives the file this mode. Elsewhere the folder alone keeps other users out.
        _ = fchmod(&socket, Mode::RUSR | Mode::WUSR);
        socket.bind(folder.entry(&name))?;
        let socket = socket.listen(1024)?;
        _ = flock(&folder.handle, FlockOperation::Unlock);
        Ok(Self { folder, name, socket })
    }

    pub async fn accept(&mut self) -> io::Result<UnixStream> {
        Ok(self.socket.accept().await?.0)
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        _ = fs::remove_file(self.folder.entry(&self.name));
    }
}
