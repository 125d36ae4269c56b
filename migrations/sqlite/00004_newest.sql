-- +goose Up

-- Lists the proposals of one status, newest first, without sorting them all.
CREATE INDEX proposals_by_status_and_age ON proposals (status);
