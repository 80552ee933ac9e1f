//! What the caller owes, and what they have spent.

use askgate_domain::{Field, Parameter, ParameterType};

use super::belonging::Belonging;
use super::{Candidate, Recipe};
use crate::plan::{Comparison, Operand, Place, Plan, Term, Test};
use crate::reading::columns::{has_word, is_flag, is_named};

const SETTLED: &str = "paid settled closed void voided cancelled canceled refunded credited waived written_off \
    uncollectible";
const NOT_CHARGED: &str = "cancelled canceled void voided failed declined refunded pending cart";

const UNPAID: Recipe = Recipe {
    kind: "unpaid",
    score: 102,
    row_limit: 20,
    name: "my unpaid {many}",
    title: "Which of my {many} are unpaid?",
    hint: "The caller's {many} that are not settled, oldest first. No rows means that all are paid.",
    phrasings: &[
        "Do I have any outstanding {many}?",
        "Is there anything I still need to pay?",
        "When is my {one} due?",
        "Have I paid all my {many}?",
        "Show me my open {many}",
    ],
};

const OVERDUE: Recipe = Recipe {
    kind: "overdue",
    score: 74,
    row_limit: 20,
    name: "my overdue {many}",
    title: "Are any of my {many} overdue?",
    hint: "The caller's unpaid {many} that were due before today, oldest first. No rows means that none is late.",
    phrasings: &[
        "Am I behind on my payments?",
        "Which {many} are past due?",
        "Did I miss a due date?",
        "Why did I get a payment reminder?",
        "Do I have a late {one}?",
    ],
};

const BALANCE: Recipe = Recipe {
    kind: "owed",
    score: 100,
    row_limit: 10,
    name: "my {one} balance",
    title: "How much do I owe on my {many}?",
    hint: "What is left to pay on the caller's unpaid {many}. A count of 0, or no rows, means that nothing is owed.",
    phrasings: &[
        "What's my balance?",
        "How much do I owe you?",
        "What is the total outstanding on my account?",
        "How much is left to pay?",
        "What do my unpaid {many} add up to?",
    ],
};

const UNPAID_TOTAL: Recipe = Recipe {
    title: "What do my unpaid {many} come to?",
    hint: "The full value of the caller's unpaid {many}, before any part payments. A count of 0, or no rows, means \
           that nothing is owed.",
    phrasings: &[
        "What's my balance?",
        "How much do I owe you?",
        "What is the total outstanding on my account?",
        "How much do I need to pay?",
        "Add up my open {many}",
    ],
    ..BALANCE
};

const TOTAL: Recipe = Recipe {
    kind: "total",
    score: 76,
    row_limit: 10,
    name: "my {one} total",
    title: "How much do my {many} come to in total?",
    hint: "The number and the sum of the caller's {many}. A count of 0, or no rows, means that there are none.",
    phrasings: &[
        "How much have I spent with you?",
        "What's the total of all my {many}?",
        "How many {many} have I had?",
        "How much have I spent this year?",
        "Add up my {many} since January",
    ],
};

pub(super) fn candidates(it: &Belonging) -> Vec<Candidate> {
    let owing = is_bill(it).then(|| [unpaid(it), overdue(it), balance(it)]);
    owing.into_iter().flatten().chain([total(it)]).flatten().collect()
}

pub(super) fn is_bill(it: &Belonging) -> bool {
    it.noun.is("invoice bill fine fee installment instalment")
}

fn left_to_pay<'a>(it: &Belonging<'_, 'a>) -> Option<&'a Field> {
    it.reading.number(it.table, "balance outstanding remaining owed due")
}

/// `None` if nothing in the table says whether a row is paid.
fn keep_unpaid(it: &Belonging, plan: &mut Plan, main: &Place) -> Option<()> {
    if it.reading.keep_none_of(plan, main, SETTLED) {
        return Some(());
    }
    let flag = || it.reading.fields(it.table).find(|field| is_flag(field) && is_named(field, "paid ispaid"));
    let (field, test) = (left_to_pay(it))
        .map(|left| (left, Test::Compare(Comparison::Greater, Operand::Number("0".into()))))
        .or_else(|| Some((it.reading.moment(it.table, "paid settled")?, Test::Empty)))
        .or_else(|| Some((flag()?, Test::NotSet)))?;
    plan.keep(main.column(field), test);
    Some(())
}

fn unpaid(it: &Belonging) -> Option<Candidate> {
    let (mut plan, main) = it.list()?;
    keep_unpaid(it, &mut plan, &main)?;
    plan.sort(&main, it.reading.moment(it.table, "due").or(it.reading.date(it.table))?, false);
    Some(UNPAID.about(&it.noun, plan))
}

fn overdue(it: &Belonging) -> Option<Candidate> {
    let due = it.reading.moment(it.table, "due")?;
    let (mut plan, main) = it.list()?;
    keep_unpaid(it, &mut plan, &main)?;
    plan.keep(main.column(due), Test::BeforeToday);
    plan.sort(&main, due, false);
    Some(OVERDUE.about(&it.noun, plan))
}

fn balance(it: &Belonging) -> Option<Candidate> {
    let (mut plan, main) = it.plan()?;
    keep_unpaid(it, &mut plan, &main)?;
    let whole = it.reading.amount(it.table);
    let paid = it.reading.number(it.table, "paid").filter(|field| !is_named(field, "paid ispaid"));
    let (recipe, field, sum) = match (left_to_pay(it), whole, paid) {
        (_, Some(whole), Some(paid)) => (BALANCE, whole, Term::SumLess(main.column(whole), main.column(paid))),
        (Some(left), ..) => (BALANCE, left, Term::Sum(main.column(left))),
        (None, whole, _) => (UNPAID_TOTAL, whole?, Term::Sum(main.column(whole?))),
    };
    summarise(it, &mut plan, &main, &in_unit_of(field, "owed"), sum);
    Some(recipe.about(&it.noun, plan))
}

fn total(it: &Belonging) -> Option<Candidate> {
    let amount =
        it.reading.amount(it.table).filter(|_| it.noun.is("order invoice payment purchase booking donation"))?;
    let (mut plan, main) = it.plan()?;
    it.reading.keep_none_of(&mut plan, &main, NOT_CHARGED);
    if let Some(date) = it.reading.date(it.table) {
        let since = Parameter {
            name: plan.free_name("since"),
            kind: ParameterType::Date,
            description: Some("The first day to count. Leave it out to count everything.".to_owned()),
            required: Some(false),
            ..Parameter::default()
        };
        plan.keep(main.column(date), Test::Compare(Comparison::AtLeast, since.into()));
    }
    summarise(it, &mut plan, &main, &in_unit_of(amount, "total"), Term::Sum(main.column(amount)));
    let paid = Recipe { score: 90, title: "How much have I paid you in total?", ..TOTAL };
    Some(if it.noun.is("payment") { paid } else { TOTAL }.about(&it.noun, plan))
}

/// Different currencies are never added together.
fn summarise(it: &Belonging, plan: &mut Plan, main: &Place, name: &str, sum: Term) {
    plan.show(name, sum);
    plan.show(&format!("{} count", it.noun.head()), Term::Count);
    if let Some(currency) = it.reading.currency(it.table) {
        plan.show(&currency.name, main.column(currency));
    }
}

fn in_unit_of(field: &Field, name: &str) -> String {
    let unit = ["cents", "pence", "minor"].into_iter().find(|unit| has_word(field, unit));
    format!("{name} {}", unit.unwrap_or_default())
}
