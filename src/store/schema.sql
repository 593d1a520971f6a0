-- One row for each answer and rater; the owner's name is ''.
-- A session is (session_id, session_created_at, workspace);
-- workspace is '' when it has no working directory. Times are milliseconds since the Unix epoch.
CREATE TABLE IF NOT EXISTS ratings (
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
    version            TEXT NOT NULL,
    rater              TEXT NOT NULL DEFAULT '',
    correction_id      INTEGER -- in notes
) STRICT;

CREATE UNIQUE INDEX IF NOT EXISTS ratings_by_target
    ON ratings (session_id, session_created_at, workspace, message_id, rater);
CREATE INDEX IF NOT EXISTS ratings_without_origin ON ratings (session_id) WHERE model IS NULL;

-- Each gives one filter its page in order, without a sort.
CREATE INDEX IF NOT EXISTS ratings_by_time ON ratings (created_at);
CREATE INDEX IF NOT EXISTS ratings_by_rating ON ratings (rating, created_at);
CREATE INDEX IF NOT EXISTS ratings_by_workspace ON ratings (workspace, created_at);
CREATE INDEX IF NOT EXISTS ratings_by_model ON ratings (model, created_at) WHERE model IS NOT NULL;
CREATE INDEX IF NOT EXISTS ratings_by_provider ON ratings (provider, created_at) WHERE provider IS NOT NULL;
CREATE INDEX IF NOT EXISTS ratings_by_category ON ratings (category, created_at) WHERE category IS NOT NULL;
CREATE INDEX IF NOT EXISTS ratings_by_rater ON ratings (rater, created_at) WHERE rater <> '';
CREATE INDEX IF NOT EXISTS ratings_with_note ON ratings (created_at, id, note_id) WHERE note_id IS NOT NULL;

-- Notes and corrections. Rows here are only ever appended, and erased by overwriting them with as
-- many zeros. Deleting or resizing a row makes SQLite move its neighbours, which can leave copies
-- of them in a page's unused space, even with secure_delete.
CREATE TABLE IF NOT EXISTS notes (
    id   INTEGER PRIMARY KEY,
    text TEXT NOT NULL
) STRICT;

-- A rating's history, and in the order of id the change feed. A row with no version is in the feed
-- alone: a deletion, or a change of model or workspace.
CREATE TABLE IF NOT EXISTS revisions (
    id        INTEGER PRIMARY KEY,
    rating_id INTEGER NOT NULL,
    at        INTEGER NOT NULL,
    actor     TEXT NOT NULL,
    version   TEXT,
    rating    TEXT,
    category  TEXT,
    note_id   INTEGER,
    correction_id INTEGER
) STRICT;

CREATE INDEX IF NOT EXISTS revisions_by_rating ON revisions (rating_id);

-- One row for each erased version, which keeps it from being imported again under any workspace.
-- A deletion made in format 1 or 2 has the version '', and keeps out whatever is no later than it.
CREATE TABLE IF NOT EXISTS tombstones (
    session_id         TEXT NOT NULL,
    session_created_at INTEGER NOT NULL,
    message_id         TEXT NOT NULL,
    version            TEXT NOT NULL,
    rater              TEXT NOT NULL DEFAULT '',
    deleted_at         INTEGER NOT NULL,
    rating_id          INTEGER, -- null if it was erased elsewhere
    PRIMARY KEY (session_id, session_created_at, message_id, version)
) STRICT, WITHOUT ROWID;

CREATE INDEX IF NOT EXISTS tombstones_by_rating ON tombstones (rating_id);

-- The state in which each log, and the sidecar, was last imported. Losing a row only costs a read.
CREATE TABLE IF NOT EXISTS import_marks (
    source TEXT PRIMARY KEY, -- a session id, or '' for the sidecar
    stamp  TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- What was learnt of each rated turn from its log. It holds no text from the conversation but the
-- names of tools, and a row that is lost is derived again.
CREATE TABLE IF NOT EXISTS turns (
    rating_id     INTEGER PRIMARY KEY,
    log_stamp     INTEGER, -- a digest of the log file's size, times and inode when it was read
    answer_digest INTEGER, -- the same for a fork's copy; NULL if the log did not give the turn
    steps         INTEGER,
    input_tokens  INTEGER,
    output_tokens INTEGER,
    began         INTEGER, -- milliseconds since the epoch
    duration      INTEGER, -- milliseconds
    tools         TEXT,    -- JSON: how often each tool was called
    settled       INTEGER, -- whether nothing appended to the log can change the turn
    hint_start    INTEGER, -- the bytes of the log that held the turn, and their digest
    hint_end      INTEGER,
    hint_digest   INTEGER
) STRICT;

-- A digest of what the model had before each rated turn, equal for two tries of one prompt.
CREATE TABLE IF NOT EXISTS prompts (
    rating_id INTEGER PRIMARY KEY,
    digest    BLOB NOT NULL
) STRICT;
