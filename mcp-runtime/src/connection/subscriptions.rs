//! What a client listens for, in either era.

use std::sync::{Arc, Mutex, OnceLock};

use serde_json::json;

use crate::dispatch::Service;
use crate::entry::Kind;
use crate::json::elements;
use crate::jsonrpc::{INVALID_REQUEST, Id, Params, RpcError, Sink};
use crate::protocol::Revision;
use crate::registry::Listener;
use crate::sync::lock;

const MOST_STREAMS: usize = 256;
const LISTS: [(Kind, &str); 3] = [
    (Kind::Tool, "toolsListChanged"),
    (Kind::Resource, "resourcesListChanged"),
    (Kind::Prompt, "promptsListChanged"),
];

pub(crate) struct Subscriptions {
    service: Arc<Service>,
    standing: OnceLock<Arc<Listener>>,
    streams: Mutex<Vec<(Id, Arc<Listener>)>>,
}

impl Subscriptions {
    pub(super) fn new(service: Arc<Service>) -> Self {
        Self { service, standing: OnceLock::new(), streams: Mutex::default() }
    }

    /// The listener of a client that shook hands. The transport attaches a sink to it.
    pub(crate) fn standing(&self) -> &Listener {
        self.standing.get_or_init(|| self.service.registry.changes.listener(None))
    }

    pub(crate) fn want_all_lists(&self) {
        self.standing().want_lists(LISTS.map(|(kind, _)| kind).into());
    }

    pub(super) fn listen(
        &self,
        id: &Id,
        params: &Params,
        sink: &Arc<dyn Sink>,
    ) -> Result<(), RpcError> {
        let filter = params.get("notifications");
        if !filter.is_object() {
            return Err(RpcError::params("`params.notifications` must be an object"));
        }
        let mut streams = lock(&self.streams);
        if streams.len() >= MOST_STREAMS || streams.iter().any(|(known, _)| known == id) {
            return Err(RpcError::new(
                INVALID_REQUEST,
                format!("a client can have {MOST_STREAMS} subscriptions, each with its own id"),
            ));
        }
        let listener = self.service.registry.changes.listener(Some(id.clone()));
        let mut granted = json!({});
        if self.service.is_dynamic {
            let lists: Vec<_> = LISTS.into_iter().filter(|(_, key)| filter[key] == true).collect();
            lists.iter().for_each(|(_, key)| granted[key] = true.into());
            listener.want_lists(lists.into_iter().map(|(kind, _)| kind).collect());
            if let Some(uris) = filter.get("resourceSubscriptions") {
                let uris: Vec<_> = elements(uris).iter().filter_map(|uri| uri.as_str()).collect();
                uris.iter().try_for_each(|uri| listener.subscribe(uri))?;
                granted["resourceSubscriptions"] = uris.into();
            }
        }
        let greeting = listener.notification(
            "notifications/subscriptions/acknowledged",
            Some(("notifications", granted)),
        );
        listener.attach(Arc::clone(sink), Some(greeting));
        streams.push((id.clone(), listener));
        Ok(())
    }

    #[cfg(feature = "http")]
    pub(crate) fn has_streams(&self) -> bool {
        !lock(&self.streams).is_empty()
    }

    pub(super) fn cancel(&self, id: &Id) {
        for (_, listener) in lock(&self.streams).extract_if(.., |(known, _)| known == id) {
            listener.detach();
        }
    }

    pub(super) fn end_all(&self) {
        self.standing.get().and_then(|listener| listener.detach());
        for (id, listener) in std::mem::take(&mut *lock(&self.streams)) {
            if let Some(sink) = listener.detach() {
                sink.reply(self.service.responder(&id, Revision::V2026_07_28).subscription_end());
            }
        }
    }
}
