//! What the operator decides.

use std::path::PathBuf;

use anyhow::{Context, anyhow, bail};
use mcp_runtime::cli;
use url::{Origin, Position, Url};

use super::identity::Identity;
use super::key_dir::KeyDir;
use super::signing::Scheme;

/// The bridge's command-line options.
#[derive(Debug, clap::Args)]
pub struct Options {
    /// Also reach this origin, such as http://127.0.0.1:8800, though it is not public HTTPS. Repeatable.
    #[arg(long, global = true, value_name = "ORIGIN", value_parser = parse_origin)]
    pub(super) allow_origin: Vec<Origin>,

    /// The only folder from which anp_setAuth may read. Without it, that tool reads nothing.
    #[arg(long, global = true, value_name = "DIR")]
    key_dir: Option<PathBuf>,

    /// The DID document of the identity to start with.
    #[arg(long, global = true, value_name = "FILE", env = "ANP_DID_DOCUMENT_PATH")]
    did_document: Option<PathBuf>,

    /// That identity's private key, as unencrypted PEM.
    #[arg(long, global = true, value_name = "FILE", env = "ANP_DID_PRIVATE_KEY_PATH")]
    did_private_key: Option<PathBuf>,

    /// How requests are signed.
    #[arg(long, global = true, value_name = "SCHEME", value_enum, default_value = "signature")]
    pub(super) auth_scheme: Scheme,

    /// How long one fetch or call may take, with its redirects and its retry.
    #[arg(long, global = true, value_name = "SECONDS", default_value_t = 30)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=3600))]
    pub(super) agent_timeout: u64,
}

impl Options {
    /// Has `config` name the identity's files even if they came from the environment, which a host
    /// does not pass on.
    pub fn pin_identity(&self, args: &mut cli::Args) {
        if let (Some(document), Some(key)) = (&self.did_document, &self.did_private_key) {
            args.pin("did-document", document);
            args.pin("did-private-key", key);
        }
    }

    pub(super) fn open_key_dir(&self) -> anyhow::Result<Option<KeyDir>> {
        let Some(path) = &self.key_dir else { return Ok(None) };
        KeyDir::open(path)
            .map(Some)
            .with_context(|| format!("cannot use --key-dir {}", path.display()))
    }

    pub(super) fn load_identity(&self) -> anyhow::Result<Option<Identity>> {
        match (&self.did_document, &self.did_private_key) {
            (None, None) => Ok(None),
            (Some(document), Some(key)) => {
                Identity::load(document, key).map(Some).map_err(|error| {
                    let (document, key) = (document.display(), key.display());
                    anyhow!("cannot load the identity in {document} and {key}: {}", error.message())
                })
            }
            _ => bail!(
                "an identity needs both --did-document and --did-private-key, \
                 or ANP_DID_DOCUMENT_PATH and ANP_DID_PRIVATE_KEY_PATH"
            ),
        }
    }
}

fn parse_origin(text: &str) -> Result<Origin, &'static str> {
    let bare = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && url[Position::BeforeUsername..Position::BeforeHost].is_empty()
            && &url[Position::BeforePath..] == "/"
    };
    // A path is refused rather than dropped: it would look like a limit and be none.
    let url = Url::parse(text).ok().filter(bare);
    url.map(|url| url.origin()).ok_or("expected http(s)://HOST[:PORT] and nothing more")
}
