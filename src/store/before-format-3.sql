-- Readies a file of format 1 or 2 for schema.sql, which then makes whatever is missing.
DROP INDEX IF EXISTS ratings_by_kind;
DROP INDEX IF EXISTS ratings_by_workspace_and_kind;
DROP INDEX ratings_by_target;
DROP INDEX tombstones_by_rating;

ALTER TABLE ratings ADD COLUMN rater TEXT NOT NULL DEFAULT '';
ALTER TABLE ratings ADD COLUMN correction_id INTEGER;
ALTER TABLE revisions ADD COLUMN correction_id INTEGER;
ALTER TABLE tombstones RENAME TO tombstones_by_time;
