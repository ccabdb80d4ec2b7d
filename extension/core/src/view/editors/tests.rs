use super::markup::{Mark, Span, write};

fn written(spans: &[(&str, &[Mark])]) -> String {
    let spans =
        spans.iter().map(|&(text, marks)| Span { text: text.into(), marks: marks.into(), is_ours: false });
    write(&spans.collect::<Vec<_>>()).text
}

#[test]
fn marks_hug_their_words_and_span_the_pieces_that_share_them() {
    let link = Mark::Link("https://a.example/(b)");
    assert_eq!(
        written(&[("on", &[]), (" Satur", &[Mark::Bold]), ("day ", &[Mark::Bold]), ("too", &[])]),
        "on **Saturday** too"
    );
    assert_eq!(
        written(&[("the ", &[link]), ("map", &[link, Mark::Italic])]),
        "[the *map*](https://a.example/(b%29)"
    );
}

#[test]
fn the_text_itself_cannot_pass_for_a_mark() {
    assert_eq!(written(&[("**a** [b](c) ~~d~~ <u>", &[])]), r"\*\*a\*\* [b\](c) \~\~d\~\~ \<u>");
    assert_eq!(written(&[("[b]", &[]), ("(c)", &[])]), r"[b\](c)");
    assert_eq!(written(&[("a\\", &[]), ("b", &[Mark::Bold])]), r"a\\**b**");
    assert_eq!(written(&[("Go!", &[]), ("x", &[Mark::Link("y")])]), r"Go\![x](y)");
}

#[test]
fn ordinary_punctuation_is_left_alone() {
    let text = r"2 * 3 is ~6 [1] in C:\temp, a < b_c";
    assert_eq!(written(&[(text, &[])]), text);
}
