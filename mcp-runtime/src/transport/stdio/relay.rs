//! Hands the reading over when the thread that does it stalls.
//!
//! The leader puts the baton down before anything that might block, and picks it up afterwards. A
//! standby looks once a tick. If it finds the baton down twice in one lap, it takes it and leads.

use std::sync::{Condvar, Mutex, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Duration;

use crate::sync::lock;

const TICK: Duration = Duration::from_millis(1);
/// Waking the standby costs the leader a system call, so it stays up through short pauses.
const QUIET_TICKS: u32 = 20;

pub(super) struct Relay<T> {
    state: Mutex<State<T>>,
    put_down: Condvar,
}

struct State<T> {
    baton: Option<(T, ThreadId)>,
    lap: u64,
    standby: Standby,
}

#[derive(Clone, Copy, PartialEq)]
enum Standby {
    Absent,
    Watching,
    Asleep,
}

impl<T> Default for Relay<T> {
    fn default() -> Self {
        Self {
            state: Mutex::new(State { baton: None, lap: 0, standby: Standby::Absent }),
            put_down: Condvar::new(),
        }
    }
}

impl<T> Relay<T> {
    /// Says that the leader has caught up with its input.
    pub(super) fn next_lap(&self) {
        lock(&self.state).lap += 1;
    }

    /// True if the caller must now start a standby.
    pub(super) fn put_down(&self, baton: T) -> bool {
        let mut state = lock(&self.state);
        state.baton = Some((baton, thread::current().id()));
        let before = std::mem::replace(&mut state.standby, Standby::Watching);
        drop(state);
        if before == Standby::Asleep {
            self.put_down.notify_one();
        }
        before == Standby::Absent
    }

    /// `None` if the standby has taken over.
    pub(super) fn pick_up(&self) -> Option<T> {
        let me = thread::current().id();
        lock(&self.state).baton.take_if(|(_, owner)| *owner == me).map(|(baton, _)| baton)
    }

    /// Returns once the leader has stalled.
    pub(super) fn stand_by(&self) -> T {
        let mut state = lock(&self.state);
        let mut quiet_ticks = 0;
        loop {
            let (lap, was_down) = (state.lap, state.baton.is_some());
            drop(state);
            thread::sleep(TICK);
            state = lock(&self.state);
            let is_same_lap = state.lap == lap;
            if let Some((baton, _)) = state.baton.take_if(|_| is_same_lap && was_down) {
                state.standby = Standby::Absent;
                return baton;
            }
            quiet_ticks = if is_same_lap && state.baton.is_none() { quiet_ticks + 1 } else { 0 };
            if quiet_ticks >= QUIET_TICKS {
                state.standby = Standby::Asleep;
                state = self
                    .put_down
                    .wait_while(state, |state| state.standby == Standby::Asleep)
                    .unwrap_or_else(PoisonError::into_inner);
                quiet_ticks = 0;
            }
        }
    }
}
