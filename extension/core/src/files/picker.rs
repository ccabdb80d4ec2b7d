//! What a file picker would let a person choose.

use lendtab_protocol::commands::OfferedFile;
use lendtab_protocol::text::{quote, shorten};
use lendtab_protocol::{Error, Reason, Result};
use serde::Deserialize;

/// The file input that an upload is about to fill.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Picker {
    pub multiple: bool,
    pub disabled: bool,
    /// The `accept` attribute.
    pub accept: String,
}

impl Picker {
    pub fn check(&self, files: &[OfferedFile]) -> Result<()> {
        if self.disabled {
            return Err(Error::new(Reason::ElementDisabled, "the file input is disabled"));
        }
        if files.len() > 1 && !self.multiple {
            let message = format!("the input takes one file, not {}", files.len());
            return Err(Error::new(Reason::SingleFileCount, message));
        }
        files.iter().find(|file| !self.accepts(file)).map_or(Ok(()), |file| {
            let accept = quote(&shorten(&self.accept, 200));
            let message = format!("the input takes only {accept}, which {} is not", quote(&file.name));
            Err(Error::new(Reason::FileTypeNotAccepted, message))
        })
    }

    fn accepts(&self, file: &OfferedFile) -> bool {
        let (accept, name) = (self.accept.to_lowercase(), file.name.to_lowercase());
        // Browsers ignore whatever is neither an extension nor a type.
        let valid = |kind: &&str| kind.starts_with('.') || kind.contains('/');
        let mut kinds = accept.split(',').map(str::trim).filter(valid).peekable();
        kinds.peek().is_none()
            || kinds.any(|kind| match kind.split_once('/') {
                None => name.ends_with(kind),
                Some(("*", _)) => true,
                Some((family, "*")) => file.mime.split('/').next() == Some(family),
                // Systems differ on a type's name, as with `audio/mp3` and `application/x-zip`.
                Some((_, subtype)) => {
                    kind == file.mime || name.ends_with(&format!(".{}", subtype.trim_start_matches("x-")))
                }
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accept_goes_by_extension_type_and_family() {
        let file = OfferedFile { name: "Me.JPG".into(), mime: "image/jpeg".into(), ..Default::default() };
        let takes = |accept: &str| Picker { accept: accept.into(), ..Default::default() }.accepts(&file);
        for accept in ["", "nonsense", "*/*", "image/*", ".pdf, .jpg", "IMAGE/JPEG", "image/jpg"] {
            assert!(takes(accept), "{accept}");
        }
        for accept in [".png", "video/*", "image/png,nonsense"] {
            assert!(!takes(accept), "{accept}");
        }
    }
}
