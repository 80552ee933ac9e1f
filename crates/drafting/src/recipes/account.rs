//! The caller's own row, and their organisation's.

use askgate_domain::survey::{Identifier, words};
use askgate_domain::{IdentifyBy, Table};

use super::{Candidate, Recipe};
use crate::english::{Noun, among};
use crate::plan::{JoinKind, Owner, table_named};
use crate::reading::Reading;
use crate::reading::columns::has_word;

const ACCOUNT: Recipe = Recipe {
    kind: "account",
    score: 84,
    row_limit: 5,
    name: "my account",
    title: "What details do you have on file for me?",
    hint: "The caller's own details. Read out only what they asked for.",
    phrasings: &[
        "Can you check my account details?",
        "What email address do you have for me?",
        "Which phone number is on my account?",
        "What address do you have for me?",
        "Is my contact information up to date?",
        "What name is my account under?",
    ],
};

const ORGANISATION: Recipe = Recipe {
    kind: "organisation",
    score: 70,
    row_limit: 10,
    name: "our {one} details",
    title: "What details do you have for our {one}?",
    hint: "One row for each {one} that the caller belongs to.",
    phrasings: &[
        "Which {one} am I registered with?",
        "Can you check our {one} details?",
        "What name is our {one} under?",
        "What billing details do you have for us?",
        "Is our {one} information up to date?",
    ],
};

const BALANCE: Recipe = Recipe {
    kind: "balance",
    score: 92,
    row_limit: 20,
    name: "my balance",
    title: "What is my balance?",
    hint: "The balances on the caller's account, as they stand now.",
    phrasings: &[
        "How much is on my account?",
        "Can you check my account balance?",
        "Do I have any credit left?",
        "How much have I got left?",
        "Tell me my current balance",
    ],
};

const POINTS: Recipe = Recipe {
    kind: "points",
    score: 80,
    row_limit: 5,
    name: "my {many}",
    title: "How many {many} do I have?",
    hint: "The caller's {many}, as they stand now. They are not money.",
    phrasings: &[
        "What's my points balance?",
        "Can you check my {many}?",
        "How many {many} have I earned?",
        "Do I have any {many} left?",
        "Tell me my {many} total",
    ],
};

const BY_PHONE: Recipe = Recipe {
    kind: "by_phone",
    score: 62,
    row_limit: 5,
    name: "find my account by phone",
    title: "Can you find my account from my phone number?",
    hint: "The accounts with the caller's phone number. If there are several, ask for their name.",
    phrasings: &[
        "Look me up by the number I'm calling from",
        "Do you have an account for this phone number?",
        "Do you know who's calling?",
        "Is this number registered with you?",
        "I don't know my account number, can you use my phone?",
    ],
};

const BY_EMAIL: Recipe = Recipe {
    kind: "by_email",
    score: 58,
    row_limit: 5,
    name: "find my account by email",
    title: "Can you find my account from my email address?",
    hint: "The accounts with the caller's email address. No rows means that it is not registered.",
    phrasings: &[
        "Look me up by my email",
        "Do you have an account for my email address?",
        "Is my email registered with you?",
        "Did I sign up with this email?",
        "I don't know my account number, can you use my email?",
    ],
};

pub(super) fn candidates<'a>(reading: &Reading<'a>, table: &'a Table) -> Vec<Candidate> {
    let mut found: Vec<_> =
        [details(reading, table), balance(reading, table), points(reading, table)].into_iter().flatten().collect();
    if let Some(caller) = reading.survey.caller().filter(|_| reading.is_caller(table)) {
        for (by, recipe) in [(IdentifyBy::Phone, BY_PHONE), (IdentifyBy::Email, BY_EMAIL)] {
            let identifier = caller.identifiers.iter().find(|identifier| identifier.by == by);
            found.extend(identifier.and_then(|identifier| find(reading, table, identifier, &recipe)));
        }
    }
    found
}

fn details<'a>(reading: &Reading<'a>, table: &'a Table) -> Option<Candidate> {
    let (mut plan, main) = reading.owned(table, &Owner::of(reading.survey, table)?)?;
    reading.show_row(&mut plan, &main);
    if reading.is_caller(table) {
        let is_shown =
            |name: &String| table.field(name).is_some_and(|it| !reading.survey.reaches_third_party(table, it));
        for (parent, link) in reading.parents(table) {
            if reading.noun(parent).is("address") && link.columns.iter().all(is_shown) {
                let place = plan.follow(reading.survey, &main, link)?;
                reading.show_links(&mut plan, &place);
            }
        }
        // A phone number or an email may be kept with the address, the login or the profile.
        for identifier in &reading.survey.caller()?.identifiers {
            let Some(step) = reading.survey.step_to(identifier) else { continue };
            let there = table_named(reading.survey, &step.to)?;
            let place = plan.join(&main, there, (&step.from_columns, &step.to_columns), JoinKind::Optional);
            if let Some(field) = reading.fields(there).find(|field| field.name == identifier.column.column) {
                reading.show(&mut plan, &place, field);
            }
        }
    }
    Some(if reading.is_caller(table) { ACCOUNT } else { ORGANISATION }.about(&reading.noun(table), plan))
}

pub(super) fn balance<'a>(reading: &Reading<'a>, table: &'a Table) -> Option<Candidate> {
    let (mut plan, main) = reading.owned(table, &Owner::of(reading.survey, table)?)?;
    let held = ["balance", "credit", "credits"].map(|word| reading.number(table, word));
    let is_money = |field: &&_| !has_word(field, "limit score days terms points miles");
    let held: Vec<_> = held.into_iter().flatten().filter(is_money).collect();
    held.first()?;
    // A caller may hold several accounts, and must be able to tell them apart.
    if reading.is_belonging(table) {
        let kind = reading.tellable(table).find(|field| has_word(field, "type kind"));
        for field in reading.reference(table).into_iter().chain(reading.name(table)).chain(kind) {
            reading.show(&mut plan, &main, field);
        }
    }
    for field in held.into_iter().chain(reading.currency(table)) {
        reading.show(&mut plan, &main, field);
    }
    Some(BALANCE.about(&reading.noun(table), plan))
}

pub(super) fn points<'a>(reading: &Reading<'a>, table: &'a Table) -> Option<Candidate> {
    let field = reading.number(table, "points miles")?;
    let (mut plan, main) = reading.owned(table, &Owner::of(reading.survey, table)?)?;
    reading.show(&mut plan, &main, field);
    let mut name = words(&field.name);
    name.truncate(name.iter().position(|word| among(word, "points miles"))? + 1);
    Some(POINTS.about(&Noun::new(&name), plan))
}

/// Gives only what is needed to greet the caller and to name their account.
fn find<'a>(reading: &Reading<'a>, table: &'a Table, identifier: &Identifier, recipe: &Recipe) -> Option<Candidate> {
    let (mut plan, main) = reading.owned(table, &Owner::caller(reading.survey, Vec::new(), identifier)?)?;
    let key = table.primary_key.iter().filter_map(|name| table.field(name));
    for field in key.chain(reading.code(table)).filter(|field| !reading.survey.is_sensitive(table, field)) {
        reading.show(&mut plan, &main, field);
    }
    if let Some(name) = reading.name_term(&main) {
        plan.show("name", name);
    }
    Some(recipe.about(&reading.noun(table), plan))
}
