//! As much of Python as a migration's header needs: statements, the blocks that they are in, and literal values.
//!
//! A full parser would reject a whole file for newer syntax in the body of a function. This one only has to know where
//! strings, comments and brackets end.

use std::iter::Peekable;
use std::str::Chars;

/// Values that are nested deeper count as computed.
const MAX_DEPTH: usize = 8;

#[derive(Debug, Clone, PartialEq)]
pub enum Token {
    /// A name, a keyword or a number.
    Word(String),
    Text(String),
    /// A string with escapes or placeholders. No migration's name needs either.
    ComputedText,
    Sign(char),
}

impl Token {
    pub fn is_word(&self, wanted: &str) -> bool {
        matches!(self, Self::Word(word) if word == wanted)
    }
}

/// A token and its line, counted from 1.
pub type Placed = (Token, usize);

#[derive(Debug)]
pub struct Statement {
    pub indent: usize,
    /// Never empty.
    pub tokens: Vec<Placed>,
}

impl Statement {
    pub fn line(&self) -> usize {
        self.tokens[0].1
    }

    pub fn starts_with(&self, words: &[&str]) -> bool {
        words.len() <= self.tokens.len()
            && words.iter().zip(&self.tokens).all(|(word, (token, _))| token.is_word(word))
    }

    /// Returns the name and the value's tokens of `name = value` or `name: Type = value`.
    pub fn assignment(&self) -> Option<(&str, &[Placed])> {
        let [(Token::Word(name), _), (Token::Sign('=' | ':'), _), ..] = &self.tokens[..] else { return None };
        let equals = self.tokens.iter().position(|(token, _)| *token == Token::Sign('='))?;
        Some((name, &self.tokens[equals + 1..]))
    }
}

/// Splits `source`, whose lines end in `\n`, into statements. The error is the line of a string that is never closed, or
/// of a statement with a bracket that is not.
pub fn statements(source: &str) -> Result<Vec<Statement>, usize> {
    let mut scanner = Scanner { rest: source.chars().peekable(), line: 1 };
    let mut statements = Vec::new();
    let mut tokens: Vec<Placed> = Vec::new();
    let mut indent = scanner.indent();
    let mut open_brackets = 0usize;
    while let Some(next) = scanner.next() {
        let line = scanner.line;
        match next {
            '\n' | ';' if open_brackets == 0 => {
                if !tokens.is_empty() {
                    statements.push(Statement { indent, tokens: std::mem::take(&mut tokens) });
                }
                if next == '\n' {
                    indent = scanner.indent();
                }
            }
            '#' => while scanner.rest.next_if(|&c| c != '\n').is_some() {},
            '\\' => drop(scanner.next()),
            '"' | '\'' => tokens.push((scanner.string(next, "")?, line)),
            _ if next.is_whitespace() => {}
            _ if is_in_word(next) => tokens.push((scanner.word_or_string(next)?, line)),
            _ => {
                match next {
                    '(' | '[' | '{' => open_brackets += 1,
                    ')' | ']' | '}' => open_brackets = open_brackets.saturating_sub(1),
                    _ => {}
                }
                tokens.push((Token::Sign(next), line));
            }
        }
    }
    match tokens.first() {
        Some((_, line)) if open_brackets > 0 => return Err(*line),
        Some(_) => statements.push(Statement { indent, tokens }),
        None => {}
    }
    Ok(statements)
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

struct Scanner<'a> {
    rest: Peekable<Chars<'a>>,
    line: usize,
}

impl Scanner<'_> {
    fn next(&mut self) -> Option<char> {
        let next = self.rest.next()?;
        if next == '\n' {
            self.line += 1;
        }
        Some(next)
    }

    fn indent(&mut self) -> usize {
        std::iter::from_fn(|| self.rest.next_if(|&c| c == ' ' || c == '\t')).count()
    }

    /// Skips two more of `quote`, if they come next.
    fn skip_two(&mut self, quote: char) -> bool {
        let is_there = self.rest.clone().take(2).eq([quote, quote]);
        if is_there {
            self.rest.nth(1);
        }
        is_there
    }

    fn word_or_string(&mut self, first: char) -> Result<Token, usize> {
        let mut word = String::from(first);
        word.extend(std::iter::from_fn(|| self.rest.next_if(|&c| is_in_word(c))));
        let is_prefix = word.len() <= 2 && word.chars().all(|c| "rbuftRBUFT".contains(c));
        match self.rest.next_if(|&c| is_prefix && (c == '"' || c == '\'')) {
            Some(quote) => self.string(quote, &word),
            None => Ok(Token::Word(word)),
        }
    }

    /// Reads the string that `quote` has opened.
    fn string(&mut self, quote: char, prefix: &str) -> Result<Token, usize> {
        let first_line = self.line;
        let is_triple = self.skip_two(quote);
        let has_placeholders = prefix.contains(['f', 'F', 't', 'T']);
        let mut text = String::new();
        let mut is_computed = false;
        loop {
            // Quotes inside a placeholder can put the scanner out of step, which the end of the line puts right.
            if !is_triple && self.rest.peek() == Some(&'\n') {
                return Ok(Token::ComputedText);
            }
            match self.next().ok_or(first_line)? {
                '\\' => {
                    self.next();
                    is_computed = true;
                }
                '{' if has_placeholders => is_computed = true,
                next if next == quote && (!is_triple || self.skip_two(quote)) => break,
                next => text.push(next),
            }
        }
        Ok(if is_computed { Token::ComputedText } else { Token::Text(text) })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    None,
    Text {
        text: String,
        line: usize,
    },
    /// A list, a tuple or a set.
    Sequence(Vec<Value>),
    /// A call, with the last part of the function's name.
    Call(String),
    /// Only running the file would tell.
    Computed,
}

/// Evaluates `tokens`. `constant` gives the tokens that were assigned to a name.
pub fn value<'a>(tokens: &'a [Placed], constant: &dyn Fn(&str) -> Option<&'a [Placed]>) -> Value {
    evaluate(tokens, constant, 0)
}

fn evaluate<'a>(
    tokens: &'a [Placed],
    constant: &dyn Fn(&str) -> Option<&'a [Placed]>,
    depth: usize,
) -> Value {
    if depth > MAX_DEPTH {
        return Value::Computed;
    }
    let items = split_at_commas(tokens);
    if items.len() > 1 {
        let items = items.into_iter().filter(|item| !item.is_empty());
        return Value::Sequence(items.map(|item| evaluate(item, constant, depth + 1)).collect());
    }
    match tokens {
        [(Token::Word(word), _)] if word == "None" => Value::None,
        // Only a name for a string is followed, so names that refer to each other cannot multiply the work.
        [(Token::Word(name), _)] => constant(name).map_or(Value::Computed, joined_text),
        [(Token::Text(_), _), ..] => joined_text(tokens),
        [(Token::Sign(bracket), _), inner @ .., _] if is_one_group(tokens) => {
            let is_single = split_at_commas(inner).len() == 1;
            match bracket {
                _ if inner.is_empty() => Value::Sequence(Vec::new()),
                '[' | '{' if is_single => Value::Sequence(vec![evaluate(inner, constant, depth + 1)]),
                _ => evaluate(inner, constant, depth + 1),
            }
        }
        _ => called_function(tokens).map_or(Value::Computed, |name| Value::Call(name.to_owned())),
    }
}

/// Python joins strings that stand side by side.
fn joined_text(tokens: &[Placed]) -> Value {
    let Some((_, line)) = tokens.first() else { return Value::Computed };
    let mut text = String::new();
    for (token, _) in tokens {
        let Token::Text(part) = token else { return Value::Computed };
        text.push_str(part);
    }
    Value::Text { text, line: *line }
}

fn called_function(tokens: &[Placed]) -> Option<&str> {
    let opening = tokens.iter().position(|(token, _)| !matches!(token, Token::Word(_) | Token::Sign('.')))?;
    match tokens[..opening].last() {
        Some((Token::Word(name), _)) if is_one_group(&tokens[opening..]) => Some(name),
        _ => None,
    }
}

/// Returns how many brackets are open after each token.
fn depths(tokens: &[Placed]) -> impl Iterator<Item = isize> {
    tokens.iter().scan(0, |depth, (token, _)| {
        match token {
            Token::Sign('(' | '[' | '{') => *depth += 1,
            Token::Sign(')' | ']' | '}') => *depth -= 1,
            _ => {}
        }
        Some(*depth)
    })
}

/// Whether the first token opens a bracket that the last one closes.
fn is_one_group(tokens: &[Placed]) -> bool {
    tokens.len() > 1 && depths(tokens).position(|depth| depth <= 0) == Some(tokens.len() - 1)
}

/// Splits at the commas that are outside all brackets. A trailing comma leaves an empty last item.
fn split_at_commas(tokens: &[Placed]) -> Vec<&[Placed]> {
    let mut items = Vec::new();
    let mut start = 0;
    for (place, depth) in depths(tokens).enumerate() {
        if depth == 0 && tokens[place].0 == Token::Sign(',') {
            items.push(&tokens[start..place]);
            start = place + 1;
        }
    }
    items.push(&tokens[start..]);
    items
}
