//! The three tools.

use std::path::Path;
use std::sync::Arc;

use mcp_runtime::{data, toolbox};

use super::bridge::Bridge;
use super::document::Document;
use super::error::{Code, Error, Result};
use super::key_dir::KeyDir;
use super::network::parse_url;
use super::rpc::{Call, Id, Outcome, Params};

#[toolbox]
impl Bridge {
    /// Fetches an ANP document, such as an agent description (ad.json) or an OpenRPC interface, and
    /// lists its links, interfaces first.
    #[tool(name = "anp_fetchDoc", alias = "anp.fetchDoc", read_only, open_world)]
    async fn fetch_doc(
        &self,
        /// The document's full URL.
        url: &str,
    ) -> Result<Document> {
        Document::parse(self.get(parse_url(url)?).await?)
    }

    /// Calls a method of an ANP agent over JSON-RPC. A call may book, pay or cancel for real.
    #[tool(name = "anp_invokeOpenRPC", alias = "anp.invokeOpenRPC", destructive, open_world)]
    async fn invoke_openrpc(
        &self,
        /// The URL of an `endpoint` link, not that of the OpenRPC document.
        endpoint: &str,
        /// The method's name in the OpenRPC document.
        #[param(min_len = 1)]
        method: &str,
        /// The method's parameters: an object by name, or an array by position.
        params: Option<Params>,
        /// The JSON-RPC id; random by default.
        id: Option<Id>,
    ) -> Result<Outcome> {
        let call = Call::new(method, params, id)?;
        let reply = self.post(parse_url(endpoint)?, &call.body()).await;
        reply.and_then(|reply| call.outcome(&reply)).map_err(Error::warn_if_in_doubt)
    }
}

/// A toolbox of its own, so that a server with many callers can leave it out.
pub(super) struct IdentityPicker {
    pub(super) bridge: Arc<Bridge>,
    pub(super) key_dir: Option<KeyDir>,
}

#[data]
struct Done {
    ok: bool,
}

#[toolbox]
impl IdentityPicker {
    /// Sets the did:wba identity that signs every later request. Use only paths that the user gave.
    #[tool(
        name = "anp_setAuth",
        alias = "anp.setAuth",
        rename_all = "camelCase",
        destructive = false,
        idempotent,
        open_world = false
    )]
    fn set_auth(
        &self,
        /// The DID document (JSON), inside the bridge's key folder: absolute, or relative to it.
        did_document_path: &Path,
        /// Its private key (PEM), likewise.
        did_private_key_path: &Path,
    ) -> Result<Done> {
        let key_dir = self.key_dir.as_ref().ok_or_else(|| {
            Code::DidLoad.because("no file may be read unless the bridge is started with --key-dir")
        })?;
        self.bridge.switch_to(key_dir.load(did_document_path, did_private_key_path)?);
        Ok(Done { ok: true })
    }
}
