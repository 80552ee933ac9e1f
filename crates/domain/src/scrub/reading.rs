//! Reduces text to what it says, so that `12-34`, `1234` and `one two, thirty four` read the same.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Digits, typed.
    Numeral,
    /// Digits, as a word.
    Spoken,
    /// Spoken punctuation or a hesitation. It reads as nothing.
    Filler,
    Letters,
}

pub(super) struct Word {
    pub kind: Kind,
    /// Where it stands in the text.
    pub source: Range<usize>,
    /// Where it stands in [`Reading::plain`].
    pub plain: Range<usize>,
}

pub(super) struct Reading<'a> {
    pub text: &'a str,
    /// Lower-case letters and digits, with nothing between them.
    pub plain: String,
    pub words: Vec<Word>,
}

impl<'a> Reading<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut reading = Self { text, plain: String::with_capacity(text.len()), words: Vec::new() };
        let mut characters = text.char_indices().peekable();
        while let Some((start, first)) = characters.next() {
            let continues: fn(&char) -> bool = match first {
                '0'..='9' => char::is_ascii_digit,
                _ if is_spaced_letter(&first) => is_spaced_letter,
                _ if first.is_alphanumeric() => |_| false,
                _ => continue,
            };
            while characters.next_if(|(_, next)| continues(next)).is_some() {}
            reading.push(start..characters.peek().map_or(text.len(), |&(end, _)| end));
        }
        reading
    }

    pub fn plain_of(&self, word: &Word) -> &str {
        &self.plain[word.plain.clone()]
    }

    fn push(&mut self, source: Range<usize>) {
        let (written, at) = (&self.text[source.clone()], self.plain.len());
        if written.is_ascii() {
            self.plain.push_str(written);
            self.plain[at..].make_ascii_lowercase();
        } else {
            self.plain.extend(written.chars().flat_map(char::to_lowercase));
        }
        let kind = match spoken(&self.plain[at..]) {
            Some(digits) => {
                self.plain.replace_range(at.., digits);
                if digits.is_empty() { Kind::Filler } else { Kind::Spoken }
            }
            None if written.as_bytes()[0].is_ascii_digit() => Kind::Numeral,
            None => Kind::Letters,
        };
        let word = Word { kind, source, plain: at..self.plain.len() };
        let word = if word.plain.len() == 1 { self.joined_to_previous(word) } else { word };
        self.words.push(word);
    }

    /// Reads `double four` as 44 and `forty two` as 42.
    fn joined_to_previous(&mut self, word: Word) -> Word {
        let Some(previous) = self.words.last() else { return word };
        if !matches!(&self.text[previous.source.end..word.source.start], " " | "-") {
            return word;
        }
        let own = self.plain_of(&word);
        let is_unit = word.kind == Kind::Spoken && own != "0";
        let is_tens = self.text[previous.source.clone()].ends_with(['y', 'Y']) && previous.kind == Kind::Spoken;
        let joined = match self.plain_of(previous) {
            "double" => own.repeat(2),
            "triple" | "treble" => own.repeat(3),
            "quadruple" => own.repeat(4),
            tens if is_tens && is_unit => tens.replace('0', own),
            _ => return word,
        };
        let (source, at) = (previous.source.start..word.source.end, previous.plain.start);
        self.words.pop();
        self.plain.replace_range(at.., &joined);
        let kind = if word.kind == Kind::Letters { Kind::Letters } else { Kind::Spoken };
        Word { kind, source, plain: at..self.plain.len() }
    }
}

/// In the East Asian scripts, which put no space between words, each character counts as a word.
fn is_spaced_letter(c: &char) -> bool {
    c.is_alphabetic() && *c < '\u{2E80}'
}

fn spoken(word: &str) -> Option<&'static str> {
    Some(match word {
        "zero" | "oh" | "o" | "nought" | "naught" => "0",
        "one" => "1",
        "two" => "2",
        "three" => "3",
        "four" => "4",
        "five" => "5",
        "six" => "6",
        "seven" => "7",
        "eight" => "8",
        "nine" | "niner" => "9",
        "ten" => "10",
        "eleven" => "11",
        "twelve" => "12",
        "thirteen" => "13",
        "fourteen" => "14",
        "fifteen" => "15",
        "sixteen" => "16",
        "seventeen" => "17",
        "eighteen" => "18",
        "nineteen" => "19",
        "twenty" => "20",
        "thirty" => "30",
        "forty" => "40",
        "fifty" => "50",
        "sixty" => "60",
        "seventy" => "70",
        "eighty" => "80",
        "ninety" => "90",
        "hundred" => "00",
        "thousand" => "000",
        "at" | "dash" | "dot" | "hyphen" | "plus" | "point" | "slash" | "space" | "underscore" => "",
        "ah" | "er" | "erm" | "hmm" | "uh" | "uhm" | "um" | "umm" => "",
        _ => return None,
    })
}
