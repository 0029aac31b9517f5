//! Descriptors, signals, limits and files on Unix.

#![expect(unsafe_code, reason = "std has no dup2, fcntl, poll, sigaction or setrlimit")]

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd, IntoRawFd, RawFd};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicUsize, Ordering::Relaxed};

use libc::{c_int, c_short, c_void};

/// A copy of a standard stream, which children do not inherit.
pub(super) fn copy(stream: impl AsFd) -> io::Result<File> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

pub(super) fn empty_stdin() -> io::Result<()> {
    replace(libc::STDIN_FILENO, &File::open("/dev/null")?)
}

pub(super) fn set_stdout(target: &File) -> io::Result<()> {
    replace(libc::STDOUT_FILENO, target)
}

fn replace(stream: RawFd, target: &File) -> io::Result<()> {
    // SAFETY: both are open, and the stream stays open, so no owner of it is left dangling.
    match unsafe { libc::dup2(target.as_raw_fd(), stream) } {
        ..0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// Whether a short write would return at once.
#[cfg(feature = "cli")]
pub(crate) fn is_stderr_ready() -> bool {
    poll(libc::STDERR_FILENO, libc::POLLOUT, 0).is_ok_and(|events| events != 0)
}

/// Whether a read would return at once.
pub(crate) fn is_ready(input: &File) -> bool {
    poll(input.as_raw_fd(), libc::POLLIN, 0).is_ok_and(|events| events & libc::POLLIN != 0)
}

/// Waits until nobody is left to read `output`. False if there is no telling.
pub(crate) fn wait_until_closed(output: &File) -> bool {
    let reports_end = |events, milliseconds| {
        poll(output.as_raw_fd(), events, milliseconds)
            .is_ok_and(|events| events & (libc::POLLHUP | libc::POLLERR) != 0)
    };
    // macOS registers nothing for no events, and takes POLLHUP as a wish to read. So it also returns
    // for a file, or for a socket that is closed the other way, and only the writing side can tell.
    reports_end(libc::POLLHUP, FOR_EVER) && reports_end(libc::POLLOUT, 0)
}

pub(crate) fn read(mut input: &File, buffer: &mut [u8]) -> io::Result<usize> {
    let length = patiently(input.as_raw_fd(), libc::POLLIN, || input.read(buffer))?;
    #[cfg(target_os = "linux")]
    widen_pipe(input, length);
    Ok(length)
}

pub(crate) fn write_all(mut output: &File, mut bytes: &[u8]) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    widen_pipe(output, bytes.len());
    while !bytes.is_empty() {
        match patiently(output.as_raw_fd(), libc::POLLOUT, || output.write(bytes))? {
            0 => return Err(io::ErrorKind::WriteZero.into()),
            written => bytes = &bytes[written..],
        }
    }
    Ok(())
}

/// A pipe holds 64 KiB, so a large message costs both sides a wait for each such piece. It is widened
/// only once such messages come, since all of a user's pipes share one quota.
#[cfg(target_os = "linux")]
fn widen_pipe(stream: &File, bytes_at_once: usize) {
    const NARROW_BYTES: usize = 64 << 10;
    const WIDE_BYTES: c_int = 1 << 20;
    let fd = stream.as_raw_fd();
    // SAFETY: neither call takes a pointer. Each fails, and changes nothing, on what is no pipe.
    unsafe {
        if bytes_at_once >= NARROW_BYTES
            && (0..WIDE_BYTES).contains(&libc::fcntl(fd, libc::F_GETPIPE_SZ))
        {
            libc::fcntl(fd, libc::F_SETPIPE_SZ, WIDE_BYTES);
        }
    }
}

/// A host may hand over a non-blocking descriptor. The flag is shared with it, so it stays set.
fn patiently(
    fd: RawFd,
    event: c_short,
    mut attempt: impl FnMut() -> io::Result<usize>,
) -> io::Result<usize> {
    loop {
        match attempt() {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                _ = poll(fd, event, FOR_EVER)?
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}

const FOR_EVER: c_int = -1;

/// Waits for an event, and returns those that happened.
fn poll(fd: RawFd, events: c_short, milliseconds: c_int) -> io::Result<c_short> {
    let mut fd = libc::pollfd { fd, events, revents: 0 };
    // SAFETY: the pointer is to one `pollfd`.
    while unsafe { libc::poll(&raw mut fd, 1, milliseconds) } < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(fd.revents)
}

/// Raises the limit of open files to `wanted` as far as that is allowed, and returns it.
#[cfg(feature = "http")]
pub(crate) fn allow_open_files(wanted: usize) -> usize {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: both pointers are to an `rlimit`.
    unsafe {
        libc::getrlimit(libc::RLIMIT_NOFILE, &raw mut limit);
        let raised = libc::rlimit { rlim_cur: limit.rlim_max.min(wanted as _), ..limit };
        if raised.rlim_cur > limit.rlim_cur
            && libc::setrlimit(libc::RLIMIT_NOFILE, &raw const raised) == 0
        {
            limit = raised;
        }
    }
    limit.rlim_cur.try_into().unwrap_or(usize::MAX)
}

/// How many hard links a file has.
#[cfg(feature = "install")]
pub(crate) fn count_names(file: &File) -> io::Result<u64> {
    Ok(std::os::unix::fs::MetadataExt::nlink(&file.metadata()?))
}

/// Gives `new` the owner and the permissions of `old`.
#[cfg(feature = "install")]
pub(crate) fn copy_access(old: &File, new: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    let (old, own) = (old.metadata()?, new.metadata()?);
    if (old.uid(), old.gid()) != (own.uid(), own.gid()) {
        fchown(new, Some(old.uid()), Some(old.gid()))?;
    }
    new.set_permissions(old.permissions())
}

/// Moves `new` over `old` in one step.
#[cfg(feature = "install")]
pub(crate) fn replace_file(old: &std::path::Path, new: &std::path::Path) -> io::Result<()> {
    std::fs::rename(new, old)
}

const SIGNALS: [c_int; 2] = [libc::SIGTERM, libc::SIGINT];
/// The pipe that the handler writes to, since little else is safe in one.
static PIPE: AtomicI32 = AtomicI32::new(-1);
/// For each signal, the handler that ours replaced, and whether that takes three arguments.
static EARLIER: [(AtomicUsize, AtomicBool); 2] =
    [const { (AtomicUsize::new(libc::SIG_DFL), AtomicBool::new(false)) }; 2];

type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

extern "C" fn on_signal(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    let (earlier, takes_info) = &EARLIER[usize::from(signal != SIGNALS[0])];
    // SAFETY: `write` is async-signal-safe, and the earlier handler is called as it was registered.
    unsafe {
        libc::write(PIPE.load(Relaxed), [0_u8].as_ptr().cast(), 1);
        match (earlier.load(Relaxed), takes_info.load(Relaxed)) {
            (libc::SIG_DFL | libc::SIG_IGN, _) => {}
            (earlier, true) => {
                std::mem::transmute::<usize, Handler>(earlier)(signal, info, context)
            }
            (earlier, false) => std::mem::transmute::<usize, extern "C" fn(c_int)>(earlier)(signal),
        }
    }
}

/// What it takes to put each signal back; `None` while it is not caught.
pub(super) struct Caught([Option<libc::sigaction>; 2]);

impl Caught {
    pub(super) const NONE: Self = Self([None; 2]);

    /// A handler of the program's own still runs.
    pub(super) fn catch(&mut self) -> io::Result<()> {
        if PIPE.load(Relaxed) < 0 {
            let (mut reader, writer) = io::pipe()?;
            std::thread::Builder::new().name("mcp-signals".into()).spawn(move || {
                while reader.read_exact(&mut [0]).is_ok() {
                    super::announce_signal();
                }
            })?;
            PIPE.store(writer.into_raw_fd(), Relaxed);
        }
        for ((signal, caught), (earlier, takes_info)) in
            SIGNALS.iter().zip(&mut self.0).zip(&EARLIER)
        {
            if caught.is_none() {
                let mut action = *caught.insert(swap_action(*signal, None));
                earlier.store(action.sa_sigaction, Relaxed);
                takes_info.store(action.sa_flags & libc::SA_SIGINFO != 0, Relaxed);
                action.sa_sigaction = on_signal as Handler as usize;
                action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
                swap_action(*signal, Some(&action));
            }
        }
        Ok(())
    }

    /// A handler that was installed over ours stays, and may go on calling it.
    pub(super) fn release(&mut self) {
        for (signal, caught) in SIGNALS.into_iter().zip(&mut self.0) {
            if swap_action(signal, None).sa_sigaction == on_signal as Handler as usize {
                swap_action(signal, caught.take().as_ref());
            }
        }
    }
}

fn swap_action(signal: c_int, action: Option<&libc::sigaction>) -> libc::sigaction {
    // SAFETY: zeroes are a valid `sigaction`, and each action set here is ours or was there before.
    unsafe {
        let mut before = std::mem::zeroed();
        libc::sigaction(
            signal,
            action.map_or(std::ptr::null(), std::ptr::from_ref),
            &raw mut before,
        );
        before
    }
}
