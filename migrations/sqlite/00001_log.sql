-- +goose Up

-- The log. Everything else can be derived from it, or lost without harm to it.

CREATE TABLE records (
    idx      INTEGER PRIMARY KEY,
    stream   BLOB    NOT NULL,
    position INTEGER NOT NULL,
    kind     TEXT    NOT NULL,
    hashes   BLOB    NOT NULL, -- the tree hashes that this record completes, from its leaf up
    header   BLOB    NOT NULL,
    body     BLOB              -- NULL once erased
) STRICT;
CREATE UNIQUE INDEX records_by_stream ON records (stream, position);
CREATE INDEX records_besides_events ON records (idx, kind) WHERE kind <> 'event';

CREATE TABLE documents (
    stream BLOB NOT NULL,
    digest BLOB NOT NULL,
    data   BLOB NOT NULL,
    PRIMARY KEY (stream, digest)
) STRICT;

CREATE TABLE head (
    id         INTEGER PRIMARY KEY CHECK (id = 1),
    size       INTEGER NOT NULL,
    checkpoint BLOB    NOT NULL,
    log_time   INTEGER NOT NULL,
    wall_time  INTEGER NOT NULL,
    frozen     TEXT    NOT NULL -- why the log must not grow here, or empty
) STRICT;
INSERT INTO head VALUES (1, 0, x'', 0, 0, '');

-- Names become stream ids under this secret, so ids say nothing of names.
CREATE TABLE naming (
    id     INTEGER PRIMARY KEY CHECK (id = 1),
    secret BLOB NOT NULL
) STRICT;

-- Projections: indexes for lists and search. No rule reads them. In each, idx
-- is the log index of the record that began the row's subject.

CREATE TABLE cases (
    idx        INTEGER PRIMARY KEY,
    stream     BLOB    NOT NULL,
    name       TEXT    NOT NULL,
    title      TEXT    NOT NULL,
    subjects   TEXT    NOT NULL,
    attributes TEXT    NOT NULL,
    opened     INTEGER NOT NULL,
    held       INTEGER NOT NULL,
    erased     INTEGER NOT NULL
) STRICT;
CREATE INDEX cases_by_stream ON cases (stream);

CREATE TABLE runs (
    idx    INTEGER PRIMARY KEY,
    stream BLOB NOT NULL,
    id     BLOB NOT NULL,
    agent  TEXT NOT NULL
) STRICT;
CREATE INDEX runs_by_stream ON runs (stream);
CREATE INDEX runs_by_agent ON runs (agent);

CREATE TABLE proposals (
    idx       INTEGER PRIMARY KEY,
    stream    BLOB    NOT NULL,
    id        BLOB    NOT NULL,
    agent     TEXT    NOT NULL,
    action    TEXT    NOT NULL,
    status    TEXT    NOT NULL,
    words     TEXT    NOT NULL, -- what a search matches, in lower case
    seats     TEXT    NOT NULL, -- the roles or person it needs, a line each
    signers   TEXT    NOT NULL, -- the people who decided, a line each
    created   INTEGER NOT NULL,
    due       INTEGER NOT NULL,
    deadline  INTEGER NOT NULL, -- when time alone changes its status; 0 for never
    decided   INTEGER NOT NULL,
    flagged   INTEGER NOT NULL,
    by_policy INTEGER NOT NULL,
    deviation INTEGER NOT NULL
) STRICT;
CREATE INDEX proposals_by_stream ON proposals (stream);
CREATE INDEX proposals_by_agent ON proposals (agent);
CREATE INDEX proposals_by_status ON proposals (status, due);
CREATE INDEX proposals_by_deadline ON proposals (deadline) WHERE deadline > 0;

CREATE TABLE directory (
    idx    INTEGER PRIMARY KEY,
    stream BLOB NOT NULL,
    kind   TEXT NOT NULL
) STRICT;
CREATE INDEX directory_by_stream ON directory (stream);
CREATE INDEX directory_by_kind ON directory (kind);

-- Operational tables survive a rebuild, and hold no content and no token.

CREATE TABLE replies (
    scope      BLOB PRIMARY KEY, -- digest of the key and its Idempotency-Key
    request    BLOB    NOT NULL,
    first_idx  INTEGER NOT NULL,
    last_idx   INTEGER NOT NULL,
    unchanged  INTEGER NOT NULL,
    checkpoint BLOB    NOT NULL
) STRICT;

CREATE TABLE tickets (
    digest  BLOB PRIMARY KEY, -- of a session token, or of a nonce
    person  BLOB    NOT NULL,
    issued  INTEGER NOT NULL,
    expires INTEGER NOT NULL
) STRICT;
CREATE INDEX tickets_by_expiry ON tickets (expires);

CREATE TABLE cursors (
    name     TEXT PRIMARY KEY,
    next_idx INTEGER NOT NULL
) STRICT;
