//! The columns by which a person is recognised.

use super::{
    roles::{Profile, Role},
    vocabulary::{CUSTOMERS, Terms},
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
static ACCOUNTS: Terms = Terms::new("account acct membership member loyalty medicalrecord record");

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
