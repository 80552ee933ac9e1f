//! The test by which drafts tell that two ways of writing a phone number mean the same number. Put in words piece by
//! piece, it would fill a page.

use super::conditions::digits_of;
use crate::facts::{Comparison, Literal, Op, Term};

/// The stored and the given number, if these alternatives are exactly that test.
pub(super) fn same_number(arms: &[Term]) -> Option<(&Term, &Term)> {
    let [Term::Apply(Op::Compare(Comparison::Equal), sides), rest @ ..] = arms else { return None };
    let [stored_digits @ Term::Apply(digits, _), given_digits] = &sides[..] else { return None };
    let (stored, given) = (digits_of(stored_digits)?, digits_of(given_digits)?);

    let without_trunk = Term::builtin("replace", [stored.clone(), Term::text("(0)"), Term::text("")]);
    let stored_number = Term::builtin("ltrim", [Term::apply(digits.clone(), [without_trunk]), Term::text("0")]);
    let given_number = Term::builtin("ltrim", [given.clone(), Term::text("+0")]);
    let expected = |any_case| {
        [
            compare(Comparison::Equal, stored_number.clone(), given_number.clone()),
            lacks_country_code(stored, &stored_number, &given_number, any_case),
            lacks_country_code(given, &given_number, &stored_number, any_case),
        ]
    };
    (rest == expected(false) || rest == expected(true)).then_some((stored, given))
}

fn lacks_country_code(written: &Term, short: &Term, long: &Term, any_case: bool) -> Term {
    let number = |value: u32| Term::Literal(Literal::Number(value.to_string()));
    let unlike = |pattern| Term::apply(Op::Like { any_case }, [written.clone(), Term::text(pattern)]).negated_if(true);
    let as_long =
        |text: &Term, least| compare(Comparison::AtLeast, Term::builtin("length", [text.clone()]), number(least));
    let endings = Term::apply(Op::List, [2, 3, 4].map(|from| Term::builtin("substr", [long.clone(), number(from)])));
    let is_ending = Term::apply(Op::among(), [short.clone(), endings]);
    Term::apply(Op::And, [unlike("%+%"), unlike("00%"), as_long(short, 9), as_long(long, 11), is_ending])
}

fn compare(comparison: Comparison, a: Term, b: Term) -> Term {
    Term::apply(Op::Compare(comparison), [a, b])
}
