SELECT REPLACE(phone, '-', '') FROM customers
SELECT id FROM orders WHERE status = 'delete; later'
SELECT placed_at AS last_update FROM orders; -- newest
WITH n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 5) SELECT i, sum(i) OVER (ORDER BY i) FROM n
WITH o AS MATERIALIZED (SELECT id, total * 2 FROM orders) SELECT * FROM o
SELECT *, 1 + 1 FROM (SELECT 2 + 2), (SELECT 'x' || 'y', max(id) FROM orders)
SELECT count(*) FILTER (WHERE status = 'open'), group_concat(DISTINCT status), total(total), round(avg(total), 2) FROM orders
SELECT date(placed_at, '+1 day'), strftime('%Y', placed_at), julianday(placed_at), current_date IS NULL FROM orders
SELECT "Order Id", [Order Id], `a"b`, "a""""b", "c\""d", t."select" FROM "Odd Table" t
SELECT 'it''s', 'a''''b', 'a\''b', '\', '''', '', ' -- /* ; :x $1 ? ', hex(X'1F'), 0x1F, 0X1f
SELECT - -1, 1 - -1, + -1, 2*-1, 2>-1, 2<>-1, 1 == 1, 1 != 2, 7 % 4, 7 / 2, 5 & 3, 5 | 3, ~5, 1 << 2, 1 + 2 || 3
SELECT code LIKE 'a%', code NOT LIKE 'a!%' ESCAPE '!', code GLOB 'A*', code IS 'x', code IS NOT NULL, code ISNULL, code NOTNULL, code NOT NULL FROM orders
SELECT info -> '$.a', info ->> 'b', json_extract(info, '$.a[0]'), json_object('id', id) FROM orders
SELECT o.id, e.value FROM orders o, json_each(o.info, '$.a') e
SELECT CAST(total AS INTEGER), CAST(id AS TEXT), CAST('1.5' AS DECIMAL(8, 2)), iif(id > 1, 'a', 'b'), ifnull(code, ''), printf('%.2f', total) FROM orders
SELECT substr(code, 2, 2), substring(code, 2), trim(code, 'A'), instr(code, '-'), ceil(total), floor(total) FROM orders
SELECT id, lag(id) OVER w FROM orders NOT INDEXED WINDOW w AS (ORDER BY id) ORDER BY status COLLATE NOCASE DESC NULLS LAST, id
SELECT id + 1 FROM orders UNION SELECT id FROM main.customers ORDER BY id + 1 DESC
SELECT date(date) FROM "Odd Table" ORDER BY date
SELECT interval, (text), 1 'one' FROM "Odd Table" WHERE interval = 'month'
SELECT id FROM orders WHERE (id, status) IN (SELECT id, 'open' FROM customers) OR id IN ()
SELECT id FROM orders ORDER BY id LIMIT 2, 3
SELECT id FROM orders ORDER BY id LIMIT -1 OFFSET 4
SELECT id FROM orders ORDER BY id LIMIT 1 + 1
SELECT id FROM orders ORDER BY id LIMIT (SELECT 0)
SELECT 0 UNION ALL VALUES (1), (2)
VALUES (1, 'a'), (2, 'b')
