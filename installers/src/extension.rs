//! The extension on disk: a folder for Chromium, and an XPI for Firefox.

use std::fs::{self, File};
use std::io::{self, Cursor, Write};
use std::path::Path;

use lendtab_protocol::Result;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::files::{self, failed};
use crate::{ExtensionFiles, Layout};

/// Each browser's files. Most are the same.
#[derive(Clone, Copy, Default)]
pub struct Extension<'a> {
    pub chromium: ExtensionFiles<'a>,
    pub firefox: ExtensionFiles<'a>,
}

impl Extension<'_> {
    pub(crate) fn write(&self, layout: &Layout) -> Result<()> {
        files::mirror(&layout.extension(), self.chromium)?;
        files::write(&layout.xpi(), &self.xpi().map_err(failed("write", &layout.xpi()))?)
    }

    pub(crate) fn is_in_xpi(&self, layout: &Layout) -> bool {
        fs::read(layout.xpi()).is_ok_and(|found| self.xpi().is_ok_and(|wanted| wanted == found))
    }

    /// The same bytes each time, so that Firefox sees a change only where there is one.
    fn xpi(&self) -> io::Result<Vec<u8>> {
        let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, content) in self.firefox {
            zip.start_file(*name, options)?;
            zip.write_all(content)?;
        }
        Ok(zip.finish()?.into_inner())
    }
}

/// The name of the build in the installed XPI.
pub fn xpi_build(layout: &Layout) -> Option<String> {
    io::read_to_string(open(&layout.xpi())?.by_name("build.txt").ok()?).ok()
}

pub fn is_signed(xpi: &Path) -> bool {
    open(xpi).is_some_and(|zip| zip.index_for_name("META-INF/mozilla.rsa").is_some())
}

fn open(xpi: &Path) -> Option<ZipArchive<File>> {
    ZipArchive::new(File::open(xpi).ok()?).ok()
}
