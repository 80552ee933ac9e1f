//! Columns that should never reach an agent: credentials, and full card, bank and government numbers.

use super::{
    vocabulary::Terms,
    words::{nouns, words},
};
use crate::{Field, FieldKind, Table};

static SECRETS: Terms = Terms::new(
    "password passwd pwd passphrase passcode passwordhash secret token salt hash digest credential otp totp pin jwt \
     apikey accesskey secretkey privatekey signingkey encryptionkey licensekey licencekey sessionkey sessiondata \
     authkey masterkey sshkey recoverycode backupcode resetcode verificationcode securitycode accesscode authcode \
     securityanswer securitystamp accesstoken refreshtoken encrypted hashed ciphertext connectionstring \
     cardnumber cardno cardnum ccnumber ccnum creditcard debitcard pan cvv cvc iban bankaccount routingnumber \
     sortcode ssn sin nino socialsecurity socialinsurance nationalinsurance nationalid nationalidentity \
     governmentid taxid taxnumber taxpayerid tin itin passport aadhaar cpf nhsnumber medicarenumber medicaidnumber \
     insurancenumber insuranceno insuranceid insurancememberid insurancepolicynumber driverlicense driverlicence \
     drivinglicense drivinglicence licensenumber licencenumber deanumber \
     maiden maidenname securityquestion challengequestion challengeanswer challengeresponse recoveryanswer recoveryphrase \
     seedphrase memorableword memorableanswer memorabledate memorableplace memorableinformation securityword \
     securityphrase safeword codeword passkey doorcode gatecode entrycode entrancecode alarmcode lockcode unlockcode \
     lockercode lockboxcode keyboxcode keysafecode keypadcode safecode garagecode buzzercode doorkey lockcombination \
     safecombination lockercombination wifikey wificode wpakey psk puk activationcode activationkey mfacode \
     onetimecode logincode",
);
/// After a secret's name, these make the column a fact about it.
static FACTS: Terms = Terms::new(
    "last count at on date time expiry expire expiration expired type kind brand status name label prefix suffix \
     length limit used usage required enabled verified changed updated attempt policy algorithm method version \
     country issuer holder fee price cost balance masked tag quota",
);
/// Before a secret's name, these make a number a count or a flag.
static AMOUNTS: Terms = Terms::new("has is max min total");
/// In a table of these, a bare `number`, `key` or `value` is the secret itself.
static VAULTS: Terms =
    Terms::new("card creditcard paymentmethod bankaccount passport key apikey token secret credential");
static BARE: Terms = Terms::new("number key value code accountnumber accountno");
static BANK_DETAILS: Terms = Terms::new("routingnumber sortcode iban bic swift bankname bsb");
static WARNINGS: Terms = Terms::new("sensitive confidential");

pub(super) fn looks_sensitive(table: &Table, field: &Field) -> bool {
    if matches!(
        field.kind,
        FieldKind::Boolean | FieldKind::Timestamp | FieldKind::Date | FieldKind::Time | FieldKind::Enum
    ) {
        return false;
    }
    let column = nouns(&field.name);
    names_a_secret(field, &column)
        || is_secret_here(table, &column.concat())
        || field.comment.as_deref().is_some_and(warns)
        || field.fields.iter().any(|nested| looks_sensitive(table, nested))
}

fn names_a_secret(field: &Field, column: &[String]) -> bool {
    let Some(end) = SECRETS.find(column) else { return false };
    let (named, after) = column.split_at(end);
    let numeric = matches!(field.kind, FieldKind::Integer | FieldKind::Decimal | FieldKind::Float);
    let is_row_key = after == ["id"] && (numeric || !matches!(named.concat().as_str(), "passport" | "socialsecurity"));
    let spelt = words(&field.name);
    let is_quantity = numeric && (AMOUNTS.has(&spelt[0]) || spelt[end - 1] == "tokens");
    // Postal codes in India, cards that pay for nothing, and salt that is eaten.
    let is_harmless = column == ["pin", "code"]
        || matches!(column[0].as_str(), "loyalty" | "library")
        || (numeric && column[0] == "salt");
    let hidden = matches!(column[end - 1].as_str(), "encrypted" | "hashed");
    let is_partial = column[0] == "masked" || (column[0] == "last" && matches!(column[1].as_str(), "4" | "four"));
    hidden || !(is_row_key || is_quantity || is_harmless || is_partial || FACTS.any(after))
}

fn is_secret_here(table: &Table, column: &str) -> bool {
    let has_bank_details = || table.fields.iter().any(|field| BANK_DETAILS.ends(&nouns(&field.name)));
    BARE.has(column) && (VAULTS.ends(&nouns(&table.name)) || (column.starts_with("account") && has_bank_details()))
}

fn warns(comment: &str) -> bool {
    let said = nouns(comment);
    let qualified = |at: usize| at > 0 && matches!(said[at - 1].as_str(), "not" | "non" | "case" | "time");
    (0..said.len()).any(|at| WARNINGS.has(&said[at]) && !qualified(at))
}
