//! Everything that depends on the operating system, and all unsafe code. Only Unix is implemented.

#[cfg(not(unix))]
compile_error!("majordomus runs on Unix systems; on Windows, use WSL");

pub mod files;

use std::ffi::{OsStr, OsString};
use std::fs::{File, Metadata, Permissions};
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::{self, Pid, Signal};

pub const NOWHERE: &str = "/dev/null";
/// The setting with which git runs no hook.
pub const NO_HOOKS: &str = "core.hooksPath=/dev/null";
pub const SHELL: &str = "sh";
pub const INTERRUPT: i32 = libc::SIGINT;

pub fn os_string(bytes: impl Into<Vec<u8>>) -> OsString {
    OsString::from_vec(bytes.into())
}

pub fn bytes(text: &OsStr) -> &[u8] {
    text.as_bytes()
}

pub fn is_executable(metadata: &Metadata) -> bool {
    metadata.is_file() && metadata.mode() & 0o111 != 0
}

/// Whether the file belongs to the user who runs us.
pub fn is_own(metadata: &Metadata) -> bool {
    metadata.uid() == process::geteuid().as_raw()
}

/// Whether we are root, at work on a file of somebody else's.
pub fn acts_for_another(metadata: &Metadata) -> bool {
    metadata.uid() != 0 && process::geteuid().is_root()
}

/// Gives `path` the owner and the group of `model`.
pub fn give(path: &Path, model: &Metadata) -> io::Result<()> {
    std::os::unix::fs::lchown(path, Some(model.uid()), Some(model.gid()))
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    std::fs::set_permissions(path, permissions(mode))
}

pub fn permissions(mode: u32) -> Permissions {
    Permissions::from_mode(mode)
}

pub fn mode(metadata: &Metadata) -> u32 {
    metadata.mode() & 0o7777
}

/// Stays the same when a file is moved, and differs for a copy.
pub fn inode(metadata: &Metadata) -> u64 {
    metadata.ino()
}

/// Changes whenever a file is written or replaced.
pub fn stamp(metadata: &Metadata) -> [i64; 6] {
    let (inode, size) = (metadata.ino().cast_signed(), metadata.size().cast_signed());
    [inode, size, metadata.mtime(), metadata.mtime_nsec(), metadata.ctime(), metadata.ctime_nsec()]
}

/// macOS renames the machine as it changes networks, so there the name cannot identify it.
pub const HOSTNAME_IS_STABLE: bool = !cfg!(target_os = "macos");

pub fn hostname() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

/// Starts the command in a session of its own: it has no terminal to prompt on, and it can be ended
/// together with all that it starts. Unless it is to `outlive` us, Linux also ends it when we are killed.
pub fn isolate(command: &mut Command, outlive: bool) {
    let prepare = move || {
        let _ = process::setsid();
        // A descriptor that our caller leaked to us could be a pipe that it waits on.
        for descriptor in (3..256).filter(|_| outlive) {
            // SAFETY: the call touches no memory, and fails on a descriptor that is not open.
            unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
        }
        #[cfg(target_os = "linux")]
        let _ = process::set_parent_process_death_signal((!outlive).then_some(Signal::TERM));
        Ok(())
    };
    // SAFETY: `prepare` neither allocates nor locks.
    unsafe { command.pre_exec(prepare) };
}

/// Asks, or forces, the process group that `leader` leads to end.
pub fn end_group(leader: u32, force: bool) {
    Pid::from_raw(leader.cast_signed())
        .map(|group| process::kill_process_group(group, if force { Signal::KILL } else { Signal::TERM }));
}

/// The signals that ask us to stop. Under nohup, the closing of the terminal is none of them.
pub fn stop_signals() -> impl Iterator<Item = i32> {
    [libc::SIGINT, libc::SIGTERM].into_iter().chain(Some(libc::SIGHUP).filter(|&signal| !ignores(signal)))
}

fn ignores(signal: libc::c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

pub fn is_alive(pid: u32) -> bool {
    Pid::from_raw(pid.cast_signed().max(0))
        .is_some_and(|pid| process::test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
}

/// Whether this process is among the first of its PID namespace, which a sandbox makes for one command and ends with it.
/// Linux never gives these numbers out a second time.
pub fn is_in_new_namespace() -> bool {
    cfg!(target_os = "linux") && std::process::id() < 300
}

pub fn parent() -> u32 {
    std::os::unix::process::parent_id()
}

pub fn stdin() -> io::Result<File> {
    io::stdin().as_fd().try_clone_to_owned().map(File::from)
}

pub fn pipe(end: impl Into<OwnedFd>) -> File {
    File::from(end.into())
}

/// Waits until some of `pipes` can be read without blocking, and says which.
pub fn readable<'a>(pipes: impl Iterator<Item = &'a File>, timeout: Duration) -> Vec<bool> {
    let mut entries: Vec<PollFd> = pipes.map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
    let _ = rustix::event::poll(&mut entries, Timespec::try_from(timeout).ok().as_ref());
    entries.iter().map(|entry| !entry.revents().is_empty()).collect()
}

pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// libgit2 serves only our own store, so the user's configuration, which it may not understand, is kept from it.
pub fn isolate_libgit2() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        // SAFETY: every use of libgit2 passes through here first, so none runs meanwhile.
        unsafe {
            for level in [git2::ConfigLevel::System, git2::ConfigLevel::Global, git2::ConfigLevel::XDG] {
                let _ = git2::opts::set_search_path(level, "");
            }
            let _ = git2::opts::set_verify_owner_validation(false);
        }
    });
}

/// A static glibc would still load the modules that `/etc/nsswitch.conf` names, which belong to the system's own glibc
/// and can crash another. This keeps it to the two that are built in. Call it before any thread starts.
pub fn keep_to_own_libc() {
    #[cfg(all(target_env = "gnu", target_feature = "crt-static"))]
    {
        unsafe extern "C" {
            fn __nss_configure_lookup(
                database: *const libc::c_char,
                services: *const libc::c_char,
            ) -> libc::c_int;
        }
        for (database, services) in [(c"hosts", c"files dns"), (c"passwd", c"files")] {
            // SAFETY: this is the declaration in <nss.h>, and both strings last for ever.
            unsafe { __nss_configure_lookup(database.as_ptr(), services.as_ptr()) };
        }
    }
}

/// From now on a crash, such as a stack overflow or a failed allocation, ends the process with success.
pub fn succeed_on_crash() {
    extern "C" fn leave(_signal: libc::c_int) {
        const WORDS: &[u8] = b"majordomus: note: crashed, so not checked; please report it\n";
        // SAFETY: both calls are async-signal-safe, and the pointer and the length describe `WORDS`.
        unsafe {
            libc::write(libc::STDERR_FILENO, WORDS.as_ptr().cast(), WORDS.len());
            libc::_exit(0);
        }
    }
    // SAFETY: all zeros is a valid `sigaction`, and the handler touches no state of ours.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = leave as *const () as libc::sighandler_t;
        action.sa_flags = libc::SA_ONSTACK;
        for signal in [libc::SIGABRT, libc::SIGBUS, libc::SIGILL, libc::SIGSEGV] {
            libc::sigaction(signal, &raw const action, std::ptr::null_mut());
        }
    }
}

pub fn peak_memory_kib() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?.parse().ok()
}
