//! What lies ahead: the next appointment, an expected delivery, a renewal.

use askgate_domain::{Field, ForeignKey};

use super::belonging::Belonging;
use super::{Candidate, Recipe};
use crate::plan::Test;
use crate::reading::columns::has_word;

const ARRANGED: &str = "appointment booking reservation visit lesson class session flight trip stay pickup collection \
    consultation meeting registration viewing";
const CALLED_OFF: &str = "cancelled canceled rescheduled declined completed no_show";

const NEXT: Recipe = Recipe {
    kind: "next",
    score: 106,
    row_limit: 5,
    name: "my next {many}",
    title: "When is my next {one}?",
    hint: "The caller's {many} still to come, soonest first, without cancelled ones. No rows means that none is booked.",
    phrasings: &[
        "Do I have any upcoming {many}?",
        "What time is my {one}?",
        "I forgot when my {one} is",
        "Can you confirm my {one}?",
        "Am I booked in for anything?",
        "Do I have {a} this week?",
    ],
};

const PAST: Recipe = Recipe {
    kind: "past",
    score: 84,
    row_limit: 10,
    name: "my past {many}",
    title: "When was my last {one}?",
    hint: "The caller's {many} whose time has passed, newest first. Check any status: some may not have taken place.",
    phrasings: &[
        "Show me my previous {many}",
        "I'd like to hear my {one} history",
        "How long ago was my last {one}?",
        "What {many} have I had?",
        "Did I miss {a}?",
    ],
};

const EXPECTED: Recipe = Recipe {
    kind: "expected",
    score: 90,
    row_limit: 10,
    name: "my expected {many}",
    title: "When will my {one} arrive?",
    hint: "The caller's {many} that have not arrived, soonest first. A date that has passed means that it is late.",
    phrasings: &[
        "When is my {one} due to be delivered?",
        "Is my {one} coming today?",
        "How much longer will my {one} take?",
        "What's the estimated arrival of my {one}?",
        "My {one} hasn't turned up yet",
    ],
};

const RENEWAL: Recipe = Recipe {
    kind: "renewal",
    score: 104,
    row_limit: 10,
    name: "my {one} renewal",
    title: "What {one} do I have, and when does it renew?",
    hint: "The caller's {many}, the one that runs longest first. Check any status: a cancelled one does not renew.",
    phrasings: &[
        "When does my {one} renew?",
        "When does my {one} run out?",
        "Is my {one} still active?",
        "What plan am I on?",
        "What's the renewal date of my {one}?",
        "How long is left on my {one}?",
    ],
};

pub(super) fn candidates(it: &Belonging) -> Vec<Candidate> {
    [arranged(it, true), arranged(it, false), expected(it), renewal(it)].into_iter().flatten().collect()
}

pub(super) fn is_arranged(it: &Belonging) -> bool {
    arranged_for(it).is_some()
}

/// When it takes place: a column of its own, or one of the slot or class that it is for.
fn arranged_for<'a>(it: &Belonging<'_, 'a>) -> Option<(Option<&'a ForeignKey>, &'a Field)> {
    let reading = it.reading;
    let own = reading.planned_date(it.table);
    if !it.noun.is(ARRANGED) {
        let is_scheduled = |field: &&Field| has_word(field, "scheduled") && !it.noun.is("shipment parcel order");
        return own.filter(is_scheduled).map(|field| (None, field));
    }
    let mut shared = reading.parents(it.table).filter(|(parent, _)| !reading.survey.is_personal(parent));
    let of_slot = shared.find_map(|(parent, link)| Some((Some(link), reading.planned_date(parent)?)));
    // A booking date is when it was booked, if anything else says when it is for.
    let surer = reading.moment(it.table, "scheduled starts start departure check arrival");
    surer.map(|field| (None, field)).or(of_slot).or(own.map(|field| (None, field)))
}

fn arranged(it: &Belonging, is_ahead: bool) -> Option<Candidate> {
    let (link, when) = arranged_for(it)?;
    let (mut plan, main) = it.list()?;
    let place = match link {
        Some(link) => plan.follow(it.reading.survey, &main, link)?,
        None => main.clone(),
    };
    it.reading.show(&mut plan, &place, when);
    plan.sort(&place, when, !is_ahead);
    plan.keep(place.column(when), if is_ahead { Test::Upcoming } else { Test::Past });
    if is_ahead {
        it.reading.keep_none_of(&mut plan, &main, CALLED_OFF);
        if let Some(cancelled) = it.reading.moment(it.table, "cancelled canceled") {
            plan.keep(main.column(cancelled), Test::Empty);
        }
    }
    Some(if is_ahead { NEXT } else { PAST }.about(&it.noun, plan))
}

fn expected(it: &Belonging) -> Option<Candidate> {
    let when = it.reading.moment(it.table, "expected estimated eta promised")?;
    if !it.noun.is("order shipment delivery parcel package consignment") {
        return None;
    }
    let (mut plan, main) = it.list()?;
    plan.keep(main.column(when), Test::Present);
    let over = "delivered completed collected cancelled canceled returned refunded";
    let has_status = it.reading.keep_none_of(&mut plan, &main, over);
    match it.reading.moment(it.table, "delivered arrived") {
        Some(delivered) => plan.keep(main.column(delivered), Test::Empty),
        None if has_status => {}
        None => plan.keep(main.column(when), Test::Upcoming),
    }
    it.reading.show(&mut plan, &main, when);
    plan.sort(&main, when, false);
    Some(EXPECTED.about(&it.noun, plan))
}

pub(super) fn renewal_date<'a>(it: &Belonging<'_, 'a>) -> Option<&'a Field> {
    let is_running = it.noun.is("subscription membership policy contract licence license lease plan warranty");
    let dates =
        || it.reading.tellable(it.table).filter(|field| it.reading.is_moment(field) && !has_word(field, "trial"));
    let ends = "renews renewal renew next end ends expires expiry expiration until";
    ends.split(' ').filter(|_| is_running).find_map(|word| dates().find(|field| has_word(field, word)))
}

fn renewal(it: &Belonging) -> Option<Candidate> {
    let when = renewal_date(it)?;
    let (mut plan, main) = it.rows()?;
    it.reading.show(&mut plan, &main, when);
    plan.sort(&main, when, true);
    Some(RENEWAL.about(&it.noun, plan))
}
