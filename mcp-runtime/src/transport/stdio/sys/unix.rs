//! Descriptors and signals on Unix.

#![expect(unsafe_code, reason = "std has no dup2, poll or sigaction")]

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, AsRawFd, RawFd};
use std::sync::atomic::{AtomicI32, Ordering};

use libc::{c_int, c_short};

/// Takes private copies of stdin and stdout, which children do not inherit, then points stdout at
/// stderr and stdin at the null device.
pub(super) fn take_streams() -> io::Result<(File, File)> {
    let input = io::stdin().as_fd().try_clone_to_owned()?;
    let output = io::stdout().as_fd().try_clone_to_owned()?;
    let null = File::open("/dev/null")?;
    for (source, target) in
        [(null.as_raw_fd(), libc::STDIN_FILENO), (libc::STDERR_FILENO, libc::STDOUT_FILENO)]
    {
        // SAFETY: both are open, and the target stays open, so no owner of it is left dangling.
        if unsafe { libc::dup2(source, target) } < 0 {
            return Err(io::Error::last_os_error());
        }
    }
    Ok((input.into(), output.into()))
}

/// Whether a read would return at once.
pub(super) fn is_ready(input: &File) -> bool {
    let mut fd = libc::pollfd { fd: input.as_raw_fd(), events: libc::POLLIN, revents: 0 };
    // SAFETY: the pointer is to one `pollfd`.
    unsafe { libc::poll(&raw mut fd, 1, 0) == 1 && fd.revents & libc::POLLIN != 0 }
}

pub(super) fn read(mut input: &File, buffer: &mut [u8]) -> io::Result<usize> {
    patiently(input.as_raw_fd(), libc::POLLIN, || input.read(buffer))
}

pub(super) fn write_all(mut output: &File, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match patiently(output.as_raw_fd(), libc::POLLOUT, || output.write(bytes))? {
            0 => return Err(io::ErrorKind::WriteZero.into()),
            written => bytes = &bytes[written..],
        }
    }
    Ok(())
}

/// A host may hand over a non-blocking descriptor. The flag is shared with it, so it stays set.
fn patiently(
    fd: RawFd,
    event: c_short,
    mut attempt: impl FnMut() -> io::Result<usize>,
) -> io::Result<usize> {
    loop {
        match attempt() {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => _ = poll([(fd, event)])?,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}

/// Waits for an event on any descriptor, and returns what happened to each.
fn poll<const N: usize>(wanted: [(RawFd, c_short); N]) -> io::Result<[c_short; N]> {
    let mut fds = wanted.map(|(fd, events)| libc::pollfd { fd, events, revents: 0 });
    // SAFETY: the pointer and the length describe `fds`.
    while unsafe { libc::poll(fds.as_mut_ptr(), N as libc::nfds_t, -1) } < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(fds.map(|fd| fd.revents))
}

/// The pipe that the signal handler writes to.
static SIGNALLED: AtomicI32 = AtomicI32::new(-1);

/// Notices that the server should leave, even while it is idle.
pub(super) struct Watcher {
    output: File,
    signals: (PipeReader, PipeWriter),
}

/// Puts the signals that were caught back as they were, when dropped.
pub(super) struct Caught(
    Vec<(c_int, libc::sighandler_t)>,
    #[expect(dead_code, reason = "keeps the pipe open")] Option<PipeWriter>,
);

impl Watcher {
    pub(super) fn new(output: &File) -> io::Result<Self> {
        Ok(Self { output: output.try_clone()?, signals: io::pipe()? })
    }

    /// Catches SIGTERM and SIGINT, unless the program has its own handler. Left alone they would
    /// skip destructors, and do nothing at all to process 1 of a container.
    pub(super) fn catch_signals(&self) -> Caught {
        extern "C" fn on_signal(_: c_int) {
            // SAFETY: `write` is async-signal-safe, and the buffer has one byte.
            unsafe { libc::write(SIGNALLED.load(Ordering::Relaxed), [0_u8].as_ptr().cast(), 1) };
        }
        let Ok(pipe) = self.signals.1.try_clone() else { return Caught(Vec::new(), None) };
        SIGNALLED.store(pipe.as_raw_fd(), Ordering::Relaxed);
        let mut caught = Vec::new();
        for signal in [libc::SIGTERM, libc::SIGINT] {
            // SAFETY: zeroes are a valid `sigaction`, and the handler does only what is safe in one.
            unsafe {
                let mut before: libc::sigaction = std::mem::zeroed();
                libc::sigaction(signal, std::ptr::null(), &raw mut before);
                if [libc::SIG_DFL, libc::SIG_IGN].contains(&before.sa_sigaction) {
                    libc::signal(signal, on_signal as *const () as libc::sighandler_t);
                    caught.push((signal, before.sa_sigaction));
                }
            }
        }
        Caught(caught, Some(pipe))
    }

    /// Returns true at a signal, or when nobody is left to read the output.
    pub(super) fn wait(&self) -> bool {
        let signals = (self.signals.0.as_raw_fd(), libc::POLLIN);
        match poll([signals, (self.output.as_raw_fd(), 0)]) {
            // macOS cannot poll a device.
            Ok([0, libc::POLLNVAL]) => poll([signals]).is_ok(),
            result => result.is_ok(),
        }
    }
}

impl Drop for Caught {
    fn drop(&mut self) {
        for (signal, before) in &self.0 {
            // SAFETY: `before` is `SIG_DFL` or `SIG_IGN`.
            unsafe { libc::signal(*signal, *before) };
        }
    }
}
