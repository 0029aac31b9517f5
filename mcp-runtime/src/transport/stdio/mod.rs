//! Serves one client over the process's standard streams.
//!
//! One thread reads a line, runs the call and writes the answer, so a quick call crosses no
//! thread. If it stalls, in a function or in a write, another takes over the reading: see `relay`.

mod admission;
mod lines;
mod outbox;
mod relay;
mod stop;
#[cfg_attr(unix, path = "sys/unix.rs")]
#[cfg_attr(windows, path = "sys/windows.rs")]
mod sys;

use std::io::{self, IsTerminal, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::OwnedSemaphorePermit;

use crate::connection::{Connection, Origin, Work};
use crate::dispatch::{Method, Service};
use crate::jsonrpc::{Incoming, Message, Sink};
use crate::sync::BoxFuture;
use crate::{Error, pool};
use admission::Admission;
use lines::Lines;
use outbox::Outbox;
use relay::Relay;
use stop::Stop;

/// How long a stop waits for a runtime thread that an async function is blocking.
const STOP_PATIENCE: Duration = Duration::from_secs(1);

struct Stdio {
    connection: Arc<Connection>,
    origin: Origin,
    outbox: Arc<Outbox>,
    admission: Admission,
    relay: Relay<Box<Lines>>,
    runtime: Handle,
    stop: Arc<Stop>,
    owns_process: bool,
}

/// With `owns_process`, SIGTERM and Ctrl-C also end it.
pub(crate) async fn serve(service: Arc<Service>, owns_process: bool) -> Result<(), Error> {
    let (input, output) = sys::take_streams()
        .map_err(|error| Error::new(format!("cannot take over stdin and stdout: {error}")))?;
    if input.is_terminal() {
        let name = &service.about.name;
        let _ = writeln!(
            io::stderr(),
            "{name} is an MCP server, waiting for JSON-RPC messages on stdin. A host normally starts it. Press Ctrl-C to leave."
        );
    }
    let watcher = sys::Watcher::new(&output)?;
    let _signals = owns_process.then(|| watcher.catch_signals());
    let stop = Arc::<Stop>::default();
    let outbox = Outbox::new(output, Arc::clone(&stop));
    let has_input = sys::is_ready(&input);
    let mut lines = Box::new(Lines::new(input, service.limits.clone()));
    let stdio = Arc::new(Stdio {
        origin: Origin { sink: Arc::clone(&outbox) as Arc<dyn Sink>, caller: None },
        outbox,
        admission: Admission::new(service.limits.calls_in_flight),
        connection: Connection::new(service),
        relay: Relay::default(),
        runtime: Handle::current(),
        stop,
        owns_process,
    });
    stdio.connection.subscriptions.standing().attach(Arc::clone(&stdio.origin.sink), None);

    if has_input {
        stdio.answer_first(&mut lines);
    }
    let (reader, stopper) = (Arc::clone(&stdio), Arc::clone(&stdio));
    pool::spawn(move || _ = reader.lead(lines, false));
    pool::spawn(move || {
        if watcher.wait() {
            stopper.stop(Ok(()));
        }
    });
    let result = stdio.stop.wait().await;
    stdio.connection.flights.abandon();
    Ok(result?)
}

impl Stdio {
    /// Answers a handshake or list that is already here, which takes less time than starting a
    /// thread. Anything else is left for the reader.
    fn answer_first(&self, lines: &mut Lines) {
        lines.fill();
        match lines.next() {
            Some((Incoming::One(Message::Request(request)), _))
                if Method::parse(&request.method).is_none() =>
            {
                self.outbox.cork();
                self.connection.receive(Incoming::One(Message::Request(request)), &self.origin);
                self.outbox.flush_if_small();
            }
            other => lines.put_back = other,
        }
    }

    /// Reads until the input ends, or until another thread takes over, which gives `None`.
    ///
    /// A successor `is_hurried`: what is already read has waited long enough, so it goes to other threads.
    fn lead(self: &Arc<Self>, mut lines: Box<Lines>, mut is_hurried: bool) -> Option<()> {
        let _runtime = self.runtime.enter();
        loop {
            while let Some((incoming, size)) = lines.next() {
                self.outbox.wait_for_room();
                let mut calls = self.connection.receive(incoming, &self.origin);
                if calls.len() == 1
                    && !is_hurried
                    && let Some(slot) = self.admission.try_slot()
                {
                    let work = calls.remove(0);
                    lines = self.lend(lines, || self.run_here(work, slot))?;
                }
                let share = size / calls.len().max(1);
                calls.into_iter().for_each(|work| self.enqueue(work, share));
            }
            if self.outbox.uncork() {
                lines = self.lend(lines, || self.outbox.flush())?;
            }
            if lines.is_finished() {
                self.finish(lines.into_result());
                return Some(());
            }
            lines.fill();
            self.outbox.cork();
            self.relay.next_lap();
            is_hurried = false;
        }
    }

    fn lend(self: &Arc<Self>, lines: Box<Lines>, job: impl FnOnce()) -> Option<Box<Lines>> {
        if self.relay.put_down(lines) {
            let standby = Arc::clone(self);
            pool::spawn(move || _ = standby.lead(standby.relay.stand_by(), true));
        }
        job();
        self.relay.pick_up()
    }

    /// Most calls are done after one poll. The rest move to the runtime.
    fn run_here(&self, work: Work, slot: OwnedSemaphorePermit) {
        let mut future: BoxFuture<()> = Box::pin(work.run(true));
        let poll = || future.as_mut().poll(&mut std::task::Context::from_waker(Waker::noop()));
        if catch_unwind(AssertUnwindSafe(poll)).is_ok_and(|poll| poll.is_pending()) {
            self.runtime.spawn(hold_slot(future, slot, Arc::clone(&self.outbox)));
        }
    }

    fn enqueue(&self, work: Work, size: usize) {
        let outbox = Arc::clone(&self.outbox);
        if let Some(slot) = self.admission.try_slot() {
            self.runtime.spawn(hold_slot(Box::pin(work.run(false)), slot, outbox));
        } else if let Some(ticket) = self.admission.queue(size, &self.outbox) {
            self.runtime.spawn(async move {
                if let Some(slot) = ticket.wait(&work.scope.exchange).await {
                    hold_slot(Box::pin(work.run(false)), slot, outbox).await;
                }
            });
        } else {
            work.refuse("the server is busy: it is at its limit of calls in flight, and none has finished lately");
        }
    }

    fn finish(&self, result: io::Result<()>) {
        self.connection.hang_up();
        let (flights, grace) =
            (&self.connection.flights, self.connection.service.limits.shutdown_grace);
        // Calls that wait only for the client to read are not late.
        while !flights.wait(grace) && self.outbox.is_backlogged() {
            self.outbox.wait_for_room();
        }
        flights.abandon();
        self.outbox.wait_until_written();
        self.stop(result);
    }

    fn stop(&self, result: io::Result<()>) {
        self.stop.give(result);
        if self.owns_process {
            std::thread::sleep(STOP_PATIENCE);
            if !self.stop.was_heard() {
                std::process::exit(0);
            }
        }
    }
}

/// The slot is held until the client catches up, or waiting calls would pile up their answers.
async fn hold_slot(call: BoxFuture<'static, ()>, _slot: OwnedSemaphorePermit, outbox: Arc<Outbox>) {
    call.await;
    outbox.room().await;
}
