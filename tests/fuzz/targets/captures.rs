//! Captures, through stitching, distilling and rendering.
//!
//! The input is text, so that the fuzzer can learn tags and attributes. An empty line starts the next frame. Each
//! other line is a node: its depth in spaces, then `TAG` or `"TEXT`, then fields after `|`. A field is an attribute
//! `NAME=VALUE`, or a letter and numbers that go unchecked into one of the capture's columns.

#![no_main]

use std::rc::Rc;

use lendtab_core::view::{
    Capture, Cursors, Facts, Frame, FrameSlot, Page, Paged, Pattern, ReadOutput, Relation, RenderOptions,
};
use lendtab_protocol::text::is_unsafe;
use lendtab_protocol::{Query, Semantic};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let frame = |(frame_id, text): (i32, &str)| Frame {
        frame_id,
        parent_frame_id: (frame_id > 0).then_some(frame_id / 2),
        url: "about:srcdoc".into(),
        capture: Some(capture(text)).filter(|_| !text.is_empty()),
    };
    let frames: Vec<_> = (0..).zip(text.split("\n\n")).map(frame).collect();
    let (before, mut page) = (Page::new(frames[..1].into()), Page::new(frames));
    page.assign_refs(&mut 1);
    let outline = page.outline();

    for choice in 0..4 {
        let (interactive, viewport, behind_modal) = (choice == 1, choice == 2, choice == 3);
        let options = RenderOptions { interactive, viewport, behind_modal, ..Default::default() };
        let whole = outline.render(&options);
        assert_eq!(ref_lines(&whole.text), whole.ref_count, "{}", whole.text);
        let paged = pages(Paged::Outline(Rc::clone(&outline), options));
        assert_eq!(paged.iter().map(|it| ref_lines(it)).sum::<usize>(), whole.ref_count);
    }
    for part in pages(Paged::ReadOutput(ReadOutput::of_markdown(&page, &page.markdown(None)))) {
        assert_eq!(ref_lines(&part), 0, "{part}");
    }
    ref_lines(&outline.first_screen(&mut Default::default()));
    ref_lines(&outline.changes_since(&before.outline(), 100).unwrap_or_default());
    assert_eq!(page.outline().changes_since(&outline, 100), None);
    for id in page.nodes().take(12) {
        page.describe(id);
        page.inspect(id, 0);
        page.outline_of(id);
        page.markdown(Some(id));
        page.successor(&page.label(id));
    }
    _ = page
        .locate_table(None)
        .map(|table| pages(Paged::ReadOutput(ReadOutput::of_csv(&page, &page.table(table)))));
    _ = page.locate(&Query::Semantic(Semantic { text: Some("kale".into()), ..Default::default() }));
    page.find(&Pattern::new("a", false).unwrap(), None).iter().for_each(|found| _ = page.report(found));
});

/// How many lines start with a ref. No line may hold anything that a terminal would obey.
fn ref_lines(text: &str) -> usize {
    assert!(!text.contains(|c| is_unsafe(c) && c != '\n' && c != '\t'), "{text:?}");
    let is_ref = |word: &str| word.strip_prefix("@e").is_some_and(|digits| digits.parse::<u32>().is_ok());
    text.lines().filter(|line| line.trim_start_matches(' ').split(' ').next().is_some_and(is_ref)).count()
}

fn pages(paged: Paged) -> Vec<String> {
    let mut cursors = Cursors::default();
    let first = cursors.begin(paged, 120, 1);
    let all = std::iter::successors(Some(first), |last| {
        Some(cursors.resume(last.next_cursor.as_ref()?, None).unwrap())
    });
    all.map(|page| page.text).collect()
}

fn capture(text: &str) -> Capture {
    let mut capture =
        Capture { viewport: [800, 600], url: "https://example.com/".into(), ..Default::default() };
    let mut open: Vec<i32> = Vec::new();
    for (node, line) in (0_u32..).zip(text.lines()) {
        let content = line.trim_start_matches(' ');
        open.truncate(line.len() - content.len());
        let mut fields = content.split('|');
        let first = fields.next().unwrap_or_default();
        let (facts, name) = first.strip_prefix('"').map_or((Facts::BLOCK, first), |text| (Facts::TEXT, text));
        let mut row =
            [open.last().copied().unwrap_or(-1), string(&mut capture, name) as i32, facts.bits() as i32];
        capture.boxes.extend([node, 0, 20 * node, 100, 20].map(f64::from));
        for field in fields {
            if let Some((name, value)) = field.split_once('=') {
                let attribute = [node, string(&mut capture, name), string(&mut capture, value)];
                capture.attributes.extend(attribute);
            } else {
                set(&mut capture, node, &mut row, field);
            }
        }
        capture.nodes.extend(row);
        open.push(node as i32);
    }
    capture
}

fn string(capture: &mut Capture, text: &str) -> u32 {
    capture.strings.push(&text.replace("\\n", "\n"))
}

fn set(capture: &mut Capture, node: u32, row: &mut [i32; 3], field: &str) {
    let mut words = field.split(' ');
    let letter = words.next().unwrap_or_default();
    let wide: [i64; 4] = std::array::from_fn(|_| words.next().and_then(|it| it.parse().ok()).unwrap_or(0));
    let (numbers, first) = (wide.map(|number| number as i32), wide[0] as u32);
    match letter {
        "p" => row[0] = numbers[0],
        "s" => row[1] = numbers[0],
        "f" => row[2] ^= 1 << (first % 32),
        "b" => capture.boxes.extend([f64::from(node)].into_iter().chain(wide.map(|it| it as f64))),
        "a" => capture.attributes.extend(numbers[..3].iter().map(|&number| number as u32)),
        "r" => capture.refs.extend([node, first]),
        "c" => capture.scrollers.push((node, numbers)),
        "h" => capture.hits.extend([node; 9]),
        "i" => capture.frames.push(FrameSlot {
            node,
            index: first.checked_sub(1),
            inset: [numbers[1], numbers[2]],
        }),
        "v" => capture.viewport = [numbers[0], numbers[1]],
        "w" => capture.scroll = numbers,
        "l" => capture.relations.push((Relation::Label, node, first)),
        "n" => capture.relations.push((Relation::LabelledBy, node, first)),
        "o" => capture.relations.push((Relation::Owns, node, first)),
        "d" => capture.relations.push((Relation::Active, node, first)),
        _ => {}
    }
}
