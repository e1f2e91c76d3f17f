-- A forgotten root keeps its row, so that a front which still has its key does not bring it back.
ALTER TABLE roots ADD COLUMN status TEXT NOT NULL DEFAULT 'accepted';

-- One row, written when it is first needed.
CREATE TABLE installation (
    singleton BIGINT PRIMARY KEY,
    id        TEXT NOT NULL,
    -- What the bucket's marker says, once the installation has a bucket.
    bucket_id TEXT NOT NULL DEFAULT ''
);

-- An object is a PDF or a document that is not in its own row: it is in pieces, or in the bucket. See objects.go.
CREATE TABLE objects (
    evidence_id TEXT NOT NULL,
    name        TEXT NOT NULL,
    client_id   TEXT NOT NULL,
    role        TEXT NOT NULL,
    in_bucket   BIGINT NOT NULL,
    size        BIGINT NOT NULL,
    state       TEXT NOT NULL,
    -- No write to it can be under way after this. 0 once the sweep has seen the time pass.
    expires_at  BIGINT NOT NULL,
    PRIMARY KEY (evidence_id, name)
) WITHOUT ROWID;
CREATE INDEX objects_not_kept ON objects (name) WHERE state <> 'kept';

-- Pieces hold facts too, and yet their rows are deleted. SQLite moves only the part of a row that lies in the table's
-- own pages, and the padding is longer than that part can be. So no content is ever moved.
CREATE TABLE pieces (
    name     TEXT NOT NULL,
    position BIGINT NOT NULL,
    padding  BLOB NOT NULL,
    content  BLOB NOT NULL,
    PRIMARY KEY (name, position)
);

-- What format 1 stored in rows above maxInlineBytes. Each is then cut into pieces, in a transaction of its own.
CREATE TABLE whole_pdfs (
    evidence_id TEXT PRIMARY KEY
) WITHOUT ROWID;
INSERT INTO whole_pdfs SELECT id FROM evidence WHERE status = 'completed' AND size > 4194304;

-- All evidence of a call that does not fit has the flag. The document that was too large also has the cause.
ALTER TABLE evidence ADD COLUMN does_not_fit BIGINT NOT NULL DEFAULT 0;
ALTER TABLE evidence ADD COLUMN cause TEXT NOT NULL DEFAULT '';
