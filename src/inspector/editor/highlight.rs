//! Just enough lexing to colour source code. It never fails, whatever the text.

use std::ops::Range;

use rustc_hash::FxHashSet;

const JAVASCRIPT_KEYWORDS: &str = "async await break case catch class const continue default delete do else export \
    extends false finally for from function if import in instanceof let new null of return static super switch this \
    throw true try typeof undefined var void while yield";
const RUST_KEYWORDS: &str = "as async await break const continue else enum false fn for if impl in let loop match mod \
    move mut pub ref return self static struct trait true type use where while";
/// After these, a slash begins a regular expression and not a division.
const BEFORE_REGEX: [char; 12] = ['(', ',', '=', ':', '[', '!', '&', '|', '?', '{', ';', '>'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    JavaScript,
    Html,
    Css,
    Rust,
}

impl Language {
    pub fn of(file: &str) -> Self {
        match file.rsplit('.').next().unwrap_or("").to_ascii_lowercase().as_str() {
            "html" | "htm" => Self::Html,
            "css" => Self::Css,
            "rs" => Self::Rust,
            _ => Self::JavaScript,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Keyword,
    String,
    Function,
    Number,
    Comment,
}

/// The coloured stretches of `text`, in order.
pub fn tokens(text: &str, language: Language) -> Vec<(Range<usize>, Token)> {
    let mut lexer = Lexer { text, at: 0, tokens: Vec::new() };
    match language {
        Language::Html => lexer.html(),
        Language::Css => lexer.css(text.len()),
        Language::JavaScript | Language::Rust => lexer.code(language, text.len()),
    }
    lexer.tokens
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    tokens: Vec<(Range<usize>, Token)>,
}

impl Lexer<'_> {
    fn take(&mut self, len: usize, token: Option<Token>) {
        self.tokens.extend(token.map(|token| (self.at..self.at + len, token)));
        self.at += len;
    }

    fn html(&mut self) {
        let lowercase = self.text.to_ascii_lowercase();
        while let Some(start) = self.text[self.at..].find('<') {
            self.take(start, None);
            let rest = &lowercase[self.at..];
            if rest.starts_with("<!--") {
                self.take(through(rest, 4, "-->"), Some(Token::Comment));
                continue;
            }
            let opener = 1 + span(&rest[1..], |c| matches!(c, '/' | '!'));
            let name = &rest[opener..opener + span(&rest[opener..], is_name_part)];
            self.take(opener, None);
            if name.is_empty() {
                continue;
            }
            self.take(name.len(), Some(Token::Keyword));
            self.attributes();
            if opener == 1 && matches!(name, "script" | "style") {
                let end = lowercase[self.at..].find(&format!("</{name}")).map_or(self.text.len(), |len| self.at + len);
                if name == "script" { self.code(Language::JavaScript, end) } else { self.css(end) }
            }
        }
    }

    fn attributes(&mut self) {
        while let Some(first) = self.text[self.at..].chars().next() {
            let rest = &self.text[self.at..];
            match first {
                '>' => return self.take(1, None),
                '"' | '\'' => self.take(through(rest, 1, &rest[..1]), Some(Token::String)),
                _ if is_name_part(first) => self.take(span(rest, is_name_part), Some(Token::Function)),
                _ => self.take(first.len_utf8(), None),
            }
        }
    }

    fn css(&mut self, end: usize) {
        // What ends a stretch says what it is: a brace follows a selector, and anything else a declaration.
        let (mut stretch_ends, mut is_selector) = (0, false);
        while let Some(first) = self.text[self.at..end].chars().next() {
            let rest = &self.text[self.at..end];
            if self.at >= stretch_ends {
                let len = span(rest, |c| !matches!(c, '{' | '}' | ';'));
                (stretch_ends, is_selector) = (self.at + len + 1, rest[len..].starts_with('{'));
            }
            let word = || first.len_utf8() + span(&rest[first.len_utf8()..], |c| is_name_part(c) || c == '%');
            let (len, token) = match first {
                '/' if rest.starts_with("/*") => (through(rest, 2, "*/"), Some(Token::Comment)),
                '"' | '\'' => (quoted(rest, first), Some(Token::String)),
                '@' | '!' => (word(), Some(Token::Keyword)),
                _ if !is_name_part(first) && !matches!(first, '#' | '.') => (first.len_utf8(), None),
                _ if is_selector => (word(), Some(Token::Keyword)),
                '#' | '.' | '0'..='9' => (word(), Some(Token::Number)),
                _ => (word(), rest[word()..].starts_with([':', '(']).then_some(Token::Function)),
            };
            self.take(len, token);
        }
    }

    fn code(&mut self, language: Language, end: usize) {
        let is_script = language == Language::JavaScript;
        let keywords: FxHashSet<_> = if is_script { JAVASCRIPT_KEYWORDS } else { RUST_KEYWORDS }.split(' ').collect();
        while let Some(first) = self.text[self.at..end].chars().next() {
            let (before, rest) = (&self.text[..self.at], &self.text[self.at..end]);
            let (len, token) = match first {
                '/' if rest.starts_with("/*") => (through(rest, 2, "*/"), Some(Token::Comment)),
                '/' if rest.starts_with("//") => (span(rest, |c| c != '\n'), Some(Token::Comment)),
                '/' if is_script && before.trim_end().ends_with(BEFORE_REGEX) => {
                    (quoted(rest, first), Some(Token::String))
                }
                '"' | '`' => (quoted(rest, first), Some(Token::String)),
                '\'' if language != Language::Rust || rest.chars().take(4).skip(2).any(|c| c == '\'') => {
                    (quoted(rest, first), Some(Token::String))
                }
                '0'..='9' => (span(rest, |c| is_word_part(c) || c == '.'), Some(Token::Number)),
                _ if is_word_part(first) => {
                    let (word, after) = rest.split_at(span(rest, is_word_part));
                    let is_keyword = keywords.contains(word) && !(is_script && before.ends_with('.'));
                    let is_called = after.starts_with('(');
                    (word.len(), is_keyword.then_some(Token::Keyword).or(is_called.then_some(Token::Function)))
                }
                _ => (first.len_utf8(), None),
            };
            self.take(len, token);
        }
    }
}

fn is_word_part(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

fn is_name_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-'
}

/// The length of the run at the start of `text` that `belongs`.
fn span(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}

/// The length up to and including the first `closer` after `skip`.
fn through(text: &str, skip: usize, closer: &str) -> usize {
    text[skip..].find(closer).map_or(text.len(), |len| skip + len + closer.len())
}

fn quoted(text: &str, quote: char) -> usize {
    let mut chars = text.char_indices().skip(1);
    while let Some((index, c)) = chars.next() {
        match c {
            '\\' => drop(chars.next()),
            '\n' if quote != '`' => return index,
            _ if c == quote => return index + 1,
            _ => {}
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scripts_inside_html_are_coloured_as_scripts() {
        let text = "<p id='a'>if</p><SCRIPT>if (a < 2) go('</p>', /\"/) // é</SCRIPT>";
        let found: Vec<_> = tokens(text, Language::Html).into_iter().map(|(range, _)| &text[range]).collect();
        assert_eq!(found, ["p", "id", "'a'", "p", "SCRIPT", "if", "2", "go", "'</p>'", "/\"/", "// é", "SCRIPT"]);
    }

    #[test]
    fn selectors_properties_and_values_differ() {
        let text = "a.b:hover { color: #fff; margin: .5em auto }";
        let found: Vec<_> = tokens(text, Language::Css).into_iter().map(|(range, it)| (&text[range], it)).collect();
        let (selector, property, value) = (Token::Keyword, Token::Function, Token::Number);
        let declarations = [("color", property), ("#fff", value), ("margin", property), (".5em", value)];
        assert_eq!(found, [&[("a", selector), (".b", selector), ("hover", selector)], &declarations[..]].concat());
    }

    #[test]
    fn any_text_gives_ordered_tokens() {
        let pieces =
            ["<", "script", "style", ">", "</", "'", "\"", "`", "\\", "/", "*", "<!--", "é", "\n", "=", "#", "1"];
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..3000 {
            let text: String = (0..12).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            for language in [Language::Html, Language::Css, Language::JavaScript, Language::Rust] {
                let ranges: Vec<_> = tokens(&text, language).into_iter().map(|(range, _)| range).collect();
                assert!(ranges.iter().all(|range| text.get(range.clone()).is_some()), "{text:?}");
                assert!(ranges.is_sorted_by(|a, b| a.end <= b.start), "{text:?}");
            }
        }
    }
}
