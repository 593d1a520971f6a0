-- Runs after before-format-3.sql and schema.sql.
INSERT INTO tombstones (session_id, session_created_at, message_id, version, deleted_at, rating_id)
SELECT session_id, session_created_at, message_id, '', max(deleted_at), rating_id
FROM tombstones_by_time GROUP BY session_id, session_created_at, message_id;

DROP TABLE tombstones_by_time;
