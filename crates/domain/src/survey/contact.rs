//! The columns by which a person is recognised.

use super::{
    roles::{Profile, Role, role_of_noun},
    vocabulary::{CUSTOMERS, KEYS, THIRD_PARTIES, Terms},
};
use crate::{Field, FieldKind, Table};

static EMAILS: Terms = Terms::new("email emailaddress emailaddr mail");
static PHONES: Terms = Terms::new("phone telephone tel mobile cell cellphone msisdn phonenumber");
/// Words that leave a phone or an email the person's own, unlike "emergency" or "verified".
static OWN: Terms = Terms::new(
    "e address number no num nr primary main home work personal contact mobile cell day daytime normalized \
     normalised billing user recipient 164 1",
);
static NUMBERS: Terms = Terms::new("number no num nr code ref reference");
static ACCOUNTS: Terms = Terms::new("account membership member loyalty medicalrecord record");

pub(super) fn email<'t>(table: &'t Table, profile: &Profile) -> Option<&'t Field> {
    plainest(table, profile, &EMAILS, &[FieldKind::Text]).map(|(field, _)| field)
}

pub(super) fn phone<'t>(table: &'t Table, profile: &Profile) -> Option<&'t Field> {
    plainest(table, profile, &PHONES, &[FieldKind::Text, FieldKind::Integer]).map(|(field, _)| field)
}

/// The email of whoever a row that is not itself a person was made for.
pub(super) fn guest_email<'t>(table: &'t Table, profile: &Profile) -> Option<&'t Field> {
    let (field, column) = plainest(table, profile, &EMAILS, &[FieldKind::Text])?;
    let fits = match profile.role {
        Role::Record => !profile.is_address(),
        Role::Unknown => CUSTOMERS.any(column),
        _ => false,
    };
    fits.then_some(field)
}

/// Whether the column holds anybody's phone number or email address.
pub(super) fn is_contact(column: &[String]) -> bool {
    let is_suffix = |word: &&String| NUMBERS.has(word) || *word == "address" || word.starts_with(char::is_numeric);
    column.iter().rfind(|word| !is_suffix(word)).is_some_and(|word| EMAILS.has(word) || PHONES.has(word))
}

/// Whether the column says how to reach someone other than the row's owner: `emergency_phone`, `employer_address_id`.
pub(super) fn reaches_third_party(column: &[String], noun: &str) -> bool {
    let mut others = column.iter().filter(|word| *word != noun && !KEYS.has(word));
    if is_contact(column) {
        // Of a sender and a recipient, only one is the caller.
        others.any(|word| {
            THIRD_PARTIES.has(word) || role_of_noun(word) == Role::Staff || word == "sender" || word == "recipient"
        })
    } else {
        column.iter().any(|word| word == "address" || word == "street") && others.any(|word| THIRD_PARTIES.has(word))
    }
}

pub(super) fn account_number<'t>(table: &'t Table, profile: &Profile) -> Option<&'t Field> {
    let fits = |column: &[String]| match column {
        [only] => only == "mrn",
        [stem @ .., last] => NUMBERS.has(last) && (stem.concat() == profile.noun() || ACCOUNTS.has(&stem.concat())),
        [] => false,
    };
    table.fields.iter().zip(&profile.columns).find(|(_, column)| fits(column)).map(|(field, _)| field)
}

fn plainest<'t, 'p>(
    table: &'t Table,
    profile: &'p Profile,
    terms: &Terms,
    kinds: &[FieldKind],
) -> Option<(&'t Field, &'p Vec<String>)> {
    let own = |word: &String| terms.has(word) || OWN.has(word) || CUSTOMERS.has(word) || word == profile.noun();
    let columns = table.fields.iter().zip(&profile.columns);
    columns
        .filter(|(field, column)| kinds.contains(&field.kind) && terms.any(column) && column.iter().all(own))
        .min_by_key(|(_, column)| (column.iter().any(|word| word == "recipient"), column.len()))
}
