-- +goose Up

-- A large document is its row in documents, followed by its parts in order. A part without such a row is loose.
CREATE TABLE document_parts (
    stream BYTEA  NOT NULL,
    digest BYTEA  NOT NULL,
    number BIGINT NOT NULL,
    data   BYTEA  NOT NULL,
    PRIMARY KEY (stream, digest, number)
);
