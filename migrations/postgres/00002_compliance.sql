-- +goose Up

-- The SQLite migration of the same name explains each table.

CREATE TABLE terms (
    idx    BIGINT NOT NULL,
    stream BYTEA  NOT NULL,
    part   BIGINT NOT NULL,
    term   BIGINT NOT NULL,
    PRIMARY KEY (term, idx, part)
);
CREATE INDEX terms_by_stream ON terms (stream);

ALTER TABLE proposals ADD COLUMN by_person BIGINT NOT NULL DEFAULT 0;
ALTER TABLE proposals ADD COLUMN edited    BIGINT NOT NULL DEFAULT 0;
ALTER TABLE proposals ADD COLUMN rulings   BIGINT NOT NULL DEFAULT 0;
ALTER TABLE proposals ADD COLUMN overruled BIGINT NOT NULL DEFAULT 0;

CREATE TABLE anchors (
    party      TEXT   NOT NULL,
    size       BIGINT NOT NULL,
    seen       BIGINT NOT NULL,
    checkpoint BYTEA  NOT NULL,
    token      BYTEA  NOT NULL,
    PRIMARY KEY (party, size)
);
