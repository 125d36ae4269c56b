-- +goose Up

-- A large document is its row in documents, followed by its parts in order. A part without such a row is loose.
CREATE TABLE document_parts (
    stream BLOB    NOT NULL,
    digest BLOB    NOT NULL,
    number INTEGER NOT NULL,
    data   BLOB    NOT NULL,
    PRIMARY KEY (stream, digest, number)
) STRICT;
