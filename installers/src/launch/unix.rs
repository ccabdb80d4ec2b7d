use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};

use rustix::process::{self, Flock, FlockType, Pid, Signal};

/// Links that say who has the profile. The first reads `HOST-PID`.
const LOCK_FILES: [&str; 3] = ["SingletonLock", "SingletonSocket", "SingletonCookie"];

pub fn is_root() -> bool {
    process::geteuid().is_root()
}

pub fn create_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).recursive(true).create(folder)
}

pub fn is_in_use(profile: &Path) -> bool {
    firefox_lock(profile).is_some() || database_lock(profile).is_some() || named_process(profile).is_some()
}

pub fn pid(profile: &Path) -> Option<u32> {
    if let Some(lock) = firefox_lock(profile) {
        return lock.pid.map(|pid| pid.as_raw_pid() as u32);
    }
    // Only a process that the kernel and the link agree on, or that shows the profile among its arguments.
    let named = named_in_lock(profile)?;
    let holds_it = database_lock(profile).is_some_and(|lock| lock.pid == Some(named));
    let pid = if holds_it { named } else { named_process(profile)? };
    Some(pid.as_raw_pid() as u32)
}

/// The kernel's lock on one of the profile's databases. Unlike a process id it ends with its holder, and
/// shows from another PID namespace or container.
fn database_lock(profile: &Path) -> Option<Flock> {
    fs::read_dir(profile.join("Default")).ok()?.flatten().find_map(|it| lock_on(&it.path().join("LOCK")))
}

/// Firefox goes by the kernel's lock itself, so it leaves none to clear.
fn firefox_lock(profile: &Path) -> Option<Flock> {
    lock_on(&profile.join(".parentlock"))
}

fn lock_on(file: &Path) -> Option<Flock> {
    process::fcntl_getlk(File::open(file).ok()?, &FlockType::WriteLock.into()).ok()?
}

fn named_in_lock(profile: &Path) -> Option<Pid> {
    let link = fs::read_link(profile.join(LOCK_FILES[0])).ok()?;
    Pid::from_raw(link.to_str()?.rsplit_once('-')?.1.parse().ok().filter(|pid| *pid > 0)?)
}

/// The process that the link names, unless it has ended or its id has gone to another program.
fn named_process(profile: &Path) -> Option<Pid> {
    named_in_lock(profile).filter(|pid| {
        let arguments = match cfg!(target_os = "linux") {
            true => fs::read(format!("/proc/{}/cmdline", pid.as_raw_pid())),
            false => Command::new("ps")
                .args(["-ww", "-o", "command=", "-p", &pid.as_raw_pid().to_string()])
                .output()
                .map(|ps| ps.stdout),
        };
        // Chromium may rewrite its arguments as one, with spaces.
        let arguments = String::from_utf8_lossy(&arguments.unwrap_or_default()).replace(['\0', '\n'], " ");
        format!("{arguments} ").contains(&format!("--user-data-dir={} ", profile.display()))
    })
}

pub fn clear_lock(profile: &Path) -> bool {
    LOCK_FILES.map(|name| fs::remove_file(profile.join(name)).is_ok())[0]
}

pub fn spawn_detached(command: &mut Command, _profile: &Path) -> io::Result<Child> {
    // SAFETY: setsid is one system call, which neither allocates nor takes a lock.
    unsafe { command.pre_exec(|| Ok(process::setsid().map(drop)?)) }.spawn()
}

pub fn end(pid: u32, force: bool, is_firefox: bool) -> io::Result<()> {
    let pid = Pid::from_raw(pid as i32).ok_or(io::ErrorKind::InvalidInput)?;
    // SIGTERM means to Chromium that the desktop is ending, and it may drop its newest cookies.
    // Firefox ends at once for either, but keeps ignoring SIGINT if its parent did.
    let polite = if is_firefox { Signal::TERM } else { Signal::INT };
    match process::kill_process(pid, if force { Signal::KILL } else { polite }) {
        Err(rustix::io::Errno::SRCH) => Ok(()),
        outcome => Ok(outcome?),
    }
}
