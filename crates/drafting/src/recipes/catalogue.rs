//! What is on offer: searching it, its prices and its stock.

use askgate_domain::survey::words;
use askgate_domain::{Field, ForeignKey, Parameter, Table, TableKind};

use super::{Candidate, Recipe, places};
use crate::english::Noun;
use crate::plan::{JoinKind, Place, Plan, Sort, Term, Test, role};
use crate::reading::Reading;
use crate::reading::columns::has_word;

const STOCK_WORDS: &str = "stock available hand inventory quantity qty";
const GOODS: &str = "product item plan service course book film movie album track dish room event treatment tour";
const GROUPS: &str = "category genre brand department specialty speciality collection";
/// Public to no caller, although no row is personal.
const BACK_OFFICE: &str = "supplier vendor coupon discount promo promotion voucher vehicle route setting config flag \
    role permission template campaign tax sales report cost warehouse tenant";
/// So few that a caller would hear them all.
const SHORT_LISTS: &str = "plan service tier package type level option method zone addon";

const SEARCH: Recipe = Recipe {
    kind: "search",
    score: 80,
    row_limit: 10,
    name: "search {many}",
    title: "Do you have this {one}?",
    hint: "The {many} whose name holds the words given, closest first. If there are none, try fewer words.",
    phrasings: &[
        "I'm looking for {a}",
        "Can you find {a} by its name?",
        "Search your {many} for me",
        "Tell me about this {one}",
        "I only remember part of the name of the {one}",
    ],
};

const PRICE: Recipe = Recipe {
    kind: "price",
    score: 82,
    name: "{one} price",
    title: "How much does this {one} cost?",
    phrasings: &[
        "What's the price of that {one}?",
        "How much is it?",
        "What do you charge for {a}?",
        "Can you check a price for me?",
        "How much would that {one} be?",
    ],
    ..SEARCH
};

const STOCK: Recipe = Recipe {
    kind: "stock",
    score: 81,
    row_limit: 20,
    name: "{one} stock",
    title: "Is this {one} in stock?",
    hint: "The stock of the {many} whose name holds the words given. No rows means that none is listed.",
    phrasings: &[
        "Do you have any of that {one} left?",
        "Is that {one} available?",
        "How many do you have in stock?",
        "Is it sold out?",
        "Can you check the stock of {a}?",
    ],
};

const COPIES: Recipe = Recipe {
    score: 70,
    name: "{one} copies",
    title: "How many copies of this {one} do you carry?",
    hint: "The copies held of each matching {one}. Some may be out with customers, so do not promise that one is free.",
    phrasings: &[
        "Do you carry that {one}?",
        "Which location has this {one}?",
        "Do you stock this {one}?",
        "Do you have a copy of it?",
        "Where can I get this {one}?",
    ],
    ..STOCK
};

const LOOK_UP: Recipe = Recipe {
    kind: "look_up",
    score: 24,
    row_limit: 5,
    name: "look up {one}",
    title: "Can you look up {a} by its number?",
    hint: "The one {one} asked for. No rows means that there is none with that number.",
    phrasings: &[
        "Tell me about {one} 1042",
        "I have the code of {a}",
        "Which {one} has this number?",
        "Can you check {a} number for me?",
        "Give me the details of that {one}",
    ],
};

const LIST: Recipe = Recipe {
    kind: "list",
    score: 76,
    row_limit: 50,
    name: "list {many}",
    title: "What {many} do you offer?",
    hint: "All the {many} on offer. Name a few, and ask what the caller is after.",
    phrasings: &[
        "Which {many} are available?",
        "Can you list your {many}?",
        "What {many} can I choose from?",
        "Tell me about your {many}",
        "What are my options for {a}?",
    ],
};

const BY_RELATED: Recipe = Recipe {
    kind: "by",
    score: 74,
    row_limit: 20,
    name: "{many} by {other}",
    title: "Which {many} do you have for this {other}?",
    hint: "The {many} of each {other} whose name holds the words given, in order of name.",
    phrasings: &[
        "Can you search {many} by {other}?",
        "Show me the {many} for {another}",
        "I know the {other} but not the name of the {one}",
        "What else do you have from that {other}?",
        "List everything under this {other}",
    ],
};

/// A table that anyone may ask about, whose rows have names.
struct Goods<'r, 'a> {
    reading: &'r Reading<'a>,
    table: &'a Table,
    noun: Noun,
}

pub(super) fn candidates<'a>(reading: &Reading<'a>, table: &'a Table) -> Vec<Candidate> {
    let it = Goods { reading, table, noun: reading.noun(table) };
    if let Some(found) = places::candidate(reading, table).filter(|_| !it.noun.mentions(BACK_OFFICE)) {
        return vec![found];
    }
    let mut found: Vec<_> =
        [it.list(), it.search(), it.price(), it.stock(), it.look_up()].into_iter().flatten().collect();
    found.extend(it.by_related());
    let weight = it.weight();
    found.into_iter().map(|candidate| candidate.plus(weight)).collect()
}

fn price<'t>(reading: &Reading, table: &'t Table) -> Option<&'t Field> {
    reading.number(table, "price fee rate fare cost").filter(|field| !has_word(field, "tax vat exchange discount"))
}

impl<'a> Goods<'_, 'a> {
    fn weight(&self) -> i32 {
        let reading = self.reading;
        let is_bought = reading.children(self.table).iter().any(|(child, _)| reading.is_belonging(child));
        let is_priced = |table: &Table| price(reading, table).is_some();
        let groups_goods = reading.children(self.table).iter().any(|(child, _)| is_priced(child));
        match () {
            () if self.noun.mentions(BACK_OFFICE) => -100,
            () if matches!(self.table.kind, TableKind::View | TableKind::MaterializedView) => -60,
            () if is_priced(self.table) => 0,
            () if self.noun.is(GOODS) => -8,
            () if self.noun.is(GROUPS) => -24,
            () if self.noun.is("status state reason country city language currency") => -60,
            () if is_bought || groups_goods => -38,
            () => -52,
        }
    }

    fn is_short_list(&self) -> bool {
        self.noun.is(SHORT_LISTS) || self.noun.is(GROUPS)
    }

    fn plan(&self) -> Option<(Plan, Place<'a>)> {
        let (mut plan, main) = Plan::reading(self.table);
        let name = self.reading.name(self.table);
        plan.show(if let [only] = name[..] { &only.name } else { "name" }, self.reading.name_term(&main)?);
        self.reading.keep_offered(&mut plan, &main);
        Some((plan, main))
    }

    /// The shortest name that holds the words is the closest match.
    fn matching(&self) -> Option<(Plan, Place<'a>)> {
        let (mut plan, main) = self.plan()?;
        self.keep_matching(&mut plan, &main, &self.noun)?;
        if let [name] = self.reading.name(self.table)[..] {
            plan.order.push(Sort { term: Term::Length(main.column(name)), descending: false, nullable: false });
        }
        self.sort_by_name(&mut plan, &main);
        Some((plan, main))
    }

    fn keep_matching(&self, plan: &mut Plan, place: &Place, noun: &Noun) -> Option<()> {
        let name = Parameter {
            name: plan.free_name(if place.alias == plan.sources[0].alias { "name" } else { &noun.one }),
            description: Some(format!("The name of the {}, or a part of it.", noun.one)),
            max_length: Some(200),
            ..Parameter::default()
        };
        plan.keep(self.reading.name_term(place)?, Test::Contains(name.into()));
        Some(())
    }

    fn sort_by_name(&self, plan: &mut Plan, main: &Place) {
        self.reading.name(self.table).into_iter().rev().for_each(|field| plan.sort(main, field, false));
    }

    /// The price, with its currency and the period that it pays for.
    fn prices(&self) -> Vec<&'a Field> {
        let Some(price) = price(self.reading, self.table) else { return Vec::new() };
        let is_related = |field: &&Field| has_word(field, "price interval period duration billing");
        let related = self.reading.tellable(self.table).filter(is_related);
        [price].into_iter().chain(self.reading.currency(self.table)).chain(related).collect()
    }

    fn list(&self) -> Option<Candidate> {
        let (mut plan, main) = self.plan()?;
        self.reading.show_row(&mut plan, &main);
        self.sort_by_name(&mut plan, &main);
        let is_short = self.is_short_list() && self.table.estimated_rows.is_none_or(|rows| rows <= 200);
        Some(LIST.about(&self.noun, plan).plus(if is_short { 8 } else { -50 }))
    }

    fn search(&self) -> Option<Candidate> {
        let (mut plan, main) = self.matching()?;
        self.reading.show_row(&mut plan, &main);
        Some(SEARCH.about(&self.noun, plan).plus(if self.is_short_list() { -52 } else { 0 }))
    }

    fn look_up(&self) -> Option<Candidate> {
        let (mut plan, main) = Plan::reading(self.table);
        self.reading.keep_named(&mut plan, &main)?;
        self.reading.keep_offered(&mut plan, &main);
        self.reading.show_row(&mut plan, &main);
        let has_code = self.reading.code(self.table).is_some() && !self.prices().is_empty();
        Some(LOOK_UP.about(&self.noun, plan).plus(if has_code && self.noun.is(GOODS) { 30 } else { 0 }))
    }

    fn price(&self) -> Option<Candidate> {
        let prices = self.prices();
        prices.first()?;
        let (mut plan, main) = self.matching()?;
        prices.into_iter().for_each(|field| self.reading.show(&mut plan, &main, field));
        self.reading.show_links(&mut plan, &main);
        Some(PRICE.about(&self.noun, plan).plus(if self.is_short_list() { -12 } else { 0 }))
    }

    /// From a column of its own, or from a table of stock, which has a quantity or else a row for each copy.
    fn stock(&self) -> Option<Candidate> {
        let reading = self.reading;
        let (mut plan, main) = self.matching()?;
        if let Some(stock) = reading.number(self.table, "stock hand inventory") {
            reading.show(&mut plan, &main, stock);
            return Some(STOCK.about(&self.noun, plan));
        }
        let &(held, link) = reading.children(self.table).iter().find(|(child, _)| {
            let noun = reading.noun(child);
            noun.mentions("inventory stock copy")
                && !noun.mentions("movement adjustment history transaction")
                && !reading.survey.is_personal(child)
        })?;
        let held = plan.join(&main, held, (&link.target_columns, &link.columns), JoinKind::Required);
        for (place, link) in reading.parents(held.table).filter(|(place, _)| places::is_place(reading, place)) {
            if reading.show_link(&mut plan, &held, link).is_none() {
                let key = reading.reference(place)?;
                let place = plan.follow(reading.survey, &held, link)?;
                reading.show(&mut plan, &place, key);
            }
        }
        // Namesakes are counted apart.
        self.table
            .primary_key
            .iter()
            .filter_map(|name| self.table.field(name))
            .for_each(|key| plan.sort(&main, key, false));
        Some(match reading.number(held.table, STOCK_WORDS) {
            Some(quantity) => {
                plan.show(&quantity.name, Term::Sum(held.column(quantity)));
                STOCK.about(&self.noun, plan)
            }
            None => {
                plan.show("copies", Term::Count);
                COPIES.about(&self.noun, plan)
            }
        })
    }

    /// By the name of what it points at, of what that points at, or of what a table of pairs ties it to.
    fn by_related(&self) -> Vec<Candidate> {
        let reading = self.reading;
        let is_public =
            |(table, _): &(&Table, _)| !reading.survey.is_personal(table) && !std::ptr::eq(*table, self.table);
        let mut found = Vec::new();
        for (parent, link) in reading.parents(self.table).filter(is_public) {
            found.extend(self.by(None, &[link]));
            found.extend(reading.parents(parent).filter(is_public).filter_map(|(_, far)| self.by(None, &[link, far])));
        }
        for &(pairs, back) in reading.children(self.table) {
            if !reading.survey.is_personal(pairs)
                && reading.tellable(pairs).next().is_none()
                && reading.reference(pairs).is_none()
            {
                found.extend(
                    reading.parents(pairs).filter(is_public).filter_map(|(_, on)| self.by(Some((pairs, back)), &[on])),
                );
            }
        }
        found
    }

    fn by(&self, pairs: Option<(&'a Table, &ForeignKey)>, links: &[&ForeignKey]) -> Option<Candidate> {
        let reading = self.reading;
        let (mut plan, main) = self.plan()?;
        let mut place = match pairs {
            Some((pairs, back)) => plan.join(&main, pairs, (&back.target_columns, &back.columns), JoinKind::Required),
            None => main.clone(),
        };
        for link in links {
            place = plan.follow(reading.survey, &place, link)?;
        }
        let role = role(&links.last()?.columns).map(|role| words(&role));
        let other = role.map_or_else(|| reading.noun(place.table), |words| Noun::new(&words));
        self.keep_matching(&mut plan, &place, &other)?;
        plan.show(&other.one, reading.name_term(&place)?);
        self.prices().into_iter().for_each(|field| reading.show(&mut plan, &main, field));
        self.sort_by_name(&mut plan, &main);
        if pairs.is_some() {
            plan.order.push(Sort { term: reading.name_term(&place)?, descending: false, nullable: false });
        }
        let interest = match () {
            () if other.mentions(BACK_OFFICE) || self.is_short_list() => -60,
            () if other.is("artist author actor brand category maker manufacturer director") => 4,
            () if other.is(GROUPS) || other.is(GOODS) => -4,
            () => -45,
        };
        let steps = links.iter().map(|link| link.columns.join("+"));
        let way: Vec<_> = pairs
            .iter()
            .map(|(table, back)| format!("{}.{}", table.name, back.columns.join("+")))
            .chain(steps)
            .collect();
        let title = match () {
            () if other.is("artist author director maker manufacturer") => "Which {many} do you have by this {other}?",
            () if other.is("category genre collection department") => "Which {many} do you have in this {other}?",
            () if other.is("actor tag feature") => "Which {many} do you have with this {other}?",
            () => BY_RELATED.title,
        };
        Some(Recipe { title, ..BY_RELATED }.relating(&self.noun, &other, plan).variant(way.join(">")).plus(interest))
    }
}
