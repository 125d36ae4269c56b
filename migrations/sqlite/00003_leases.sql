-- +goose Up

-- Operational: which process does a named job, and until when.
CREATE TABLE leases (
    name    TEXT PRIMARY KEY,
    holder  TEXT    NOT NULL,
    expires INTEGER NOT NULL
) STRICT;
CREATE INDEX leases_by_expiry ON leases (expires);
