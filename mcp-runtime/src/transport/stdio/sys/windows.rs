//! Standard handles on Windows.

#![expect(unsafe_code, reason = "std cannot replace a standard handle")]

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::windows::io::{AsHandle, RawHandle};

const STD_INPUT_HANDLE: u32 = -10_i32 as u32;
const STD_OUTPUT_HANDLE: u32 = -11_i32 as u32;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn SetStdHandle(which: u32, handle: RawHandle) -> i32;
}

/// Takes private copies of stdin and stdout, which children do not inherit, then points stdout at
/// stderr and stdin at the null device, both for C code and for the Win32 API that Rust uses.
pub(super) fn take_streams() -> io::Result<(File, File)> {
    let input = io::stdin().as_handle().try_clone_to_owned()?;
    let output = io::stdout().as_handle().try_clone_to_owned()?;
    // SAFETY: the path ends in a zero, and descriptors 0 and 1 own the handles that are installed.
    let is_done = unsafe {
        let null = libc::open(c"NUL".as_ptr(), libc::O_RDONLY);
        null >= 0
            && libc::dup2(null, 0) == 0
            && libc::dup2(2, 1) == 0
            && libc::close(null) == 0
            && SetStdHandle(STD_INPUT_HANDLE, libc::get_osfhandle(0) as RawHandle) != 0
            && SetStdHandle(STD_OUTPUT_HANDLE, libc::get_osfhandle(1) as RawHandle) != 0
    };
    if is_done { Ok((input.into(), output.into())) } else { Err(io::Error::last_os_error()) }
}

/// Whether a read would return at once. Windows has no one way to tell for every kind of handle.
pub(super) fn is_ready(_: &File) -> bool {
    false
}

pub(super) fn read(mut input: &File, buffer: &mut [u8]) -> io::Result<usize> {
    input.read(buffer)
}

pub(super) fn write_all(mut output: &File, bytes: &[u8]) -> io::Result<()> {
    output.write_all(bytes)
}

/// Windows ends the process at Ctrl-C by itself, and shows a closed output only to a write.
pub(super) struct Watcher;

impl Watcher {
    pub(super) fn new(_: &File) -> io::Result<Self> {
        Ok(Self)
    }

    pub(super) fn catch_signals(&self) {}

    pub(super) fn wait(&self) -> bool {
        false
    }
}
