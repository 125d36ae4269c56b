-- +goose Up

-- The two halves of a Bloom filter of the case's words. The index of each list holds them, so that a search can walk
-- it and read only the rows that are likely to match.
ALTER TABLE proposals ADD COLUMN sketch_a INTEGER NOT NULL DEFAULT 0;
ALTER TABLE proposals ADD COLUMN sketch_b INTEGER NOT NULL DEFAULT 0;
DROP INDEX proposals_by_status;
CREATE INDEX proposals_by_status ON proposals (status, due, idx, sketch_a, sketch_b);
DROP INDEX proposals_by_status_and_age;
CREATE INDEX proposals_by_status_and_age ON proposals (status, idx, sketch_a, sketch_b);

-- Counts of the rows of comparisons that are alike, for the shadow and spot-check reports.
ALTER TABLE comparisons ADD COLUMN likeness BLOB NOT NULL DEFAULT x''; -- a digest of the columns from action to result
CREATE TABLE tallies (
    block    INTEGER NOT NULL, -- the proposals' log index, divided by the size of a block
    likeness BLOB    NOT NULL,
    action   TEXT    NOT NULL,
    rule     TEXT    NOT NULL,
    agent    TEXT    NOT NULL,
    version  TEXT    NOT NULL,
    would    TEXT    NOT NULL,
    result   TEXT    NOT NULL,
    total    INTEGER NOT NULL,
    PRIMARY KEY (block, likeness)
) STRICT;
CREATE INDEX comparisons_differing ON comparisons (idx) WHERE result IN ('disagreed', 'other_terms');
