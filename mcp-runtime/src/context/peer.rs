//! A client that shook hands: what it declared, and the questions that it has yet to answer.

use std::sync::{Arc, Mutex};

use serde_json::Value;
use tokio::sync::oneshot;

use super::{AskError, Exchange};
use crate::jsonrpc::{self, Id};
use crate::protocol::{Level, Revision};
use crate::seal::random_token;
use crate::sync::lock;

pub(crate) struct Handshake {
    pub(crate) revision: Revision,
    pub(crate) capabilities: Value,
    pub(crate) client_name: Option<String>,
}

#[derive(Default)]
pub(crate) struct Peer(Mutex<State>);

#[derive(Default)]
struct State {
    handshake: Option<Arc<Handshake>>,
    log_level: Option<Level>,
    unanswered: Vec<(String, oneshot::Sender<Result<Value, String>>)>,
    is_gone: bool,
}

/// Withdraws a question that nobody waits for any more, so that the host closes its dialog.
struct OpenQuestion<'a> {
    exchange: &'a Exchange,
    id: Option<String>,
}

impl Drop for OpenQuestion<'_> {
    fn drop(&mut self) {
        if let Some(id) = &self.id {
            self.exchange.send(jsonrpc::notification("notifications/cancelled", |out| {
                out.key("requestId").string(id);
            }));
        }
    }
}

impl Peer {
    pub(crate) fn greet(&self, handshake: Handshake) {
        lock(&self.0).handshake = Some(Arc::new(handshake));
    }

    pub(crate) fn handshake(&self) -> Option<Arc<Handshake>> {
        lock(&self.0).handshake.clone()
    }

    /// The revision for a request that names none.
    pub(crate) fn revision(&self) -> Revision {
        lock(&self.0)
            .handshake
            .as_ref()
            .map_or(Revision::LAST_HANDSHAKE, |handshake| handshake.revision)
    }

    pub(crate) fn set_log_level(&self, level: Level) {
        lock(&self.0).log_level = Some(level);
    }

    pub(super) fn log_level(&self) -> Level {
        lock(&self.0).log_level.unwrap_or(Level::Info)
    }

    /// Sends a request to the client and waits for its answer.
    pub(super) async fn ask(
        &self,
        exchange: &Exchange,
        method: &str,
        params: Value,
    ) -> Result<Value, AskError> {
        // Random, so that an answer that reaches the wrong replica matches no question there.
        let id = random_token();
        let (sender, answer) = oneshot::channel();
        {
            let mut state = lock(&self.0);
            if state.is_gone {
                return Err(AskError::Cancelled);
            }
            state.unanswered.retain(|(_, sender)| !sender.is_closed());
            state.unanswered.push((id.clone(), sender));
        }
        if !exchange.send(jsonrpc::request(id.as_str().into(), method, params)) {
            return Err(AskError::Cancelled);
        }
        let mut open = OpenQuestion { exchange, id: Some(id) };
        let answer = answer.await;
        open.id = None;
        let answer = answer.map_err(|_| AskError::Cancelled)?;
        answer.map_err(|reason| AskError::Failed(format!("the client could not answer: {reason}")))
    }

    /// Hands an answer to its question. False if there is none.
    pub(crate) fn answer(&self, id: &Id, outcome: Result<Value, String>) -> bool {
        let unanswered = &mut lock(&self.0).unanswered;
        let index = unanswered.iter().position(|(asked, _)| asked == id.json().trim_matches('"'));
        index.is_some_and(|index| unanswered.swap_remove(index).1.send(outcome).is_ok())
    }

    /// No answer can come any more.
    pub(crate) fn hang_up(&self) {
        let mut state = lock(&self.0);
        state.is_gone = true;
        state.unanswered.clear();
    }
}
