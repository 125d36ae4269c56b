-- +goose Up

-- A projection: what each case can be found by.
CREATE TABLE terms (
    idx    INTEGER NOT NULL, -- of the case
    stream BLOB    NOT NULL,
    part   INTEGER NOT NULL, -- the index of the proposal that has the term, or 0 for the case
    term   INTEGER NOT NULL, -- a digest
    PRIMARY KEY (term, idx, part)
) STRICT, WITHOUT ROWID;
CREATE INDEX terms_by_stream ON terms (stream);

ALTER TABLE proposals ADD COLUMN by_person INTEGER NOT NULL DEFAULT 0;
ALTER TABLE proposals ADD COLUMN edited    INTEGER NOT NULL DEFAULT 0; -- when a person's terms took its place
ALTER TABLE proposals ADD COLUMN rulings   INTEGER NOT NULL DEFAULT 0;
ALTER TABLE proposals ADD COLUMN overruled INTEGER NOT NULL DEFAULT 0;

-- What outside parties said of the log. It holds no content, and cannot be made again.
CREATE TABLE anchors (
    party      TEXT    NOT NULL,
    size       INTEGER NOT NULL,
    seen       INTEGER NOT NULL,
    checkpoint BLOB    NOT NULL, -- with the cosignature, if the party is a witness
    token      BLOB    NOT NULL, -- RFC 3161, if it is a timestamp authority
    PRIMARY KEY (party, size)
) STRICT;
