//! Going through a file's pages, and noticing the damage that the parser passes over in silence.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use flate2::read::ZlibDecoder;
use hayro_interpret::hayro_syntax::object::dict::keys::{CONTENTS, COUNT, PAGES};
use hayro_interpret::hayro_syntax::object::{Array, Dict, Stream};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::hayro_syntax::{Filter, LoadPdfError, Pdf};
use hayro_interpret::kurbo::Rect;
use hayro_interpret::{
    Context, InterpreterCache, InterpreterSettings, InterpreterWarning, TransformExt, interpret_page,
};
use lendtab_protocol::text::shorten;
use lendtab_protocol::wire::pdf::{Failure, MAX_PAGES, MAX_TEXT_BYTES, PdfPage, Progress, Summary};

use super::glyphs::{Collector, text_string};
use super::{cells, columns, lines, pieces};

/// How near its end a file has the mark for that.
const TAIL_BYTES: usize = 1024;
const MAX_TITLE_CHARS: usize = 1000;

pub fn read(file: Vec<u8>, report: &mut dyn FnMut(Progress)) -> Result<(), Failure> {
    let is_cut = !has_end(&file);
    let pdf = Pdf::new(file).map_err(|cause| match cause {
        LoadPdfError::Decryption(_) => Failure::Encrypted,
        LoadPdfError::Invalid => Failure::Damaged,
    })?;
    let page_count = pdf.pages().len();
    let stated_count = stated_page_count(&pdf);
    report(Progress::Opened(Summary {
        title: shorten(&text_string(pdf.metadata().title.as_deref().unwrap_or_default()), MAX_TITLE_CHARS),
        page_count,
        is_incomplete: is_cut || stated_count.is_none_or(|stated| stated > page_count),
    }));
    let (cache, mut text_bytes) = (InterpreterCache::new(), 0);
    for (index, page) in pdf.pages().iter().enumerate() {
        let page = catch_unwind(AssertUnwindSafe(|| read_page(page, &cache)));
        let page = page.unwrap_or_else(|_| PdfPage { is_damaged: true, ..Default::default() });
        text_bytes += page.text.len();
        if text_bytes > MAX_TEXT_BYTES || index == MAX_PAGES {
            return Err(Failure::TextLimit);
        }
        report(Progress::Page(page));
    }
    Ok(())
}

fn read_page<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> PdfPage {
    let lacks_font = Arc::new(AtomicBool::new(false));
    let noted = Arc::clone(&lacks_font);
    let warning_sink = Arc::new(move |warning| {
        noted.fetch_or(matches!(warning, InterpreterWarning::UnsupportedFont), Ordering::Relaxed);
    });
    let (width, height) = page.render_dimensions();
    let sheet = Rect::new(0.0, 0.0, width.into(), height.into());
    let settings = InterpreterSettings { warning_sink, ..Default::default() };
    let mut context =
        Context::new(page.initial_transform(true).to_kurbo(), sheet, cache, page.xref(), settings);
    let mut collector = Collector::new(sheet);
    interpret_page(page, &mut context, &mut collector);
    let (glyphs, kind) = collector.finish();
    let blocks = pieces::by_direction(&glyphs).into_iter().flat_map(columns::in_reading_order);
    let blocks: Vec<_> = blocks.map(|block| lines::write(cells::unwrap(block))).collect();
    PdfPage {
        text: blocks.join("\n\n"),
        kind,
        is_damaged: lacks_font.load(Ordering::Relaxed) || !has_whole_content(page),
    }
}

fn has_end(file: &[u8]) -> bool {
    let end = file.iter().rposition(|&byte| byte > b' ').map_or(0, |last| last + 1);
    let tail = &file[end.saturating_sub(TAIL_BYTES)..end];
    let last = |word: &[u8]| tail.windows(word.len()).rposition(|it| it == word);
    // An earlier revision has a mark too, and objects follow it. Small files that programs write by hand have none.
    last(b"%%EOF").max(last(b"trailer")) > last(b" obj")
}

fn stated_page_count(pdf: &Pdf) -> Option<usize> {
    pdf.xref().get::<Dict>(pdf.xref().root_id())?.get::<Dict>(PAGES)?.get(COUNT)
}

fn has_whole_content(page: &Page) -> bool {
    match (page.raw().get::<Stream>(CONTENTS), page.raw().get::<Array>(CONTENTS)) {
        (Some(stream), _) => is_whole(&stream),
        (_, Some(parts)) => {
            parts.filter_iter::<Stream>().filter(is_whole).count() == parts.raw_iter().count()
        }
        _ => !page.raw().contains_key(CONTENTS),
    }
}

/// The parser gives as much of a broken stream as it can inflate.
fn is_whole(stream: &Stream) -> bool {
    let data = stream.raw_data();
    match stream.filters().as_slice() {
        _ if data.is_empty() => true,
        [Filter::FlateDecode] => io::copy(&mut ZlibDecoder::new(&*data), &mut io::sink()).is_ok(),
        _ => stream.decoded().is_ok(),
    }
}
