//! Folders in the home, opened so that no link found there is followed.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

/// Where a folder is, or will be.
pub struct FolderPath(PathBuf);

/// An open folder.
pub struct Folder {
    /// On Linux this goes through the open descriptor. So it is short enough for a socket address however
    /// deep the home is, and swapping the folder for a link changes nothing.
    base: PathBuf,
    #[cfg(unix)]
    pub handle: File,
}

impl FolderPath {
    pub fn new(path: PathBuf) -> Self {
        Self(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Opens the folder, making it if need be, and closes it to other users.
    pub fn create(&self) -> io::Result<Folder> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        builder.mode(0o700);
        builder.recursive(true).create(&self.0)?;
        let folder = self.open()?;
        #[cfg(unix)]
        {
            let mode = folder.handle.metadata()?.mode();
            if mode & 0o077 != 0 {
                folder.handle.set_permissions(fs::Permissions::from_mode(mode & 0o700))?;
            }
        }
        Ok(folder)
    }

    pub fn open(&self) -> io::Result<Folder> {
        if !fs::symlink_metadata(&self.0)?.is_dir() {
            return Err(io::Error::other("it is a link or a file, not a folder"));
        }
        #[cfg(unix)]
        {
            let handle = without_links(OpenOptions::new().read(true)).open(&self.0)?;
            let by_handle =
                PathBuf::from(format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&handle)));
            Ok(Folder { base: if by_handle.is_dir() { by_handle } else { self.0.clone() }, handle })
        }
        #[cfg(not(unix))]
        Ok(Folder { base: self.0.clone() })
    }
}

impl Folder {
    /// A path to `name` that holds for as long as the folder is open.
    pub fn entry(&self, name: &str) -> PathBuf {
        self.base.join(name)
    }

    /// The names that end in `suffix`, in order.
    pub fn names(&self, suffix: &str) -> io::Result<Vec<String>> {
        let names = fs::read_dir(&self.base)?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
        let mut names: Vec<_> = names.filter(|name| name.ends_with(suffix)).collect();
        names.sort();
        Ok(names)
    }

    /// Waits until nobody else holds the lock of this name. It is held until the file is closed.
    pub fn lock(&self, name: &str) -> io::Result<File> {
        let mut options = OpenOptions::new();
        options.write(true).create(true).truncate(false);
        #[cfg(unix)]
        {
            let file = self.file(name, &mut options)?;
            rustix::io::retry_on_intr(|| {
                rustix::fs::flock(&file, rustix::fs::FlockOperation::LockExclusive)
            })?;
            Ok(file)
        }
        #[cfg(windows)]
        loop {
            const ERROR_SHARING_VIOLATION: i32 = 32;
            match self.file(name, std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, 0)) {
                Err(cause) if cause.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => {
                    std::thread::sleep(std::time::Duration::from_millis(10));
                }
                opened => return opened,
            }
        }
    }

    /// Has renames and removals reach the disk, on file systems that can be asked to.
    pub fn sync(&self) {
        #[cfg(unix)]
        let _ = self.handle.sync_all();
    }

    /// Opens an ordinary file that has no other name.
    pub fn file(&self, name: &str, options: &mut OpenOptions) -> io::Result<File> {
        let file = without_links(options).open(self.entry(name))?;
        let metadata = file.metadata()?;
        #[cfg(unix)]
        let ordinary = metadata.is_file() && metadata.nlink() <= 1;
        #[cfg(not(unix))]
        let ordinary = metadata.is_file();
        if ordinary { Ok(file) } else { Err(io::Error::other("it is not an ordinary file")) }
    }
}

#[cfg(unix)]
fn without_links(options: &mut OpenOptions) -> &mut OpenOptions {
    use rustix::fs::OFlags;
    // Without NONBLOCK, opening a named pipe would hang.
    options.mode(0o600).custom_flags((OFlags::NOFOLLOW | OFlags::NONBLOCK).bits() as i32)
}

#[cfg(windows)]
fn without_links(options: &mut OpenOptions) -> &mut OpenOptions {
    const FILE_FLAG_OPEN_REPARSE_POINT: u32 = 0x0020_0000;
    std::os::windows::fs::OpenOptionsExt::custom_flags(options, FILE_FLAG_OPEN_REPARSE_POINT)
}
