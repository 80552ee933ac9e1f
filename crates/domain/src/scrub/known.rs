//! Finds particular passwords and masked values while holding only keyed digests of them.
//!
//! A short digest of each value's first bytes says where a full digest is worth taking, so the cost of a text hardly
//! depends on how many values are known.

use std::ops::Range;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use super::reading::{Kind, Reading};
use super::{Finding, MASKED, SECRET};

const OPENING_BYTES: usize = 4;
/// A longer value is recognised by this much of its start, which bounds the work at each place in a text.
const DIGESTED_BYTES: usize = 128;
const SHORTEST_MASKED_NUMBER: usize = 4;
const SHORTEST_MASKED_WORD: usize = 5;
/// This many digits do not turn up inside another number by chance.
const UNMISTAKABLE_DIGITS: usize = 9;
const RESERVED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Clone)]
pub struct DigestKey(Zeroizing<[u8; 32]>);

impl From<[u8; 32]> for DigestKey {
    fn from(key: [u8; 32]) -> Self {
        Self(Zeroizing::new(key))
    }
}

impl DigestKey {
    /// Blind to ASCII letter case, and to the letter o against zero, since neither can be heard.
    fn digest(&self, bytes: &[u8]) -> u64 {
        let mut buffer = [0; DIGESTED_BYTES];
        let folded = &mut buffer[..bytes.len()];
        for (slot, byte) in folded.iter_mut().zip(bytes) {
            *slot = if byte.eq_ignore_ascii_case(&b'o') { b'0' } else { byte.to_ascii_lowercase() };
        }
        let hash = blake3::keyed_hash(&self.0, folded);
        u64::from_le_bytes(std::array::from_fn(|place| hash.as_bytes()[place]))
    }

    fn opening(&self, bytes: &[u8]) -> u16 {
        self.digest(&bytes[..bytes.len().min(OPENING_BYTES)]) as u16
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
struct Fingerprint {
    opening: u16,
    length: usize,
    digest: u64,
}

impl Fingerprint {
    fn of(key: &DigestKey, value: &str) -> Self {
        let digested = &value.as_bytes()[..value.len().min(DIGESTED_BYTES)];
        Self { opening: key.opening(digested), length: value.len(), digest: key.digest(digested) }
    }

    fn rank(&self) -> (u16, usize, u64) {
        (self.opening, self.length.min(DIGESTED_BYTES), self.digest)
    }
}

/// A value known only by keyed digest.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct KnownValue(Known);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Known {
    Password(Fingerprint),
    /// The value, then any shorter ways of saying it.
    Masked(Vec<Fingerprint>),
}

impl KnownValue {
    /// The password as it is, and as a URL spells it.
    pub fn password(key: &DigestKey, password: &str) -> Vec<Self> {
        let encoded = Zeroizing::new(utf8_percent_encode(password, RESERVED_IN_URLS).to_string());
        let spellings = [password, &encoded].into_iter().filter(|_| !password.trim().is_empty());
        let mut known: Vec<Self> = spellings.map(|text| Self(Known::Password(Fingerprint::of(key, text)))).collect();
        known.dedup();
        known
    }

    /// `None` if the value is too short to tell from ordinary words.
    pub fn masked(key: &DigestKey, value: &str) -> Option<Self> {
        let reading = Reading::of(value);
        let plain = reading.plain.as_str();
        let is_distinctive = |form: &&str| {
            let has_digit = form.bytes().any(|b| b.is_ascii_digit());
            form.len() >= if has_digit { SHORTEST_MASKED_NUMBER } else { SHORTEST_MASKED_WORD } && *form != "false"
        };
        let mut forms = vec![Some(plain).filter(is_distinctive)?];
        if reading.words.iter().all(|word| word.kind == Kind::Numeral) {
            if value.trim_start().starts_with('+') {
                // A country code has one to three digits, and is often left unsaid.
                forms.extend((1..=3).map(|code| &plain[code..]).filter(|rest| rest.len() >= UNMISTAKABLE_DIGITS));
            } else if let Some((_, cents)) = value.rsplit_once('.').filter(|(_, end)| end.bytes().all(|b| b == b'0')) {
                forms.extend(plain.strip_suffix(cents).filter(is_distinctive));
            }
        }
        Some(Self(Known::Masked(forms.into_iter().map(|form| Fingerprint::of(key, form)).collect())))
    }
}

#[derive(Clone, Default)]
struct Fingerprints {
    sorted: Vec<Fingerprint>,
    /// `None` while there are none.
    shortest: Option<usize>,
}

impl Fingerprints {
    fn settle(&mut self) {
        self.sorted.sort_by_key(|print| (print.rank(), print.length));
        self.sorted.dedup();
        self.shortest = self.sorted.iter().map(|print| print.length.max(1)).min();
    }

    fn could_fit(&self, length: usize) -> bool {
        self.shortest.is_some_and(|shortest| shortest.min(DIGESTED_BYTES) <= length)
    }

    /// The length of the longest known value with which `text` starts, among the lengths that `may_end` allows.
    fn longest_at(&self, key: &DigestKey, text: &[u8], may_end: impl Fn(usize) -> bool) -> Option<usize> {
        let shortest = self.shortest.filter(|_| self.could_fit(text.len()))?;
        let mut longest = None;
        for opening_length in shortest.min(OPENING_BYTES)..=OPENING_BYTES.min(text.len()) {
            let opening = key.opening(&text[..opening_length]);
            let mut rest = &self.sorted[self.sorted.partition_point(|print| print.opening < opening)..];
            while let Some((_, digested, _)) = rest.first().map(Fingerprint::rank).filter(|rank| rank.0 == opening) {
                if digested <= text.len() && (digested == DIGESTED_BYTES || may_end(digested)) {
                    let wanted = (opening, digested, key.digest(&text[..digested]));
                    let nearest = rest[..rest.partition_point(|print| print.rank() <= wanted)].last();
                    let found = nearest.filter(|print| print.rank() == wanted);
                    longest = longest.max(found.map(|print| print.length.min(text.len())));
                }
                rest = &rest[rest.partition_point(|print| print.rank() <= (opening, digested, u64::MAX))..];
            }
        }
        longest
    }
}

#[derive(Clone, Default)]
pub(super) struct KnownValues {
    passwords: Fingerprints,
    masked: Fingerprints,
}

impl KnownValues {
    pub fn extend(&mut self, values: impl Iterator<Item = KnownValue>) {
        for KnownValue(value) in values {
            match value {
                Known::Password(print) => self.passwords.sorted.push(print),
                Known::Masked(prints) => self.masked.sorted.extend(prints),
            }
        }
        self.passwords.settle();
        self.masked.settle();
    }

    pub fn could_be_masked(&self, text: &str) -> bool {
        self.masked.could_fit(text.len())
    }

    /// Finds a password wherever it is not part of a longer word.
    pub fn find_passwords(&self, key: &DigestKey, text: &str, findings: &mut Vec<Finding>) {
        if !self.passwords.could_fit(text.len()) {
            return;
        }
        let bytes = text.as_bytes();
        let is_in_word = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_alphanumeric);
        let is_edge = |at: usize| text.is_char_boundary(at) && !(at > 0 && is_in_word(at - 1) && is_in_word(at));
        for start in (0..text.len()).filter(|&at| is_edge(at)) {
            if let Some(length) = self.passwords.longest_at(key, &bytes[start..], |length| is_edge(start + length)) {
                findings.push((start..text.ceil_char_boundary(start + length), SECRET));
            }
        }
    }

    /// Finds a masked value that makes up whole words, or a long one inside a longer number.
    pub fn find_masked(&self, key: &DigestKey, reading: &Reading<'_>, findings: &mut Vec<Finding>) {
        let plain = reading.plain.as_bytes();
        if !self.masked.could_fit(plain.len()) {
            return;
        }
        for (place, word) in reading.words.iter().enumerate() {
            let onward = &reading.words[place..];
            let word_ending_at = |end: usize| &onward[onward.partition_point(|word| word.plain.end < end)];
            let starts: Range<usize> = match word.kind {
                Kind::Filler => continue,
                Kind::Letters => word.plain.start..word.plain.start + 1,
                Kind::Numeral | Kind::Spoken => word.plain.clone(),
            };
            for start in starts {
                let may_end = |length: usize| {
                    (start == word.plain.start && word_ending_at(start + length).plain.end == start + length)
                        || (length >= UNMISTAKABLE_DIGITS && plain[start..][..length].iter().all(u8::is_ascii_digit))
                };
                if let Some(length) = self.masked.longest_at(key, &plain[start..], may_end) {
                    let last = word_ending_at(start + length);
                    findings.push((with_punctuation(reading.text, word.source.start..last.source.end), MASKED));
                }
            }
        }
    }
}

/// Takes in the `+` or the opening bracket with which a phone number starts.
fn with_punctuation(text: &str, range: Range<usize>) -> Range<usize> {
    let before = &text[..range.start];
    let closes_bracket = text[range.clone()].chars().take(8).find(|c| matches!(c, '(' | ')')) == Some(')');
    let is_opened = before.ends_with('+') || (before.ends_with('(') && closes_bracket);
    range.start - usize::from(is_opened)..range.end
}
