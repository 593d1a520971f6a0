ALTER TABLE tombstones RENAME TO tombstones_by_time;
DROP INDEX tombstones_by_rating;

-- One row for each erased version, which keeps it from being imported again under any workspace.
-- A deletion made in format 1 or 2 has the version '', and keeps out whatever is no later than it.
CREATE TABLE tombstones (
    session_id         TEXT NOT NULL,
    session_created_at INTEGER NOT NULL,
    message_id         TEXT NOT NULL,
    version            TEXT NOT NULL,
    deleted_at         INTEGER NOT NULL,
    rating_id          INTEGER, -- null if it was erased elsewhere
    PRIMARY KEY (session_id, session_created_at, message_id, version)
) STRICT, WITHOUT ROWID;

CREATE INDEX tombstones_by_rating ON tombstones (rating_id);

INSERT INTO tombstones
SELECT session_id, session_created_at, message_id, '', max(deleted_at), rating_id
FROM tombstones_by_time GROUP BY session_id, session_created_at, message_id;

DROP TABLE tombstones_by_time;
