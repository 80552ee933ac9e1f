//! `key=value` strings: libpq's, separated by spaces, and ADO.NET's, separated by semicolons.

use askgate_domain::{Problem, Result, Secret};

use super::settings::{DATABASE, HOST, PASSWORD, PORT, Settings, USER, normal_key};
use super::{refusal, unreadable};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    Libpq,
    AdoNet,
}

/// Whether the text starts as such a string usually does.
pub(super) fn opens_with_key(text: &str) -> bool {
    text.split_once('=').is_some_and(|(key, _)| {
        let key = normal_key(key);
        [HOST, PORT, USER, PASSWORD, DATABASE].iter().any(|keys| keys.contains(&key.as_str()))
    })
}

/// A value may hold the other syntax's separator, so both readings are tried and the one that finds more wins.
pub(super) fn read(text: &str) -> Result<(Syntax, Settings)> {
    if !text.split_once('=').is_some_and(|(key, _)| is_key(key)) {
        return Err(unreadable());
    }
    let found = |reading: &Result<Settings>| {
        let count =
            |settings: &Settings| [HOST, USER, PASSWORD, DATABASE].iter().filter(|keys| settings.has(keys)).count();
        reading.as_ref().map_or(0, count)
    };
    let (libpq, ado_net) = (read_pairs(text, libpq_value), read_pairs(text, ado_net_value));
    let first_separator = text.split_once('=').and_then(|(_, rest)| rest.trim_start().matches([';', ' ']).next());
    let is_ado_net = match (found(&libpq), found(&ado_net)) {
        (0..=1, 0..=1) => first_separator == Some(";"),
        (by_libpq, by_ado_net) => by_ado_net > by_libpq,
    };
    Ok(if is_ado_net { (Syntax::AdoNet, ado_net?) } else { (Syntax::Libpq, libpq?) })
}

/// Reads one value, and returns it with the text after its separator.
type ReadValue = fn(&str) -> Result<(Secret, &str)>;

fn read_pairs(mut text: &str, read_value: ReadValue) -> Result<Settings> {
    let mut settings = Settings::default();
    while !text.trim().is_empty() {
        let (key, rest) = text.split_once('=').filter(|(key, _)| is_key(key)).ok_or_else(stray_text)?;
        let (value, rest) = read_value(rest.trim_start())?;
        settings.add(key, value);
        text = rest;
    }
    Ok(settings)
}

fn is_key(text: &str) -> bool {
    let key = text.trim();
    !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | ' '))
}

/// Single quotes and backslash escapes.
fn libpq_value(text: &str) -> Result<(Secret, &str)> {
    let quoted = text.starts_with('\'');
    let mut characters = text[usize::from(quoted)..].chars();
    let mut value = String::with_capacity(text.len());
    let closed = loop {
        match characters.next() {
            Some('\\') => value.extend(characters.next()),
            Some('\'') if quoted => break true,
            Some(space) if !quoted && space.is_whitespace() => break true,
            Some(other) => value.push(other),
            None => break !quoted,
        }
    };
    let (value, rest) = (Secret::new(value), characters.as_str());
    if !closed {
        return Err(open_quote());
    }
    // A libpq key is one word. More words are the rest of a value that needed quotes.
    if rest.split('=').next().is_some_and(|key| key.split_whitespace().count() > 1) {
        return Err(stray_text());
    }
    Ok((value, rest))
}

/// Single or double quotes, doubled to stand for themselves.
fn ado_net_value(text: &str) -> Result<(Secret, &str)> {
    fn skip_separators(rest: &str) -> &str {
        rest.trim_start_matches(|c: char| c == ';' || c.is_whitespace())
    }
    let Some(quote) = text.chars().next().filter(|c| matches!(c, '"' | '\'')) else {
        let (value, rest) = text.split_once(';').unwrap_or((text, ""));
        return Ok((Secret::new(value.trim_end()), skip_separators(rest)));
    };
    let mut rest = &text[1..];
    loop {
        rest = rest.split_once(quote).ok_or_else(open_quote)?.1;
        let Some(after_doubled) = rest.strip_prefix(quote) else { break };
        rest = after_doubled;
    }
    if !rest.trim_start().starts_with(';') && !rest.trim().is_empty() {
        return Err(stray_text());
    }
    let inner = &text[1..text.len() - rest.len() - 1];
    Ok((Secret::new(inner.replace(&format!("{quote}{quote}"), &text[..1])), skip_separators(rest)))
}

fn stray_text() -> Problem {
    refusal("Part of the connection string is not `key=value`. Put quotes around a value that holds a space or `;`.")
}

fn open_quote() -> Problem {
    refusal("A quoted value in the connection string has no closing quote.")
}
