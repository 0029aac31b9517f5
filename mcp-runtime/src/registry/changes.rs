//! Tells the clients that listen what has changed.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, Weak};

use crate::entry::Kind;
use crate::jsonrpc::{Id, RpcError, Sink, notification};
use crate::protocol::SUBSCRIPTION_ID;
use crate::sync::lock;

const MOST_URIS: usize = 1024;
const MOST_URI_BYTES: usize = 2048;

#[derive(Default)]
pub(crate) struct Changes(Mutex<Vec<Weak<Listener>>>);

/// One `subscriptions/listen`, or a client that shook hands. It hears nothing once dropped.
pub(crate) struct Listener {
    subscription: Option<Id>,
    wants: Mutex<Wants>,
}

#[derive(Default)]
struct Wants {
    sink: Option<Arc<dyn Sink>>,
    lists: Vec<Kind>,
    uris: HashSet<String>,
}

impl Changes {
    pub(crate) fn listener(&self, subscription: Option<Id>) -> Arc<Listener> {
        let listener = Arc::new(Listener { subscription, wants: Mutex::default() });
        let mut listeners = lock(&self.0);
        if listeners.len() == listeners.capacity() {
            listeners.retain(|listener| listener.strong_count() > 0);
            // Or a sweep that frees one place would be followed by another at once.
            let living = listeners.len();
            listeners.reserve(living);
        }
        listeners.push(Arc::downgrade(&listener));
        listener
    }

    pub(super) fn list_changed(&self, kind: Kind) {
        self.announce(&format!("notifications/{}s/list_changed", kind.name()), None, &|wants| {
            wants.lists.contains(&kind)
        });
    }

    pub(super) fn resource_changed(&self, uri: &str) {
        self.announce("notifications/resources/updated", Some(uri), &|wants| {
            wants.uris.contains(uri)
        });
    }

    fn announce(&self, method: &str, uri: Option<&str>, is_wanted: &dyn Fn(&Wants) -> bool) {
        let listeners: Vec<_> = lock(&self.0).iter().filter_map(Weak::upgrade).collect();
        for listener in listeners {
            let wants = lock(&listener.wants);
            if let Some(sink) = wants.sink.as_ref().filter(|_| is_wanted(&wants)) {
                sink.send(listener.notification(method, uri.map(|uri| ("uri", uri.into()))));
            }
        }
    }
}

impl Listener {
    pub(crate) fn notification(
        &self,
        method: &str,
        member: Option<(&str, serde_json::Value)>,
    ) -> Vec<u8> {
        notification(method, |out| {
            if let Some(id) = &self.subscription {
                out.key("_meta").raw("{").key(SUBSCRIPTION_ID).raw(id.json()).raw("}");
            }
            if let Some((key, value)) = member {
                out.key(key).value(&value);
            }
        })
    }

    /// Sets where notifications go. `greeting` goes there before any of them, and no change that
    /// follows it is missed.
    pub(crate) fn attach(&self, sink: Arc<dyn Sink>, greeting: Option<Vec<u8>>) {
        let mut wants = lock(&self.wants);
        if let Some(greeting) = greeting {
            sink.send(greeting);
        }
        wants.sink = Some(sink);
    }

    pub(crate) fn detach(&self) -> Option<Arc<dyn Sink>> {
        lock(&self.wants).sink.take()
    }

    pub(crate) fn want_lists(&self, lists: Vec<Kind>) {
        lock(&self.wants).lists = lists;
    }

    pub(crate) fn subscribe(&self, uri: &str) -> Result<(), RpcError> {
        let uris = &mut lock(&self.wants).uris;
        if uri.len() > MOST_URI_BYTES || uris.len() >= MOST_URIS && !uris.contains(uri) {
            return Err(RpcError::params(format!(
                "a client can watch {MOST_URIS} URIs of up to {MOST_URI_BYTES} bytes"
            )));
        }
        uris.insert(uri.to_owned());
        Ok(())
    }

    pub(crate) fn unsubscribe(&self, uri: &str) {
        lock(&self.wants).uris.remove(uri);
    }
}
