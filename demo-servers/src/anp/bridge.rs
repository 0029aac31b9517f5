//! The state that the tools share.

use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use url::Url;

use super::error::{Code, Result};
use super::identity::Identity;
use super::reply::Reply;
use super::session::Session;

pub(super) struct Bridge {
    session: RwLock<Arc<Session>>,
    timeout: Duration,
}

impl Bridge {
    pub(super) fn new(session: Session, timeout: Duration) -> Self {
        Self { session: RwLock::new(Arc::new(session)), timeout }
    }

    pub(super) fn switch_to(&self, identity: Identity) {
        let session = Arc::new(self.session().as_identity(identity));
        *self.session.write().unwrap_or_else(PoisonError::into_inner) = session;
    }

    pub(super) async fn get(&self, url: Url) -> Result<Reply> {
        self.in_time(self.session().get(url)).await
    }

    pub(super) async fn post(&self, url: Url, body: &str) -> Result<Reply> {
        self.in_time(self.session().post(url, body)).await
    }

    /// A request keeps the identity that it started with, whatever is set meanwhile.
    fn session(&self) -> Arc<Session> {
        Arc::clone(&self.session.read().unwrap_or_else(PoisonError::into_inner))
    }

    async fn in_time(&self, exchange: impl Future<Output = Result<Reply>>) -> Result<Reply> {
        let late =
            |_| Code::Request.because(format!("timed out after {:?}", self.timeout)).in_doubt(true);
        tokio::time::timeout(self.timeout, exchange).await.map_err(late)?
    }
}
