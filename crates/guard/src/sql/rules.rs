//! Everything that differs between SQL engines. Each engine's module fills in one [`Rules`].

use std::collections::HashSet;
use std::sync::LazyLock;

use sqlparser::ast::{Expr, Ident, Query};
use sqlparser::dialect::Dialect;

use crate::Name;
use crate::fault::Reason;

pub(crate) type Words = LazyLock<HashSet<&'static str>>;

pub(super) fn words(list: &'static str) -> HashSet<&'static str> {
    list.split_whitespace().collect()
}

pub(crate) struct Rules {
    pub dialect: &'static (dyn Dialect + Sync),
    /// The quote that always means a name.
    pub name_quote: char,
    /// The name as the engine looks it up.
    pub fold: fn(&Ident) -> String,
    /// Words that the parser may take for a name while the engine never does.
    pub reserved_words: &'static Words,
    /// Functions that an unquoted word calls with no parentheses, and that are refused.
    pub refused_bare_words: &'static Words,
    pub harmless_functions: &'static Words,
    /// Judges a call, given whether its name was quoted.
    pub judge_call: fn(&Name, bool) -> Result<Callee, Reason>,
    /// Set when the engine may read `x.name` as `name(x)`. Names the refused function, if that would be one.
    pub refused_field: Option<fn(&str) -> Option<&'static str>>,
    pub is_system_relation: fn(&Name) -> bool,
    /// Expression kinds allowed on top of those that all engines share.
    pub allows_expression: fn(&Expr) -> bool,
    /// Whether a WITH query sees itself and later ones even without RECURSIVE.
    pub with_is_always_recursive: bool,
    /// Whether a list is bound as an array, which is a value like any other, or as JSON text.
    pub has_arrays: bool,
    /// Expression templates for `_0 IN (_1)` and `_0 NOT IN (_1)`, where `_1` is a list parameter.
    pub in_list: &'static str,
    pub not_in_list: &'static str,
    pub like_escapes_with_backslash: bool,
    /// An expression template for the lower of the query's own limit `_0` and the cap `_1`.
    pub lower_limit: &'static str,
    /// Whether an unaliased expression is named after its text, and not after its column or function.
    pub names_columns_by_text: bool,
    pub like_ignores_case: bool,
    pub naming: Naming,
    /// Rewrites standard forms that the engine lacks.
    pub adapt: fn(&mut Query),
}

/// How an engine works out what a name means.
pub(crate) struct Naming {
    /// Whether a folded name matches a stored one in any letter case.
    pub ignores_case: bool,
    /// Whether WHERE, HAVING and the inside of a sort key may name an output.
    pub conditions_see_outputs: bool,
    /// Whether `a, b JOIN c` joins `c` to both `a` and `b`.
    pub comma_binds_as_join: bool,
    /// Whether `*` lists the columns of USING before the others.
    pub merged_columns_come_first: bool,
    /// The names of a row's own number, which no table lists among its columns.
    pub row_ids: &'static [&'static str],
    /// The columns that `json_each` and its kin give.
    pub json_entry_columns: &'static [&'static str],
}

pub(crate) enum Callee {
    HarmlessBuiltin,
    /// Not built in, as far as the guard can tell.
    Own,
}
