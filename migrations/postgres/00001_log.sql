-- +goose Up

-- The SQLite migration of the same name explains each table.

CREATE TABLE records (
    idx      BIGINT PRIMARY KEY,
    stream   BYTEA  NOT NULL,
    position BIGINT NOT NULL,
    kind     TEXT   NOT NULL,
    hashes   BYTEA  NOT NULL,
    header   BYTEA  NOT NULL,
    body     BYTEA
);
CREATE UNIQUE INDEX records_by_stream ON records (stream, position);
CREATE INDEX records_besides_events ON records (idx, kind) WHERE kind <> 'event';

CREATE TABLE documents (
    stream BYTEA  NOT NULL,
    digest BYTEA  NOT NULL,
    data   BYTEA  NOT NULL,
    PRIMARY KEY (stream, digest)
);

CREATE TABLE head (
    id         BIGINT PRIMARY KEY CHECK (id = 1),
    size       BIGINT NOT NULL,
    checkpoint BYTEA  NOT NULL,
    log_time   BIGINT NOT NULL,
    wall_time  BIGINT NOT NULL,
    frozen     TEXT   NOT NULL
);
INSERT INTO head VALUES (1, 0, '', 0, 0, '');

CREATE TABLE naming (
    id     BIGINT PRIMARY KEY CHECK (id = 1),
    secret BYTEA  NOT NULL
);

CREATE TABLE cases (
    idx        BIGINT PRIMARY KEY,
    stream     BYTEA  NOT NULL,
    name       TEXT   NOT NULL,
    title      TEXT   NOT NULL,
    subjects   TEXT   NOT NULL,
    attributes TEXT   NOT NULL,
    opened     BIGINT NOT NULL,
    held       BIGINT NOT NULL,
    erased     BIGINT NOT NULL
);
CREATE INDEX cases_by_stream ON cases (stream);

CREATE TABLE runs (
    idx    BIGINT PRIMARY KEY,
    stream BYTEA  NOT NULL,
    id     BYTEA  NOT NULL,
    agent  TEXT   NOT NULL
);
CREATE INDEX runs_by_stream ON runs (stream);
CREATE INDEX runs_by_agent ON runs (agent, idx);

CREATE TABLE proposals (
    idx       BIGINT PRIMARY KEY,
    stream    BYTEA  NOT NULL,
    id        BYTEA  NOT NULL,
    agent     TEXT   NOT NULL,
    action    TEXT   NOT NULL,
    status    TEXT   NOT NULL,
    words     TEXT   NOT NULL,
    seats     TEXT   NOT NULL,
    signers   TEXT   NOT NULL,
    created   BIGINT NOT NULL,
    due       BIGINT NOT NULL,
    deadline  BIGINT NOT NULL,
    decided   BIGINT NOT NULL,
    flagged   BIGINT NOT NULL,
    by_policy BIGINT NOT NULL,
    deviation BIGINT NOT NULL
);
CREATE INDEX proposals_by_stream ON proposals (stream);
CREATE INDEX proposals_by_agent ON proposals (agent, idx);
CREATE INDEX proposals_by_status ON proposals (status, due, idx);
CREATE INDEX proposals_by_deadline ON proposals (deadline) WHERE deadline > 0;

CREATE TABLE directory (
    idx    BIGINT PRIMARY KEY,
    stream BYTEA  NOT NULL,
    kind   TEXT   NOT NULL
);
CREATE INDEX directory_by_stream ON directory (stream);
CREATE INDEX directory_by_kind ON directory (kind, idx);

CREATE TABLE replies (
    scope      BYTEA  PRIMARY KEY,
    request    BYTEA  NOT NULL,
    first_idx  BIGINT NOT NULL,
    last_idx   BIGINT NOT NULL,
    unchanged  BIGINT NOT NULL,
    checkpoint BYTEA  NOT NULL
);

CREATE TABLE tickets (
    digest  BYTEA  PRIMARY KEY,
    person  BYTEA  NOT NULL,
    issued  BIGINT NOT NULL,
    expires BIGINT NOT NULL
);
CREATE INDEX tickets_by_expiry ON tickets (expires);

CREATE TABLE cursors (
    name     TEXT   PRIMARY KEY,
    next_idx BIGINT NOT NULL
);
