-- One row for each rated answer. A session is (session_id, session_created_at, workspace);
-- workspace is '' when it has no working directory. Times are milliseconds since the Unix epoch.
CREATE TABLE ratings (
    id                 INTEGER PRIMARY KEY AUTOINCREMENT, -- the order of first creation
    rating             TEXT NOT NULL CHECK (rating IN ('positive', 'negative')),
    category           TEXT,
    note_id            INTEGER,
    created_at         INTEGER NOT NULL,
    updated_at         INTEGER NOT NULL CHECK (updated_at >= created_at),
    model              TEXT,
    provider           TEXT,
    turn               INTEGER,
    workspace          TEXT NOT NULL,
    session_id         TEXT NOT NULL,
    session_created_at INTEGER NOT NULL,
    message_id         TEXT NOT NULL,
    version            TEXT NOT NULL
) STRICT;

CREATE UNIQUE INDEX ratings_by_target ON ratings (session_id, session_created_at, workspace, message_id);
CREATE INDEX ratings_without_origin ON ratings (session_id) WHERE model IS NULL;

-- Each gives one filter its page in order, without a sort.
CREATE INDEX ratings_by_time ON ratings (created_at);
CREATE INDEX ratings_by_rating ON ratings (rating, created_at);
CREATE INDEX ratings_by_workspace ON ratings (workspace, created_at);
CREATE INDEX ratings_by_model ON ratings (model, created_at) WHERE model IS NOT NULL;
CREATE INDEX ratings_by_provider ON ratings (provider, created_at) WHERE provider IS NOT NULL;
CREATE INDEX ratings_by_category ON ratings (category, created_at) WHERE category IS NOT NULL;
CREATE INDEX ratings_with_note ON ratings (created_at, id, note_id) WHERE note_id IS NOT NULL;

-- Rows here are only ever appended, and erased by overwriting them with as many zeros. Deleting or
-- resizing a row makes SQLite move its neighbours, which can leave copies of them in a page's
-- unused space, even with secure_delete.
CREATE TABLE notes (
    id   INTEGER PRIMARY KEY,
    text TEXT NOT NULL
) STRICT;

-- A rating's history, and in the order of id the change feed. A deletion has no version or rating,
-- and is all that remains of that rating_id.
CREATE TABLE revisions (
    id        INTEGER PRIMARY KEY,
    rating_id INTEGER NOT NULL,
    at        INTEGER NOT NULL,
    actor     TEXT NOT NULL,
    version   TEXT,
    rating    TEXT,
    category  TEXT,
    note_id   INTEGER
) STRICT;

CREATE INDEX revisions_by_rating ON revisions (rating_id);

-- The latest deletion of each target, so that no import brings an older rating back.
CREATE TABLE tombstones (
    session_id         TEXT NOT NULL,
    session_created_at INTEGER NOT NULL,
    workspace          TEXT NOT NULL,
    message_id         TEXT NOT NULL,
    deleted_at         INTEGER NOT NULL,
    rating_id          INTEGER,
    PRIMARY KEY (session_id, session_created_at, workspace, message_id)
) STRICT, WITHOUT ROWID;

CREATE INDEX tombstones_by_rating ON tombstones (rating_id);

-- The state in which each log, and the sidecar, was last imported. Losing a row only costs a read.
CREATE TABLE import_marks (
    source TEXT PRIMARY KEY, -- a session id, or '' for the sidecar
    stamp  TEXT NOT NULL
) STRICT, WITHOUT ROWID;
