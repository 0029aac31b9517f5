//! The one folder from which a model may pick an identity.

use std::io;
use std::path::{self, Component, Path, PathBuf};

use super::error::{Code, Result};
use super::identity::Identity;

pub(super) struct KeyDir {
    /// As the operator spelled it, which is how the model will have heard of it.
    given: PathBuf,
    real: PathBuf,
}

impl KeyDir {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let real = path.canonicalize()?;
        if !real.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        Ok(Self { given: path::absolute(path)?, real })
    }

    pub(super) fn load(&self, document: &Path, key: &Path) -> Result<Identity> {
        // One message for "missing" and "outside", so that it tells nothing about other folders.
        let absent =
            |code: Code, what| code.because(format!("the {what} is not a file inside --key-dir"));
        let document =
            self.locate(document).ok_or_else(|| absent(Code::DidLoad, "DID document"))?;
        let key = self.locate(key).ok_or_else(|| absent(Code::KeyLoad, "private key"))?;
        Identity::load(&document, &key)
    }

    fn locate(&self, path: &Path) -> Option<PathBuf> {
        let relative =
            path.strip_prefix(&self.given).or(path.strip_prefix(&self.real)).unwrap_or(path);
        // Judged by its spelling first: on Windows, merely resolving `\\host\share` dials that host.
        if !relative
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        {
            return None;
        }
        let target = self.real.join(relative).canonicalize().ok()?;
        target.starts_with(&self.real).then_some(target)
    }
}
