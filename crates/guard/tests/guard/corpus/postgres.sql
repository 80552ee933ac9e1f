SELECT REPLACE(phone, '-', '') FROM customers
SELECT id FROM orders WHERE status = 'delete; later'
SELECT placed_at AS last_update FROM orders; -- newest
(SELECT id FROM orders) UNION (SELECT id FROM customers) ORDER BY 1
SELECT placed_at AT TIME ZONE 'UTC' FROM orders
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY total), mode() WITHIN GROUP (ORDER BY status DESC) FROM orders
SELECT order_total(id), public.order_total(1) FROM orders
SELECT '{"a":1}'::jsonb ? 'a', '{"a":1}'::jsonb ?| array['a','b'], '{"a":1}'::jsonb ?& '{a,b}', '{"a":1}'::jsonb?'b'
SELECT info->'a'->>0, info#>'{a,1}', info#>>'{a,0}', info @> '{"b":2}', info - 'a', info #- '{a,0}', info->'a'->-1 FROM orders
SELECT info @? '$.a[*] ? (@ > 1)', info @@ '$.b == 2', jsonb_path_query_first(info, '$.b'), info['b'] FROM orders
WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 5) SELECT i, sum(i) OVER (ORDER BY i) FROM n
WITH o AS MATERIALIZED (SELECT id FROM orders), p AS NOT MATERIALIZED (SELECT * FROM o) SELECT * FROM p
SELECT c.name, o.id FROM customers c LEFT JOIN LATERAL (SELECT id FROM orders WHERE customer_id = c.id ORDER BY id DESC LIMIT 1) o ON true
SELECT o.id, t.tag, t.n FROM orders o CROSS JOIN LATERAL unnest(o.tags) WITH ORDINALITY AS t(tag, n)
SELECT * FROM unnest(ARRAY[1,2], ARRAY['a','b']) AS t(n, s), generate_series(1, 2) g
SELECT e.key, e.value FROM orders, jsonb_each_text(info) e WHERE id = 1
SELECT * FROM jsonb_to_recordset('[{"a":1,"b":"x"}]') AS r(a int, b text)
SELECT DISTINCT ON (customer_id) customer_id, id FROM orders ORDER BY customer_id, placed_at DESC NULLS LAST
SELECT count(*) FILTER (WHERE status = 'open'), count(DISTINCT status), string_agg(code, ', ' ORDER BY id DESC) FROM orders
SELECT id, rank() OVER w, avg(total) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM orders WINDOW w AS (PARTITION BY status ORDER BY id) ORDER BY id
SELECT sum(total) OVER (ORDER BY placed_at RANGE BETWEEN INTERVAL '2 days' PRECEDING AND CURRENT ROW) FROM orders
SELECT placed_at + INTERVAL '1 day', placed_at - interval '2' hour, '3 days'::interval * 2, INTERVAL '1:30' MINUTE TO SECOND, make_interval(days => 2) FROM orders
SELECT CAST(total AS int), total::numeric(8,1), id::double precision, code::varchar(2), placed_at::timestamp with time zone, '{1,2}'::int[], 'x'::"char", code::character varying FROM orders
SELECT DATE '2027-03-04', TIMESTAMP '2027-03-04 09:15', TIME '09:30', timestamptz '2027-03-04 09:15+02', date(placed_at), jsonb '{}' FROM orders
SELECT EXTRACT(YEAR FROM placed_at), extract(epoch from placed_at), extract('dow' FROM placed_at), date_trunc('month', placed_at), to_char(placed_at, 'FMDay DD') FROM orders
SELECT SUBSTRING(code FROM 2 FOR 2), substring(code, 2), substr(code, 1, 2), substring(code FROM '\d+'), substring(code FOR 1), left(code, 1), right(code, 1) FROM orders
SELECT TRIM(BOTH 'A' FROM code), trim(LEADING FROM ' a '), trim(code), trim(code, 'A'), POSITION('-' IN code), OVERLAY(code PLACING 'zz' FROM 1 FOR 1) FROM orders
SELECT "Order Id", "a""b", "a""""b", "c\""d", t."select" FROM "Odd Table" t
SELECT 'it''s', 'a''''b', 'a\''b', '\', '\\''', '''', '', ' -- /* ; :x $1 ? '
SELECT E'a\'b\n\\', e'\\''x', U&'d\0061t\+000061', $$a'b''c$$, $x$ $$ \' $x$, N'a''''b', X'1F', B'101'
SELECT - -1, -(-1), 1 - -1, + -1, - + -1, 2*-1, 2>-1, 2<>-1, 2>=-1, 2<=+1, 2=-1, 2<-1, -2 ^ 2, 7 % 4, 1.e2, .5, 1e-2
SELECT 5 & 3, 5 | 3, 5 # 3, ~5, 1 << 2, 8 >> 1, @ -3, |/ 16, ||/ 27, ceil(1.2), floor(1.8), ceiling(2.5)
SELECT code ~ '^A', code ~* 'a', code !~ 'B', code !~* 'b', code ~~ 'A%', code ^@ 'A', code SIMILAR TO 'A%', code NOT ILIKE 'a!%' ESCAPE '!' FROM orders
SELECT code LIKE ANY (ARRAY['A%', 'B%']), code NOT LIKE ALL (ARRAY['A%']), code ILIKE ANY ('{a%}') FROM orders
SELECT id = ANY(ARRAY[1,2]), id <> ALL('{1}'), id > SOME (SELECT id FROM customers), id IN (1, 2), (id, status) IN ((1, 'open')) FROM orders
SELECT tags[1], tags[1:2], tags[1:id], tags[id:2], tags[2:], (ARRAY[[1,2],[3,4]])[2][1], tags && '{a}', ARRAY(SELECT id FROM customers), ARRAY[]::int[] FROM orders
SELECT code ISNULL, code NOTNULL, code IS DISTINCT FROM 'x', (id > 1) IS NOT TRUE, (id > 1) IS UNKNOWN, id NOT BETWEEN 2 AND 4 FROM orders
SELECT CASE status WHEN 'open' THEN 1 ELSE 0 END, CASE WHEN total > 30 THEN 'big' END, coalesce(code, ''), nullif(id, 1), greatest(1, id), least(2, id) FROM orders
SELECT status, customer_id, count(*), grouping(status) FROM orders GROUP BY ROLLUP (status, customer_id) HAVING count(*) > 0 ORDER BY 1, 2
SELECT status, count(*) FROM orders GROUP BY GROUPING SETS ((status), ()) ORDER BY count DESC, 1
SELECT placed_at::date, sum(total)::int FROM orders GROUP BY 1 ORDER BY placed_at, sum
SELECT id::text FROM orders ORDER BY id
SELECT row_to_json(c), to_jsonb(c.*), (c).name, ROW(1, 'a'), json_build_object('id', id) FROM customers c
SELECT json_agg(o ORDER BY id) FROM (SELECT id, code FROM orders) o
SELECT to_tsvector('english', name) @@ plainto_tsquery('ada'), ts_rank(to_tsvector(name), websearch_to_tsquery('ada')) FROM customers
SELECT name % 'Adda', similarity(name, 'Adda'), name <-> 'Adda', 'Ad' <% name, unaccent(name), levenshtein(name, 'Ada'), soundex(name) FROM customers
SELECT int4range(1, 5) @> 3, int4range(1, 5) -|- int4range(5, 7), int4range(1, 2) &> int4range(0, 3), inet '10.0.0.1' <<= '10.0.0.0/8'
SELECT (DATE '2027-01-01', DATE '2027-02-01') OVERLAPS (DATE '2027-01-15', DATE '2027-03-01')
SELECT current_date - 1 < now(), localtimestamp(0) IS NULL, current_timestamp IS NULL, pg_typeof(1), pg_catalog.lower('A'), pg_sleep(0)
SELECT name COLLATE "C" FROM customers ORDER BY name COLLATE "C" DESC
SELECT * FROM customers c WHERE EXISTS (SELECT 1 FROM orders WHERE customer_id = c.id) AND NOT EXISTS (SELECT FROM orders WHERE id < 0)
SELECT count(*) FROM orders FULL OUTER JOIN customers USING (id) NATURAL JOIN (SELECT 1 AS one) s
SELECT count(*) FROM (orders o JOIN customers c ON c.id = o.customer_id) RIGHT JOIN ONLY public.customers d ON d.id = c.id
SELECT count(*) FROM orders a JOIN orders b JOIN orders c ON c.id = b.id ON b.id = a.id
SELECT id FROM orders EXCEPT SELECT id FROM customers INTERSECT ALL SELECT 1 ORDER BY id
SELECT id FROM orders ORDER BY id LIMIT ALL OFFSET 2
SELECT id FROM orders ORDER BY id OFFSET 1 ROW FETCH NEXT 2 ROWS ONLY
SELECT id FROM orders ORDER BY id FETCH FIRST ROW ONLY
SELECT status FROM orders ORDER BY status DESC FETCH FIRST 2 ROWS WITH TIES
SELECT id FROM orders ORDER BY id LIMIT (SELECT count(*) FROM customers)
SELECT id FROM orders ORDER BY id LIMIT nullif(1, 1)
(SELECT id FROM orders LIMIT 3) ORDER BY id DESC
((SELECT id FROM orders ORDER BY id OFFSET 1)) LIMIT 2
VALUES (1, 'a'), (2, 'b')
SELECT interval, t.version, t.user, date, text, path, value, position, 1 AS table, 2 AS into FROM "Odd Table" t WHERE interval = 'month'
select/* a /* nested */ comment */id/*+ hint */from orders;;
