//! Finds card numbers: typed or spoken, among other digits, and read out in parts.
//!
//! Digits that are a card number from end to end always go. The more ways there are to cut or join them, the likelier
//! a chance match, so those ways are tried only as far as the layout and the words around them suggest a card.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::issuers::{LONGEST, SHORTEST, is_card_number};
use super::reading::{Kind, Reading, Word};

/// Where the groups printed on a card end: in fours, or as 4-6-5.
const PRINTED_CUTS: [usize; 6] = [0, 4, 8, 10, 12, 16];
/// For how many turns a mention of a card still explains the digits that follow.
const TURNS_ON_TOPIC: usize = 12;
const MOST_TURNS_BETWEEN_PARTS: usize = 4;
const SHORTEST_PART: usize = 3;
/// With no card mentioned, digits continue an earlier number only in a turn that says little else.
const MOST_WORDS_BESIDE_A_PART: usize = 4;

static UUID: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i-u)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}").expect("the pattern is valid"));

/// What the digits in a turn are likely to be. The strongest mention wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Topic {
    Unknown,
    ShortNumber,
    LongNumber,
    Card,
}

impl Topic {
    fn of(word: &str) -> Self {
        match word {
            "card" | "cards" | "cc" | "visa" | "mastercard" | "amex" | "credit" | "debit" | "pay" | "payment"
            | "cvv" | "cvc" | "exp" | "expiry" | "expires" | "expiration" => Self::Card,
            "tracking" | "parcel" | "package" | "shipment" | "iban" | "serial" => Self::LongNumber,
            "order" | "orders" | "invoice" | "invoices" | "reference" | "ticket" | "barcode" | "phone" | "mobile"
            | "call" | "zip" => Self::ShortNumber,
            _ => Self::Unknown,
        }
    }

    fn is_other_number(self) -> bool {
        matches!(self, Self::ShortNumber | Self::LongNumber)
    }
}

/// One word's digits.
struct Group<'a> {
    turn: usize,
    word: &'a Word,
    digits: &'a str,
}

/// Groups with only separators between them.
struct Run<'a> {
    groups: Vec<Group<'a>>,
    /// Whether it may be one part of a card number that other words or turns interrupt.
    may_be_part: bool,
    /// Whether it may be a part after the first.
    may_continue: bool,
}

impl Run<'_> {
    fn turn(&self) -> usize {
        self.groups[0].turn
    }
}

/// The turn and byte range of each card number, or part of one.
pub(super) fn find(turns: &[Reading<'_>]) -> Vec<(usize, Range<usize>)> {
    let mut found = Vec::new();
    let mut parts = Vec::new();
    let mut on_topic_until = 0;
    for (turn, reading) in turns.iter().enumerate() {
        let mentioned = reading.words.iter().map(|word| Topic::of(reading.plain_of(word))).max();
        let mut topic = mentioned.unwrap_or(Topic::Unknown);
        match topic {
            Topic::Card => on_topic_until = turn + TURNS_ON_TOPIC,
            Topic::Unknown if turn < on_topic_until => topic = Topic::Card,
            Topic::Unknown => {}
            Topic::ShortNumber | Topic::LongNumber => {
                on_topic_until = 0;
                find_in_parts(&std::mem::take(&mut parts), &mut found);
            }
        }
        for run in runs(turn, reading, topic) {
            let before = found.len();
            find_in_run(&run.groups, topic, &mut found);
            if run.may_be_part && found.len() == before && digit_count(&run.groups) >= SHORTEST_PART {
                parts.push(run);
            }
        }
    }
    find_in_parts(&parts, &mut found);
    found
}

fn digit_count(groups: &[Group<'_>]) -> usize {
    groups.iter().map(|group| group.digits.len()).sum()
}

fn runs<'a>(turn: usize, reading: &'a Reading<'_>, topic: Topic) -> Vec<Run<'a>> {
    let is_digits = |word: &Word| matches!(word.kind, Kind::Numeral | Kind::Spoken);
    if !reading.words.iter().any(is_digits) {
        return Vec::new();
    }
    let says_little =
        reading.words.iter().filter(|word| word.kind == Kind::Letters).count() <= MOST_WORDS_BESIDE_A_PART;
    let mut uuids = UUID.find_iter(reading.text).peekable();
    let mut runs: Vec<Run<'a>> = Vec::new();
    let (mut is_open, mut is_labelled) = (false, false);
    for (place, word) in reading.words.iter().enumerate() {
        let (plain, gap) = (reading.plain_of(word), gap_before(reading, place));
        // "Orders 48213, 48214 and 48215" is a list.
        let is_listing = topic.is_other_number()
            && (gap.contains(',') || plain == "and")
            && runs.last().and_then(|run| run.groups.last()).is_some_and(|group| group.digits.len() > 4);
        is_open &= gap.chars().all(is_separator) && !is_listing;
        if !is_digits(word) {
            is_open &= word.kind == Kind::Filler || matches!(plain, "and" | "then");
            is_labelled =
                Topic::of(plain).is_other_number() || (is_labelled && matches!(plain, "number" | "id" | "is"));
            continue;
        }
        while uuids.next_if(|uuid| uuid.end() <= word.source.start).is_some() {}
        let is_in_uuid = uuids.peek().is_some_and(|uuid| uuid.start() <= word.source.start);
        if is_in_uuid || (topic != Topic::Card && is_something_else(reading, place)) {
            is_open = false;
            continue;
        }
        let group = Group { turn, word, digits: plain };
        match runs.last_mut().filter(|_| is_open) {
            Some(run) => run.groups.push(group),
            None => runs.push(Run {
                groups: vec![group],
                may_be_part: !topic.is_other_number() && !is_labelled,
                may_continue: topic == Topic::Card || says_little,
            }),
        }
        (is_open, is_labelled) = (true, false);
    }
    runs
}

fn gap_before<'a>(reading: &Reading<'a>, place: usize) -> &'a str {
    let start = place.checked_sub(1).map_or(0, |previous| reading.words[previous].source.end);
    &reading.text[start..reading.words[place].source.start]
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, '-' | '.' | ',' | ';' | '/' | '_' | '·' | '…' | '−' | '\u{200B}'..='\u{2015}')
}

/// A country code, the fraction of a decimal, or digits inside a code such as `1Z999` or a hash.
fn is_something_else(reading: &Reading<'_>, place: usize) -> bool {
    let is_glued = |place: usize| place > 0 && place < reading.words.len() && gap_before(reading, place).is_empty();
    let (word, gap) = (&reading.words[place], gap_before(reading, place));
    let follows_units = place
        .checked_sub(1)
        .map(|previous| &reading.words[previous])
        .is_some_and(|previous| previous.kind == Kind::Numeral && previous.plain.len() < 4);
    word.kind == Kind::Numeral
        && ((gap.ends_with('+') && word.plain.len() <= SHORTEST)
            || (gap == "." && follows_units)
            || (is_glued(place) && is_glued(place - 1))
            || (is_glued(place + 1) && is_glued(place + 2)))
}

/// Calls `visit` with the group count and the digits of each card number that starts with the first group.
fn each_card<'a>(groups: impl Iterator<Item = &'a Group<'a>>, mut visit: impl FnMut(usize, &[u8])) {
    let (mut digits, mut length) = ([0; LONGEST], 0);
    for (place, group) in groups.enumerate() {
        let Some(room) = digits.get_mut(length..length + group.digits.len()) else { return };
        room.copy_from_slice(group.digits.as_bytes());
        length += group.digits.len();
        if is_card_number(&digits[..length]) {
            visit(place + 1, &digits[..length]);
        }
    }
}

fn find_in_run(run: &[Group<'_>], topic: Topic, found: &mut Vec<(usize, Range<usize>)>) {
    let total = digit_count(run);
    if total < SHORTEST {
        return;
    }
    // Postal tracking numbers are printed in fours as well.
    let is_postal = run[0].digits.starts_with('9') && run[0].digits.len() == 4 && matches!(total, 22 | 26);
    let is_one_long_number = topic == Topic::LongNumber || is_postal;
    for (start, first) in run.iter().enumerate() {
        each_card(run[start..].iter(), |count, digits| {
            let card = &run[start..start + count];
            let is_whole = count == run.len() || count == 1;
            let is_likely = match topic {
                // Thirteen-digit cards are all but gone, while barcodes and phone numbers of that length are common.
                _ if digits.len() == SHORTEST => is_whole && !topic.is_other_number(),
                Topic::Card => true,
                _ => is_whole || (!is_one_long_number && is_printed_layout(card)),
            };
            if is_likely {
                found.push(place_of(card));
            }
        });
        if topic == Topic::Card && holds_glued_card(first.digits.as_bytes()) {
            found.push(place_of(&run[start..=start]));
        }
    }
}

/// Whether no typed group of three or more digits straddles the groups printed on a card.
fn is_printed_layout(card: &[Group<'_>]) -> bool {
    let (mut end, total) = (0, digit_count(card));
    card.iter().all(|group| {
        let start = end;
        end += group.digits.len();
        group.word.kind == Kind::Spoken
            || group.digits.len() <= 2
            || (PRINTED_CUTS.contains(&start) && (PRINTED_CUTS.contains(&end) || end == total))
    })
}

/// A card number keyed in with its expiry date or security code, and nothing between them.
fn holds_glued_card(digits: &[u8]) -> bool {
    [15, 16].into_iter().any(|length| {
        let extra = digits.len().saturating_sub(length);
        (3..=10).contains(&extra) && (is_card_number(&digits[..length]) || is_card_number(&digits[extra..]))
    })
}

/// Tries the parts of every turn, then those of every other turn, since the listener may repeat each part.
fn find_in_parts(parts: &[Run<'_>], found: &mut Vec<(usize, Range<usize>)>) {
    for (start, first) in parts.iter().enumerate() {
        let nearby = &parts[start..parts.len().min(start + LONGEST)];
        for stride in [1, 2] {
            let mut last_turn = first.turn();
            let later = nearby[1..].iter().filter(|part| (part.turn() - first.turn()).is_multiple_of(stride));
            let later = later.take_while(move |part| {
                let pause = part.turn() - std::mem::replace(&mut last_turn, part.turn());
                part.may_continue && pause <= MOST_TURNS_BETWEEN_PARTS
            });
            let groups = std::iter::once(first).chain(later).flat_map(|part| &part.groups);
            each_card(groups.clone(), |count, digits| {
                if count <= first.groups.len() || digits.len() == SHORTEST {
                    return;
                }
                let Some(last) = groups.clone().nth(count - 1) else { return };
                for part in nearby.iter().take_while(|part| part.turn() <= last.turn + 1) {
                    let is_member = groups.clone().take(count).any(|group| std::ptr::eq(group, &part.groups[0]));
                    if is_member || repeats_some_of(&part.groups, digits) {
                        found.push(place_of(&part.groups));
                    }
                }
            });
        }
    }
}

fn repeats_some_of(groups: &[Group<'_>], card: &[u8]) -> bool {
    let digits: Vec<u8> = groups.iter().flat_map(|group| group.digits.bytes()).take(LONGEST + 1).collect();
    card.windows(digits.len()).any(|window| window == digits)
}

fn place_of(groups: &[Group<'_>]) -> (usize, Range<usize>) {
    let (first, last) = (&groups[0], &groups[groups.len() - 1]);
    (first.turn, first.word.source.start..last.word.source.end)
}
