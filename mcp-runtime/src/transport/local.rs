//! A client in the server's own process, for tests and the command line.

use std::sync::{Arc, mpsc};

use serde_json::{Value, json};
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use crate::connection::{Connection, Origin};
use crate::context::Caller;
use crate::dispatch::Service;
use crate::json::{self, Object, elements, members};
use crate::jsonrpc::{self, Sink};
use crate::protocol::{
    CLIENT_CAPABILITIES, CLIENT_INFO, Capability, LOG_LEVEL, PROTOCOL_VERSION, Revision,
};
use crate::{Error, pool};

/// The user's side of a [`LocalClient`].
pub(crate) trait Host {
    fn notified(&mut self, notification: Value);

    /// The result for a question, which has a `method` and `params`.
    fn asked(&mut self, question: &Value) -> Value;
}

/// Blocks its caller. Functions run on a runtime of its own, so it works inside another or none.
pub(crate) struct LocalClient {
    connection: Arc<Connection>,
    sink: Arc<dyn Sink>,
    inbox: mpsc::Receiver<Vec<u8>>,
    runtime: Handle,
    _stops_runtime: oneshot::Sender<()>,
    next_id: u64,
    pub(crate) revision: Revision,
    pub(crate) capabilities: Vec<Capability>,
    pub(crate) caller: Option<Caller>,
}

impl Sink for mpsc::Sender<Vec<u8>> {
    fn send(&self, message: Vec<u8>) {
        let _ = mpsc::Sender::send(self, message);
    }
}

impl LocalClient {
    pub(crate) fn new(service: Arc<Service>) -> Result<Self, Error> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let (stop, stopped) = oneshot::channel();
        let handle = runtime.handle().clone();
        pool::spawn(move || _ = runtime.block_on(stopped));
        let (sender, inbox) = mpsc::channel();
        let (connection, sink) = (Connection::new(service), Arc::new(sender) as Arc<dyn Sink>);
        connection.subscriptions.standing().attach(Arc::clone(&sink), None);
        Ok(Self {
            connection,
            sink,
            inbox,
            runtime: handle,
            _stops_runtime: stop,
            next_id: 0,
            revision: Revision::V2026_07_28,
            capabilities: Capability::ALL.into(),
            caller: None,
        })
    }

    /// The result of a request, after any rounds of questions, or else its `error` object.
    pub(crate) fn request(
        &mut self,
        method: &str,
        mut params: Value,
        host: &mut dyn Host,
    ) -> Result<Value, Value> {
        loop {
            let id = self.send(method, params.clone(), host);
            let result = self.wait(&id, host)?;
            if result["resultType"] != "input_required" {
                return Ok(result);
            }
            let answers = members(&result["inputRequests"])
                .map(|(key, question)| (key.clone(), host.asked(question)));
            params["inputResponses"] = answers.collect::<Object>().into();
            params["requestState"] = result["requestState"].clone();
        }
    }

    /// The array `key` of a list, over all its pages.
    pub(crate) fn list(
        &mut self,
        method: &str,
        key: &str,
        host: &mut dyn Host,
    ) -> Result<Vec<Value>, Value> {
        let (mut all, mut params) = (Vec::new(), json!({}));
        loop {
            let page = self.request(method, params, host)?;
            all.extend_from_slice(elements(&page[key]));
            match page.get("nextCursor") {
                Some(cursor) => params = json!({ "cursor": cursor }),
                None => return Ok(all),
            }
        }
    }

    /// Sends a request, after the handshake if one is due, and returns its id.
    pub(crate) fn send(&mut self, method: &str, mut params: Value, host: &mut dyn Host) -> Value {
        let client = json!({ "name": "mcp-runtime", "version": env!("CARGO_PKG_VERSION") });
        let capabilities = Capability::declare(&self.capabilities);
        if !self.revision.is_stateless()
            && method != "initialize"
            && self.connection.peer.handshake().is_none()
        {
            let greeting = json!({ "protocolVersion": self.revision.name(), "capabilities": capabilities, "clientInfo": client });
            let _ = self.request("initialize", greeting, host);
        }
        self.next_id += 1;
        let mut meta = json!({ "progressToken": self.next_id });
        if self.revision.is_stateless() {
            meta[PROTOCOL_VERSION] = self.revision.name().into();
            meta[CLIENT_CAPABILITIES] = capabilities;
            meta[CLIENT_INFO] = client;
            meta[LOG_LEVEL] = "info".into();
        }
        for (key, value) in members(&params["_meta"]) {
            meta[key] = value.clone();
        }
        params["_meta"] = meta;
        self.deliver(&jsonrpc::request(self.next_id.into(), method, params));
        self.next_id.into()
    }

    fn deliver(&self, message: &[u8]) {
        let origin = Origin { sink: Arc::clone(&self.sink), caller: self.caller.clone() };
        let limits = &self.connection.service.limits;
        let incoming = match message.len() > limits.message_bytes {
            true => {
                Some(jsonrpc::Incoming::One(jsonrpc::too_large(jsonrpc::Skim::of(message), limits)))
            }
            false => jsonrpc::read(message, limits),
        };
        for work in
            incoming.map(|incoming| self.connection.receive(incoming, &origin)).unwrap_or_default()
        {
            self.runtime.spawn(work.run(false));
        }
    }

    fn wait(&self, id: &Value, host: &mut dyn Host) -> Result<Value, Value> {
        loop {
            let message = self.inbox.recv().expect("the client holds a sender");
            if let Some(mut reply) = self.handle(&message, host).filter(|reply| reply["id"] == *id)
            {
                return reply
                    .get_mut("result")
                    .map(Value::take)
                    .ok_or_else(|| reply["error"].take());
            }
        }
    }

    /// Hands the host what has arrived since the last reply.
    pub(crate) fn catch_up(&self, host: &mut dyn Host) {
        self.inbox.try_iter().for_each(|message| _ = self.handle(&message, host));
    }

    /// Deals with a notification or a question, and returns a reply.
    fn handle(&self, message: &[u8], host: &mut dyn Host) -> Option<Value> {
        let message: Value =
            json::parse(&String::from_utf8_lossy(message)).expect("the server writes JSON");
        match (message.get("method"), message.get("id")) {
            (None, _) => return Some(message),
            (Some(_), None) => host.notified(message),
            (Some(_), Some(id)) => self.deliver(
                json!({ "jsonrpc": "2.0", "id": id, "result": host.asked(&message) })
                    .to_string()
                    .as_bytes(),
            ),
        }
        None
    }
}
