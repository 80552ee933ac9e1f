//! Word lists, in the singular. They speak of trades in general, never of one schema.

use std::{collections::HashSet, sync::OnceLock};

/// Words, or phrases written without their spaces.
pub(super) struct Terms {
    text: &'static str,
    set: OnceLock<HashSet<&'static str>>,
}

impl Terms {
    pub const fn new(text: &'static str) -> Self {
        Self { text, set: OnceLock::new() }
    }

    pub fn has(&self, word: &str) -> bool {
        self.set.get_or_init(|| self.text.split_whitespace().collect()).contains(word)
    }

    pub fn any(&self, words: &[String]) -> bool {
        words.iter().any(|word| self.has(word))
    }

    /// Whether a term is the last one, two or three words.
    pub fn ends(&self, words: &[String]) -> bool {
        (1..=words.len().min(3)).any(|length| self.has(&words[words.len() - length..].concat()))
    }

    /// Where the last term among the words ends.
    pub fn find(&self, words: &[String]) -> Option<usize> {
        (1..=words.len()).rev().find(|&end| self.ends(&words[..end]))
    }
}

/// People whom a business serves.
pub(super) static CUSTOMERS: Terms = Terms::new(
    "customer client patient subscriber policyholder accountholder cardholder shopper buyer guest passenger \
     student learner pupil borrower patron resident renter donor rider traveler traveller consumer homeowner",
);
/// People who may be the callers, when no table names them more plainly.
pub(super) static PEOPLE: Terms = Terms::new(
    "user customuser appuser member person contact recipient sender owner player attendee participant applicant \
     candidate guardian dependent dependant beneficiary lead prospect visitor profile userprofile",
);
pub(super) static STAFF: Terms = Terms::new(
    "staff employee personnel worker admin administrator agent operator manager rep representative salesperson \
     salesrep doctor physician nurse dentist therapist clinician practitioner provider prescriber vet veterinarian \
     pharmacist driver courier technician engineer mechanic teacher instructor tutor trainer coach stylist clerk \
     cashier advisor adviser broker",
);
pub(super) static ORGANISATIONS: Terms =
    Terms::new("organization organisation org company business account tenant workspace team household firm");
pub(super) static MEMBERSHIPS: Terms = Terms::new("membership member user seat role access contact person");

/// Records that are about somebody, whether or not a key says whom.
pub(super) static RECORDS: Terms = Terms::new(
    "order purchase invoice bill payment refund charge transaction receipt statement subscription booking \
     reservation appointment visit prescription rental loan claim ticket complaint shipment delivery parcel \
     consignment return cart basket wallet enrollment enrolment registration quote message salary payroll payslip \
     address paymentmethod creditcard bankaccount",
);
/// What a business offers, where it trades, whom it buys from, and look-up tables.
pub(super) static CATALOGUES: Terms = Terms::new(
    "product plan price service category type status country city region currency language brand sku variant \
     inventory stock store shop branch office clinic depot warehouse hub location department facility supplier \
     vendor manufacturer publisher carrier shipper insurer pharmacy faq article slot availability hour",
);
/// Before "company" or "account", these make it something other than a customer.
pub(super) static TRADES: Terms =
    Terms::new("insurance shipping delivery production publishing ledger gl bank social oauth service support sale");
/// Words after the noun that says what a table holds.
pub(super) static FILLERS: Terms = Terms::new("tbl table master list info data view v vw mv dim entity");
/// The last word of a column that refers to another row.
pub(super) static KEYS: Terms = Terms::new("id uuid guid fk key code no num nr number ref");

/// In a link's name: the person handled the row or is merely named by it.
pub(super) static HANDLERS: Terms = Terms::new(
    "creator updater editor modifier approver reviewer moderator assignee assigned handler supervisor referrer \
     referred referring referral inviter actor support created updated modified deleted approved merged",
);
/// Before "by": the person whose request the row is.
pub(super) static REQUESTS: Terms =
    Terms::new("requested placed ordered submitted opened booked raised purchased owned reported");
/// In a column's name: the phone, email or address is not that of the person whom the row is about.
pub(super) static THIRD_PARTIES: Terms = Terms::new(
    "emergency kin spouse partner guardian guarantor cosigner beneficiary employer landlord referrer referred referee \
     inviter friend payee counterparty",
);
