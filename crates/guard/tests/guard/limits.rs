//! These run on the test harness's 2 MiB stack, which is also a worker thread's.

use askgate_domain::Engine;

use crate::{ENGINES, checked, refusal, rendered, try_check};

fn chain(start: &str, link: &str, count: usize) -> String {
    format!("{start}{}", link.repeat(count))
}

fn nest(open: &str, core: &str, close: &str, depth: usize) -> String {
    format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn large_real_queries_pass() {
    for engine in ENGINES {
        for query in [
            chain("SELECT a", "+a", 1_900),
            chain("SELECT 1 FROM t WHERE a = 1", " OR a = 1", 900),
            chain("SELECT 1, 2", " UNION ALL SELECT 1, 2", 1_900),
            chain("SELECT CASE", " WHEN a = 1 THEN 'x'", 1_000) + " END",
            chain("SELECT 1 WHERE a IN (1", ",1", 30_000) + ")",
            chain("SELECT 1", ",1", 30_000),
            chain("SELECT 1 FROM t", " JOIN t ON a = b", 200),
            format!("SELECT {}", nest("replace(", "a", ", 'x', 'y')", 100)),
            nest("SELECT * FROM (", "SELECT 1", ") s", 50),
        ] {
            let query = checked(engine, &query, "");
            assert!(rendered(&query).ends_with(" LIMIT 4"));
            assert!(query.parameters_compared_with("a").is_empty());
        }
    }
}

#[test]
fn oversized_and_deep_queries_are_refused() {
    for engine in ENGINES {
        assert!(refusal(engine, &chain("SELECT 1", " ", 64 << 10), "").contains("64 KiB"));
        for query in [
            chain("SELECT a", "+a", 30_000),
            chain("SELECT a", " OR a", 10_000),
            chain("SELECT 1,2", " UNION SELECT 1,2", 3_000),
            chain("SELECT a", "::int", 10_000),
            chain("SELECT a", " NOTNULL", 8_000),
            chain("SELECT ", "- ", 1_000) + "a",
            chain("SELECT 1 FROM t", " JOIN t", 9_000),
            format!("SELECT {}", nest("(", "1", ")", 30_000)),
            format!("SELECT {}", nest("(", "a", &format!("{})", "+a".repeat(1_000)), 30)),
            nest("SELECT * FROM (", "SELECT 1", ") s", 1_000),
        ] {
            let message = refusal(engine, &query, "");
            assert!(message.contains("too deeply"), "{}: {message}", &query[..40]);
        }
    }
}

#[test]
fn a_deep_array_type_is_refused() {
    assert!(refusal(Engine::Postgres, &chain("SELECT a::int", "[]", 30_000), "").contains("too deeply"));
}

#[test]
fn the_deepest_trees_within_the_limit_do_not_overflow_the_stack() {
    for engine in ENGINES {
        for query in [
            chain("SELECT a", " NOTNULL", 1_990),
            chain("SELECT a", " GLOB a", 1_990),
            chain("SELECT a", "::t", 1_990),
            chain("SELECT CAST(a AS t", "[]", 990) + ")",
            chain("SELECT 1 FROM t", " JOIN t", 1_990),
            chain("SELECT 1 FROM t", " PIVOT(f(a) FOR b IN (1))", 1_900),
            chain("SELECT a", "+a", 1_990) + " XOR b",
            chain("SELECT a", ".a", 30_000),
        ] {
            if let Ok(query) = try_check(engine, &query, "") {
                assert!(rendered(&query).ends_with(" LIMIT 4"));
            }
        }
    }
}

#[test]
fn text_that_makes_the_parser_backtrack_is_refused() {
    for engine in ENGINES {
        // The parser reads each level twice, so without its budget this would take 2^40 steps.
        assert!(refusal(engine, &format!("SELECT {}", nest("x.trim(", "1", ")", 40)), "").contains("too deeply"));
        for (open, core, close) in [
            ("x.CAST(", "1", " AS int)"),
            ("x.trim(", "1 1", ")"),
            ("x.f(", "1 1", ")"),
            ("position(", "1 1", ")"),
            ("ceil(", "1 1", ", a)"),
            ("CASE WHEN ", "1 1", " THEN 1 END"),
            ("a IN ((SELECT ", "1 1 1", "), 1)"),
            ("(SELECT 1 FROM ((SELECT ", "1 1 1", ") a JOIN b))"),
        ] {
            refusal(engine, &format!("SELECT {}", nest(open, core, close, 40)), "");
        }
    }
}
