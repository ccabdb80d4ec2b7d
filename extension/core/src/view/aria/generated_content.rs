//! The text of a computed CSS `content` value.

/// Its strings, or those of its alternative text if it has one. Images and counters add nothing.
pub(crate) fn generated_text(content: &str) -> String {
    let mut text = String::new();
    let mut brackets = 0_u32;
    let mut chars = content.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '(' => brackets += 1,
            ')' => brackets = brackets.saturating_sub(1),
            // Alternative text stands for the whole, like an image's, and so is set apart.
            '/' if brackets == 0 => text = " ".into(),
            '"' => {
                while let Some(mut c) = chars.next().filter(|&c| c != '"') {
                    if c == '\\' {
                        let digits: String =
                            std::iter::from_fn(|| chars.next_if(char::is_ascii_hexdigit)).take(6).collect();
                        c = match u32::from_str_radix(&digits, 16) {
                            Ok(code) => {
                                chars.next_if_eq(&' ');
                                char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)
                            }
                            Err(_) => chars.next().unwrap_or(c),
                        };
                    }
                    if brackets == 0 {
                        text.push(c);
                    }
                }
            }
            _ => {}
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_are_joined_and_unescaped() {
        assert_eq!(generated_text(r#""a\"b" url("x/y.png") "\a c""#), "a\"b\nc");
        assert_eq!(generated_text(r#"counters(n, ".") ") ""#), ") ");
    }

    #[test]
    fn alternative_text_replaces_the_content() {
        assert_eq!(generated_text(r#""★" / "Starred""#).trim(), "Starred");
        assert_eq!(generated_text(r#""★" / """#).trim(), "");
    }
}
