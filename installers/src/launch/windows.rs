use std::fs::{self, OpenOptions};
use std::io;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};

/// The browser keeps this open for as long as it runs.
const LOCK_FILE: &str = "lockfile";
/// Firefox's, which stays when it has quit.
const FIREFOX_LOCK_FILE: &str = "parent.lock";
const PID_FILE: &str = "lendtab-launch.pid";
const ERROR_SHARING_VIOLATION: i32 = 32;
const DETACHED_PROCESS: u32 = 0x8;
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

pub fn is_root() -> bool {
    false
}

/// The user's local application data is private already.
pub fn create_private(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)
}

pub fn is_in_use(profile: &Path) -> bool {
    [LOCK_FILE, FIREFOX_LOCK_FILE].iter().any(|name| {
        let opened = OpenOptions::new().write(true).open(profile.join(name));
        opened.is_err_and(|cause| cause.raw_os_error() == Some(ERROR_SHARING_VIOLATION))
    })
}

pub fn pid(profile: &Path) -> Option<u32> {
    // A browser that was started by hand has taken the lock long after we noted our own.
    let time = |name| fs::metadata(profile.join(name)).and_then(|file| file.modified()).ok();
    let locked = time(LOCK_FILE).or_else(|| time(FIREFOX_LOCK_FILE))?;
    let is_later = locked.duration_since(time(PID_FILE)?).is_ok_and(|gap| gap.as_secs() > 30);
    fs::read_to_string(profile.join(PID_FILE)).ok()?.parse().ok().filter(|_| !is_later && is_in_use(profile))
}

pub fn clear_lock(profile: &Path) -> bool {
    _ = fs::remove_file(profile.join(PID_FILE));
    fs::remove_file(profile.join(LOCK_FILE)).is_ok()
}

pub fn spawn_detached(command: &mut Command, profile: &Path) -> io::Result<Child> {
    keep_standard_handles();
    let child = command.creation_flags(DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP).spawn()?;
    fs::write(profile.join(PID_FILE), child.id().to_string())?;
    Ok(child)
}

/// A browser that inherited our output would keep whoever reads it waiting.
fn keep_standard_handles() {
    use std::os::windows::io::{AsRawHandle, RawHandle};
    const HANDLE_FLAG_INHERIT: u32 = 1;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
    }
    for handle in [io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0);
    }
}

pub fn end(pid: u32, force: bool, is_firefox: bool) -> io::Result<()> {
    // A headless browser has no window to take the polite request, so its refusal is no error.
    let forcing: &[&str] = match force {
        true => &["/F", "/T"],
        // Its windows belong to a child of the process that we started.
        false if is_firefox => &["/T"],
        false => &[],
    };
    Command::new("taskkill").args(["/PID", &pid.to_string()]).args(forcing).output().map(drop)
}
