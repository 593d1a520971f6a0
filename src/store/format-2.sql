-- An index for each filter cannot find where two filters meet without reading all of one.
DROP INDEX ratings_by_rating;
DROP INDEX ratings_by_model;
DROP INDEX ratings_by_provider;
DROP INDEX ratings_by_category;

-- These keep the ratings of each kind together, in order of time. See page.rs.
CREATE INDEX ratings_by_kind ON ratings (provider, model, category, rating, note_id IS NOT NULL, created_at);
CREATE INDEX ratings_by_workspace_and_kind
    ON ratings (workspace, provider, model, category, rating, note_id IS NOT NULL, created_at);
