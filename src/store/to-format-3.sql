-- Takes a file of format 1 or 2 to format 3. It runs after the old tombstones were set aside, and
-- schema.sql has made whatever was missing.
DROP INDEX IF EXISTS ratings_by_kind;
DROP INDEX IF EXISTS ratings_by_workspace_and_kind;

INSERT INTO tombstones (session_id, session_created_at, message_id, version, deleted_at, rating_id)
SELECT session_id, session_created_at, message_id, '', max(deleted_at), rating_id
FROM tombstones_by_time GROUP BY session_id, session_created_at, message_id;

DROP TABLE tombstones_by_time;
