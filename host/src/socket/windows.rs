use std::fs::{self, OpenOptions};
use std::io;

use tokio::net::windows::named_pipe::{ClientOptions, NamedPipeClient, NamedPipeServer, ServerOptions};

use crate::folder::Folder;

/// Pipes have no folder, so an empty file of the same name marks each one.
pub const SUFFIX: &str = ".pipe";
const ERROR_PIPE_BUSY: i32 = 231;

fn pipe(name: &str) -> String {
    format!(r"\\.\pipe\lendtab-{name}")
}

pub async fn connect(_folder: &Folder, name: &str) -> io::Result<NamedPipeClient> {
    ClientOptions::new().open(pipe(name)).map_err(|cause| match cause.raw_os_error() {
        Some(ERROR_PIPE_BUSY) => io::ErrorKind::WouldBlock.into(),
        _ => cause,
    })
}

/// A listening pipe, whose marker is removed when this is dropped.
pub struct Listener {
    folder: Folder,
    name: String,
    waiting: NamedPipeServer,
}

impl Listener {
    /// Listens under a name of its own, and clears away dead markers. A pipe's default security lets only its
    /// owner and administrators write to it.
    pub async fn claim(folder: Folder, instance_id: &str) -> io::Result<Self> {
        for name in folder.names(SUFFIX)? {
            if connect(&folder, &name).await.is_err_and(|cause| cause.kind() == io::ErrorKind::NotFound) {
                _ = fs::remove_file(folder.entry(&name));
            }
        }
        let name = format!("{instance_id}-{}{SUFFIX}", std::process::id());
        let waiting = ServerOptions::new().first_pipe_instance(true).create(pipe(&name))?;
        folder.file(&name, OpenOptions::new().write(true).create(true))?;
        Ok(Self { folder, name, waiting })
    }

    pub async fn accept(&mut self) -> io::Result<NamedPipeServer> {
        let connected = self.waiting.connect().await;
        let stream = std::mem::replace(&mut self.waiting, ServerOptions::new().create(pipe(&self.name))?);
        connected.map(|()| stream)
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        _ = fs::remove_file(self.folder.entry(&self.name));
    }
}
