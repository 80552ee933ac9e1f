//! Saying where in a query the server found a fault, without quoting it.

const CLAUSES: [(&str, &str); 9] = [
    ("SELECT ", "the SELECT list"),
    ("FROM ", "the FROM clause"),
    ("JOIN ", "a JOIN"),
    ("ON ", "a JOIN's condition"),
    ("WHERE ", "the WHERE clause"),
    ("GROUP BY ", "GROUP BY"),
    ("HAVING ", "HAVING"),
    ("ORDER BY ", "ORDER BY"),
    ("LIMIT ", "LIMIT"),
];

/// `sql` is the guard's rendering, in which keywords are upper case and spacing is not the author's. So the clause is
/// exact, and the count of characters only close.
pub(super) fn locate(sql: &str, offset: usize) -> String {
    let mut clause = None;
    let mut outer_clauses = Vec::new();
    let mut quote = None;
    let mut previous = ' ';
    for (index, character) in sql[..offset].char_indices() {
        match character {
            _ if quote.is_some() => quote = quote.filter(|&open| open != character),
            '\'' | '"' => quote = Some(character),
            '(' => outer_clauses.push(clause),
            ')' => clause = outer_clauses.pop().flatten(),
            _ if matches!(previous, ' ' | '(') => {
                let keyword = CLAUSES.iter().find(|(keyword, _)| sql[index..].starts_with(keyword));
                clause = keyword.map(|(_, name)| *name).or(clause);
            }
            _ => {}
        }
        previous = character;
    }
    let within = clause.map(|clause| format!(" in {clause},")).unwrap_or_default();
    format!("{within} near character {} when it is written on one line", sql[..offset].chars().count() + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_clause_is_found_past_subqueries_and_strings() {
        let sql = "SELECT (SELECT 1 FROM a), ' WHERE ', x FROM b WHERE y IN (z)";
        let at = |name: char| locate(sql, sql.find(name).unwrap());
        assert!(at('x').starts_with(" in the SELECT list, near character 38 "));
        assert!(at('a').starts_with(" in the FROM clause"));
        assert!(at('z').starts_with(" in the WHERE clause"));
    }
}
