//! Where the business is, and when it is open.

use askgate_domain::{Parameter, Table};

use super::{Candidate, Recipe};
use crate::english::among;
use crate::plan::{Plan, Test};
use crate::reading::Reading;
use crate::reading::columns::has_word;

const PLACES: &str = "store shop branch location clinic office site depot venue practice centre center restaurant \
    hotel pharmacy outlet studio salon locker point facility";

const LOCATIONS: Recipe = Recipe {
    kind: "locations",
    score: 76,
    row_limit: 50,
    name: "{one} locations",
    title: "Where are your {many}?",
    hint: "One row for each {one}. Ask where the caller is before reading out a long list.",
    phrasings: &[
        "What's your address?",
        "Where is the nearest {one}?",
        "Do you have {a} in my town?",
        "How do I contact the {one}?",
        "Where can I find you?",
    ],
};

const HOURS: Recipe = Recipe {
    kind: "hours",
    score: 80,
    row_limit: 100,
    name: "opening hours",
    title: "What are your opening hours?",
    hint: "The opening times of each location. Give those of the place and day that the caller asked about.",
    phrasings: &[
        "When are you open?",
        "What time do you close today?",
        "Are you open on Saturday?",
        "What time do you open tomorrow?",
        "Are you open at the weekend?",
    ],
};

pub(super) fn is_place(reading: &Reading, table: &Table) -> bool {
    reading.noun(table).is(PLACES)
}

pub(super) fn candidate<'a>(reading: &Reading<'a>, table: &'a Table) -> Option<Candidate> {
    let noun = reading.noun(table);
    let has_hours = reading.tellable(table).any(|field| has_word(field, "opens opening open hours closes closing"));
    let is_timetable = has_hours && noun.is("hour time schedule");
    if !is_place(reading, table) && !is_timetable {
        return None;
    }
    let (mut plan, main) = Plan::reading(table);
    reading.keep_offered(&mut plan, &main);
    if !is_place(reading, table) {
        reading.show_links(&mut plan, &main);
        reading.show_fields(&mut plan, &main);
        let place = reading.parents(table).flat_map(|(_, link)| &link.columns).filter_map(|name| table.field(name));
        for field in place.chain(reading.tellable(table).filter(|field| has_word(field, "day weekday"))) {
            plan.sort(&main, field, false);
        }
        return Some(HOURS.about(&noun, plan));
    }

    if let Some(key) = reading.reference(table).filter(|_| reading.name(table).is_empty()) {
        reading.show(&mut plan, &main, key);
    }
    reading.show_row(&mut plan, &main);
    for (_, link) in reading.parents(table).filter(|(parent, _)| reading.noun(parent).is("address")) {
        reading.show_link(&mut plan, &main, link);
        let address = plan.follow(reading.survey, &main, link)?;
        reading.show_links(&mut plan, &address);
    }
    reading.name(table).into_iter().for_each(|name| plan.sort(&main, name, false));
    if let Some(city) = plan.outputs.iter().find(|output| among(&output.name, "city town")).map(|it| it.term.clone()) {
        let description = Some("A town or city, or a part of its name. Leave it out for all.".to_owned());
        let wanted = Parameter { name: "city".to_owned(), description, required: Some(false), ..Parameter::default() };
        plan.keep(city, Test::Contains(wanted.into()));
    }
    let mut found = LOCATIONS.about(&noun, plan);
    if noun.is("location") {
        (found.name, found.title) = ("our_locations".to_owned(), "Where are you?".to_owned());
    }
    if has_hours {
        let subject = if noun.is("location") { "you" } else { "they" };
        found.title = format!("{}, and when are {subject} open?", found.title.trim_end_matches('?'));
        found.phrasings.extend(HOURS.phrasings.iter().map(|phrasing| (*phrasing).to_owned()));
    }
    Some(found)
}
