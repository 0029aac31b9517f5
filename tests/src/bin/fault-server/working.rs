//! Tools whose work a server must not lose, miscount or leak.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use anyhow::Context as _;
use mcp_runtime::{AskError, Context, Handle, Level, data, toolbox};
use tokio::sync::Notify;
use tokio::task::{block_in_place, yield_now};

/// Has an embedding program drop the future that serves.
pub(crate) static QUIT: Notify = Notify::const_new();

pub(crate) struct Work {
    /// The file that the variable `NOTES` names. Nothing reaches it until this is dropped.
    notes: Option<Mutex<BufWriter<File>>>,
    handle: Option<Handle>,
    working: AtomicUsize,
    most_working: AtomicUsize,
}

#[data]
struct Node {
    next: Option<Box<Node>>,
}

impl Work {
    pub(crate) fn new(handle: Option<Handle>) -> io::Result<Self> {
        let notes = std::env::var_os("NOTES").map(File::create).transpose()?;
        let notes = notes.map(|file| Mutex::new(BufWriter::new(file)));
        Ok(Self { notes, handle, working: 0.into(), most_working: 0.into() })
    }
}

#[toolbox]
impl Work {
    #[tool]
    fn note(&self, text: &str) -> io::Result<&str> {
        writeln!(self.notes.as_ref().unwrap().lock().unwrap(), "{text}").map(|()| "noted")
    }

    #[tool]
    fn transfer(&self, ctx: &Context) -> io::Result<&str> {
        self.note("debit")?;
        ctx.log(Level::Info, "half way");
        std::thread::sleep(Duration::from_millis(500));
        self.note("credit")
    }

    /// Undoes its first half, slowly, if the user does not agree.
    #[tool]
    async fn transfer_if_sure(&self, ctx: &Context) -> io::Result<&str> {
        self.note("debit")?;
        let answer = ctx.elicit::<bool>("Sure?").await;
        tokio::time::sleep(Duration::from_millis(300)).await;
        self.note(if answer == Ok(true) { "credit" } else { "refund" })
    }

    #[tool]
    fn quit() {
        QUIT.notify_one();
    }

    #[tool]
    async fn ask_then_work(&self, ctx: &Context) -> Result<(), AskError> {
        ctx.elicit::<bool>("Go on?").await?;
        self.most_working.fetch_max(self.working.fetch_add(1, SeqCst) + 1, SeqCst);
        tokio::time::sleep(Duration::from_millis(20)).await;
        self.working.fetch_sub(1, SeqCst);
        Ok(())
    }

    #[tool]
    fn most_working(&self) -> usize {
        self.most_working.load(SeqCst)
    }

    #[tool]
    async fn ask_twice(ctx: &Context) -> Result<String, AskError> {
        Ok(ctx.elicit::<String>("One?").await? + &ctx.elicit::<String>("Two?").await?)
    }

    #[tool]
    async fn count_roots(ctx: &Context) -> Result<usize, AskError> {
        Ok(ctx.roots().await?.len())
    }

    #[tool]
    fn keep_context(padding: &str, ctx: Context) -> usize {
        std::mem::forget(ctx);
        padding.len()
    }

    #[tool]
    fn large_stream(ctx: &Context) -> String {
        ctx.log(Level::Info, "so that the reply is part of a stream");
        "x".repeat(20_000_000)
    }

    #[tool]
    fn deep(levels: usize) -> Node {
        (1..levels).fold(Node { next: None }, |next, _| Node { next: Some(Box::new(next)) })
    }

    /// Takes half of a main thread's stack, which is twice what other threads have.
    #[tool]
    fn use_stack() -> usize {
        let mut buffer = [0_u8; 4 << 20];
        std::hint::black_box(&mut buffer).len()
    }

    #[tool]
    async fn use_stack_later() -> usize {
        yield_now().await;
        Self::use_stack()
    }

    #[tool]
    async fn block_politely() -> u8 {
        let before = block_in_place(|| 1);
        yield_now().await;
        before + block_in_place(|| 2) + tokio::spawn(async { 4 }).await.unwrap()
    }

    #[tool]
    fn connect() -> anyhow::Result<()> {
        Err(anyhow::anyhow!("postgres://ada:hunter2@db refused")).context("the database is down")
    }

    #[tool]
    fn announce(&self, count: usize) {
        (0..count).for_each(|_| self.handle.as_ref().unwrap().resource_changed("note://often"));
        self.handle.as_ref().unwrap().resource_changed("note://once");
    }

    /// Says whether no more threads can start afterwards.
    #[cfg(target_os = "linux")]
    #[tool]
    #[expect(unsafe_code, reason = "std has no setuid or setrlimit")]
    fn forbid_threads() -> bool {
        const NOBODY: libc::uid_t = 65534;
        // SAFETY: the pointer is to an `rlimit`.
        unsafe {
            // The limit does not bind root. For any other user this fails, and need not work.
            libc::setuid(NOBODY);
            libc::setrlimit(libc::RLIMIT_NPROC, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
        }
        std::thread::Builder::new().spawn(|| {}).is_err()
    }
}
