//! The caller's latest orders, the state of one, and those still open.

use askgate_domain::{ColumnName, Field, FieldKind};

use super::belonging::Belonging;
use super::timing::is_arranged;
use super::{Candidate, Recipe};
use crate::plan::{Owner, Test};

const FINISHED: &str = "completed complete done closed resolved solved delivered fulfilled collected cancelled \
    canceled returned refunded rejected expired ended finished stopped";

const LATEST: Recipe = Recipe {
    kind: "latest",
    score: 100,
    row_limit: 10,
    name: "my latest {many}",
    title: "What are my latest {many}?",
    hint: "The caller's {many}, newest first. No rows means that they have none.",
    phrasings: &[
        "Show me my recent {many}",
        "What was my last {one}?",
        "Can you list my {many}?",
        "I'd like to hear my {one} history",
        "When was my most recent {one}?",
        "What {many} do you have for me?",
    ],
};

const MINE: Recipe = Recipe {
    kind: "mine",
    score: 84,
    row_limit: 20,
    name: "my {many}",
    title: "Which {many} do you have on file for me?",
    hint: "One row for each of the caller's {many}. No rows means that they have none.",
    phrasings: &[
        "List my {many}",
        "What {one} is on my account?",
        "Do you have {a} for me?",
        "Can you check my {one} details?",
        "Tell me about my {many}",
    ],
};

const STATUS: Recipe = Recipe {
    kind: "details",
    score: 98,
    row_limit: 5,
    name: "{one} status",
    title: "What is the status of my {one}?",
    hint: "The one {one} asked for. No rows means that this caller has no such {one}: check the number with them.",
    phrasings: &[
        "What's happening with {one} 1042?",
        "Can you check on {a} for me? I have the number",
        "Is there any update on my {one}?",
        "I'm calling about {one} number 1042",
        "Has my {one} gone through?",
        "Where is my {one} up to?",
    ],
};

const DETAILS: Recipe = Recipe {
    score: 86,
    name: "{one} details",
    title: "Can you give me the details of one of my {many}?",
    phrasings: &[
        "Tell me about {one} 1042",
        "Can you look up {a} for me? I have the number",
        "I'm calling about {one} number 1042",
        "I have a question about one particular {one}",
        "What date was {one} 1042?",
    ],
    ..STATUS
};

const GUEST: Recipe = Recipe {
    kind: "guest",
    score: 72,
    name: "guest {one} status",
    title: "Can you find my {one} if I have no account?",
    phrasings: &[
        "I made {a} as a guest",
        "I don't have an account, can you check {one} 1042?",
        "Look up my {one} by my email address",
        "I never signed up but I have {a} number",
        "What is the status of my guest {one}?",
    ],
    ..STATUS
};

const OPEN: Recipe = Recipe {
    kind: "open",
    score: 80,
    row_limit: 20,
    name: "my open {many}",
    title: "Which of my {many} are still open?",
    hint: "The caller's {many} that are not finished or cancelled, newest first. No rows means that none is open.",
    phrasings: &[
        "Do I have any open {many}?",
        "Which of my {many} are still in progress?",
        "Are any of my {many} outstanding?",
        "Show me my current {many}",
        "Do I have {a} that isn't finished yet?",
    ],
};

const ACTIVE: Recipe = Recipe {
    score: 92,
    name: "my active {many}",
    title: "Which of my {many} are active?",
    phrasings: &[
        "Show me my current {many}",
        "Is my {one} still valid?",
        "Do I have {a} running at the moment?",
        "What {many} am I on right now?",
        "How much is left on my {one}?",
    ],
    ..OPEN
};

const NOT_RETURNED: Recipe = Recipe {
    score: 96,
    name: "my unreturned {many}",
    title: "Which {many} do I still have to return?",
    hint: "The caller's {many} that have not come back, newest first. No rows means that everything is returned.",
    phrasings: &[
        "What do I still have out?",
        "Do I have anything to bring back?",
        "Have I returned all my {many}?",
        "Did you get my return?",
        "Which {many} are still out in my name?",
    ],
    ..OPEN
};

pub(super) fn candidates(it: &Belonging) -> Vec<Candidate> {
    [latest(it), details(it), guest(it), open(it)].into_iter().flatten().collect()
}

/// What puts the newest first: the date, or else the running number of something that has a status.
fn recency<'a>(it: &Belonging<'_, 'a>) -> Option<&'a Field> {
    let number = || it.table.field(it.table.primary_key.last()?).filter(|key| key.kind == FieldKind::Integer);
    it.reading.date(it.table).or_else(|| it.reading.status(it.table).and_then(|_| number()))
}

fn is_dated(it: &Belonging) -> bool {
    recency(it).is_some() && !it.noun.is("address method card contact pet vehicle device account")
}

fn latest(it: &Belonging) -> Option<Candidate> {
    if is_arranged(it) {
        return None;
    }
    if !is_dated(it) {
        return Some(MINE.about(&it.noun, it.rows()?.0));
    }
    let (mut plan, main) = it.list()?;
    plan.sort(&main, recency(it)?, true);
    // People have one subscription or policy at a time, so its renewal is the better question.
    Some(LATEST.about(&it.noun, plan).plus(if super::timing::renewal_date(it).is_some() { -30 } else { 0 }))
}

fn details(it: &Belonging) -> Option<Candidate> {
    let (mut plan, main) = it.rows()?;
    it.reading.keep_named(&mut plan, &main)?;
    let recipe = if it.reading.status(it.table).is_some() { STATUS } else { DETAILS };
    let doubt = if it.reading.is_quoted(it.table) { 0 } else { -22 } + if is_dated(it) { 0 } else { -25 };
    Some(recipe.about(&it.noun, plan).plus(doubt))
}

/// For a table in which some rows have an account and others only an email address.
fn guest(it: &Belonging) -> Option<Candidate> {
    let email = ColumnName { table: it.table.into(), column: it.reading.survey.guest_email(it.table)?.name.clone() };
    if email == it.owner.identifier.column {
        return None;
    }
    let it = Belonging { owner: Owner::guest(email), noun: it.noun.clone(), ..*it };
    let (mut plan, main) = it.rows()?;
    it.reading.keep_named(&mut plan, &main)?;
    Some(GUEST.about(&it.noun, plan))
}

fn open(it: &Belonging) -> Option<Candidate> {
    let is_covered = is_arranged(it) || super::money::is_bill(it) || super::timing::renewal_date(it).is_some();
    if is_covered || it.noun.is("payment transaction charge result") {
        return None;
    }
    let (mut plan, main) = it.list()?;
    plan.sort(&main, recency(it)?, true);
    let unless = |list| it.reading.moment(it.table, list).filter(|field| field.nullable);
    if let Some(returned) = unless("returned return").filter(|_| it.noun.is("rental loan hire checkout borrowing")) {
        plan.keep(main.column(returned), Test::Empty);
        return Some(NOT_RETURNED.about(&it.noun, plan));
    }
    if !it.reading.keep_none_of(&mut plan, &main, FINISHED) {
        plan.keep(main.column(unless("closed resolved completed delivered")?), Test::Empty);
    }
    let recipe = if it.noun.is("prescription loan contract policy subscription") { ACTIVE } else { OPEN };
    Some(recipe.about(&it.noun, plan).plus(if it.noun.is("ticket case claim request") { 22 } else { 0 }))
}
