-- The ratings in `scope` that are of the selected kinds and times. Each list has the value that was
-- asked for. If none was, it hops from one value to the next in the index, and ends with NULL.
providers (provider) AS (
    SELECT ifnull(:provider, (SELECT min(provider) FROM scope))
    UNION ALL
    SELECT (SELECT min(provider) FROM scope WHERE provider > k.provider)
    FROM providers k WHERE provider NOTNULL AND :provider ISNULL
),
models (provider, model) AS (
    SELECT *, ifnull(:model, (SELECT min(model) FROM scope WHERE provider IS k.provider)) FROM providers k
    UNION ALL
    SELECT provider, (SELECT min(model) FROM scope WHERE provider IS k.provider AND model > k.model)
    FROM models k WHERE model NOTNULL AND :model ISNULL
),
categories (provider, model, category) AS (
    SELECT *, ifnull(:category, (SELECT min(category) FROM scope WHERE provider IS k.provider AND model IS k.model))
    FROM models k
    UNION ALL
    SELECT provider, model, (SELECT min(category) FROM scope
                             WHERE provider IS k.provider AND model IS k.model AND category > k.category)
    FROM categories k WHERE category NOTNULL AND :category ISNULL
)
SELECT id FROM categories k CROSS JOIN scope r
WHERE r.provider IS k.provider AND r.model IS k.model AND r.category IS k.category
  AND rating IN (ifnull(:rating, 'positive'), ifnull(:rating, 'negative'))
  AND (note_id IS NOT NULL) IN (TRUE, :needs_note)
  AND created_at BETWEEN :since AND :before_time
  AND (+created_at < :before_time OR +id < :before_id)
