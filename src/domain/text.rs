//! Reading text as people save it, and showing text that other people wrote.

use std::borrow::Cow;

/// A file's content as text.
pub struct Decoded {
    /// Every line ending is `\n`, so line numbers are those an editor shows.
    pub text: String,
    /// The first place that is not text. The rest of the file is still in `text`.
    pub fault: Option<Undecodable>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Undecodable {
    pub line: usize,
    pub cause: String,
}

impl Undecodable {
    pub const REMEDY: &str = "save the file as UTF-8";
}

impl Decoded {
    /// Whether `part`, which is taken from the text, has a character that stands for bytes that could not be decoded.
    pub fn is_damaged(&self, part: &str) -> bool {
        self.fault.is_some() && part.contains([char::REPLACEMENT_CHARACTER, '\0'])
    }
}

/// Decodes UTF-8, or UTF-16 if a byte order mark says so. No other encoding is guessed.
pub fn decode(bytes: &[u8]) -> Decoded {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let text = text.trim_start_matches('\u{feff}');
    let text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    let fault_at =
        |offset: usize, cause| Undecodable { line: text[..offset].matches('\n').count() + 1, cause };
    let fault = if let Some(offset) = text.find('\0') {
        let cause =
            "this line has a zero byte, as in a binary file, UTF-32, or UTF-16 without a byte order mark";
        Some(fault_at(offset, cause.to_owned()))
    } else if is_malformed {
        let cause = format!("this line is not valid {}", encoding.name());
        text.find(char::REPLACEMENT_CHARACTER).map(|offset| fault_at(offset, cause))
    } else {
        None
    };
    Decoded { text, fault }
}

/// Characters that move the cursor, start an escape sequence, reorder what is shown or hide text.
pub fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}

/// One line with nothing unsafe in it, of at most `limit` characters.
pub fn clean(text: &str, limit: usize) -> String {
    let spaced = text.chars().map(|c| if c.is_whitespace() { ' ' } else { c });
    let visible: String = spaced.filter(|&c| !is_unsafe(c)).collect();
    let visible = visible.trim();
    if visible.chars().count() <= limit {
        return visible.to_owned();
    }
    visible.chars().take(limit.saturating_sub(1)).chain(['…']).collect()
}

/// Somebody else's words, marked as data.
pub fn quoted(text: &str, limit: usize) -> String {
    format!("\"{}\"", clean(text, limit).replace('\\', "\\\\").replace('"', "\\\""))
}

/// A Markdown code span that holds `text`, whatever backticks that has.
pub fn code(text: &str) -> String {
    let text = clean(text, 1000);
    let ticks = "`".repeat(1 + text.split(|c| c != '`').map(str::len).max().unwrap_or(0));
    let pad = if ticks.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// `1 commit`, `3 commits`.
pub fn count(n: usize, noun: &str) -> String {
    if n == 1 { format!("1 {noun}") } else { format!("{n} {noun}s") }
}

/// `a`, `a and b`, `a, b and c`; past `limit` items, `a, b and 7 more`.
pub fn list<T: ToString>(items: impl IntoIterator<Item = T>, limit: usize) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(limit).map(|item| item.to_string()).collect();
    match items.count() {
        0 => {}
        more => shown.push(format!("{more} more")),
    }
    match shown.pop() {
        Some(last) if shown.is_empty() => last,
        Some(last) => format!("{} and {last}", shown.join(", ")),
        None => String::new(),
    }
}

/// The candidate that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = clean(word, 100).to_lowercase();
    let likeness = |candidate: &str| strsim::normalized_damerau_levenshtein(&word, &candidate.to_lowercase());
    candidates.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

/// Whether two host names agree, with or without their domain.
pub fn is_same_host(one: &str, other: &str) -> bool {
    let bare = |name: &str| name.split('.').next().unwrap_or_default().to_lowercase();
    one.eq_ignore_ascii_case(other) || !(one.contains('.') && other.contains('.')) && bare(one) == bare(other)
}

/// One word for a POSIX shell.
pub fn shell_word(word: &str) -> Cow<'_, str> {
    let plain = |c: char| c.is_ascii_alphanumeric() || "_-./:@+,=".contains(c);
    if !word.is_empty() && word.chars().all(plain) && !word.starts_with('=') {
        return Cow::Borrowed(word);
    }
    shlex::try_quote(word).unwrap_or(Cow::Borrowed("''"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(unit).collect()
    }

    #[test]
    fn a_byte_order_mark_and_any_line_ending_read_the_same() {
        let marked = "\u{feff}id: é\r\nnext\r\n";
        let saved = [
            "id: é\rnext\r".into(),
            marked.into(),
            utf16(marked, u16::to_le_bytes),
            utf16(marked, u16::to_be_bytes),
        ];
        for bytes in saved {
            let Decoded { text, fault } = decode(&bytes);
            assert_eq!((text.as_str(), fault), ("id: é\nnext\n", None), "{bytes:?}");
        }
    }

    #[test]
    fn what_does_not_decode_is_named_with_its_line() {
        let wide: Vec<u8> = "\u{feff}id".chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
        let cut = &utf16("\u{feff}a\nb", u16::to_le_bytes)[..7];
        let saved: [(&[u8], usize, &str); 4] = [
            (b"caf\xc3\xa9\r\rcaf\xe9\n", 3, "not valid UTF-8"),
            (cut, 2, "not valid UTF-16LE"),
            (&utf16("id: é", u16::to_le_bytes), 1, "zero byte"),
            (&wide, 1, "zero byte"),
        ];
        for (bytes, line, cause) in saved {
            let fault = decode(bytes).fault.unwrap();
            assert!(fault.line == line && fault.cause.contains(cause), "{fault:?}");
        }
    }

    #[test]
    fn foreign_text_cannot_drive_a_terminal() {
        assert_eq!(quoted("a\x1b[2J\n\"b\"\u{202e}", 50), r#""a[2J \"b\"""#);
        assert_eq!(clean("abcdef", 4), "abc…");
    }

    #[test]
    fn long_lists_are_counted() {
        assert_eq!(list(["a"], 2), "a");
        assert_eq!(list(["a", "b"], 2), "a and b");
        assert_eq!(list(["a", "b", "c", "d"], 2), "a, b and 2 more");
    }
}
