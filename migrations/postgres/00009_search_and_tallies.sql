-- +goose Up

-- The SQLite migration of the same name explains these.

ALTER TABLE proposals ADD COLUMN sketch_a BIGINT NOT NULL DEFAULT 0;
ALTER TABLE proposals ADD COLUMN sketch_b BIGINT NOT NULL DEFAULT 0;

ALTER TABLE comparisons ADD COLUMN likeness BYTEA NOT NULL DEFAULT '';
CREATE TABLE tallies (
    block    BIGINT NOT NULL,
    likeness BYTEA  NOT NULL,
    action   TEXT   NOT NULL,
    rule     TEXT   NOT NULL,
    agent    TEXT   NOT NULL,
    version  TEXT   NOT NULL,
    would    TEXT   NOT NULL,
    result   TEXT   NOT NULL,
    total    BIGINT NOT NULL,
    PRIMARY KEY (block, likeness)
);
CREATE INDEX comparisons_differing ON comparisons (idx) WHERE result IN ('disagreed', 'other_terms');
