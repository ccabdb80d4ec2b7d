//! Writes formatted text as Markdown, in which the text's own characters cannot pass for marks.

/// In the order in which they nest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mark<'a> {
    Link(&'a str),
    Bold,
    Italic,
    Struck,
    Underlined,
    Code,
}

impl Mark<'_> {
    fn opening(self) -> &'static str {
        match self {
            Self::Link(_) => "[",
            Self::Bold => "**",
            Self::Italic => "*",
            Self::Struck => "~~",
            Self::Underlined => "<u>",
            Self::Code => "`",
        }
    }

    fn close(self, out: &mut String) {
        match self {
            Self::Link(address) => out.extend(["](", &address.replace(')', "%29"), ")"]),
            Self::Underlined => out.push_str("</u>"),
            _ => out.push_str(self.opening()),
        }
    }
}

pub(super) struct Span<'a> {
    pub text: String,
    /// Sorted.
    pub marks: Vec<Mark<'a>>,
    /// It is our own notation, such as that of an image.
    pub is_ours: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Markup {
    pub text: String,
    pub has_marks: bool,
    pub has_escapes: bool,
}

pub(super) fn write(spans: &[Span]) -> Markup {
    let plain: String = spans.iter().map(|span| span.text.as_str()).collect();
    let (mut out, mut open, mut gap, mut start) = (Markup::default(), Vec::<Mark>::new(), String::new(), 0);
    for span in spans {
        for (at, c) in span.text.char_indices() {
            // Marks hug their words.
            if c.is_whitespace() {
                gap.push(c);
                continue;
            }
            let kept = open.iter().take_while(|mark| span.marks.contains(mark)).count();
            open.drain(kept..).rev().for_each(|mark| mark.close(&mut out.text));
            out.text.extend(gap.drain(..));
            for &mark in &span.marks {
                if !open.contains(&mark) {
                    if matches!(mark, Mark::Link(_)) && out.text.ends_with('!') {
                        out.text.insert(out.text.len() - 1, '\\');
                    }
                    out.text.push_str(mark.opening());
                    open.push(mark);
                }
            }
            out.has_marks |= span.is_ours || !open.is_empty();
            let (before, after) = (&plain[..start + at], &plain[start + at + c.len_utf8()..]);
            let is_at_edge = at == 0 || at + c.len_utf8() == span.text.len();
            if !span.is_ours && could_be_mark(before, c, after, is_at_edge, &open) {
                out.text.push('\\');
                out.has_escapes = true;
            }
            out.text.push(c);
        }
        start += span.text.len();
    }
    open.into_iter().rev().for_each(|mark| mark.close(&mut out.text));
    out
}

/// At the edge of a span, a mark of ours may come next to it.
fn could_be_mark(before: &str, c: char, after: &str, is_at_edge: bool, open: &[Mark]) -> bool {
    let in_link = || open.iter().any(|mark| matches!(mark, Mark::Link(_)));
    match c {
        '`' => true,
        '*' => is_at_edge || !(before.ends_with(' ') && after.starts_with(' ')),
        '~' => before.ends_with('~') || after.starts_with('~') || (is_at_edge && !open.is_empty()),
        '[' => in_link(),
        ']' => in_link() || after.starts_with('('),
        '<' => after.starts_with("u>") || after.starts_with("/u>"),
        '\\' => is_at_edge || after.starts_with(['`', '*', '~', '[', ']', '<', '!', '\\']),
        _ => false,
    }
}
