-- Times are microseconds since 1970 and flags are 0 or 1, so that both databases hold the same values.
-- The dialect adapts BLOB, TEXT and WITHOUT ROWID.

CREATE TABLE clients (
    id             TEXT PRIMARY KEY,
    name           TEXT NOT NULL UNIQUE,
    secret_digest  BLOB NOT NULL,
    -- Rotating the secret or disabling the client raises this, which ends every earlier token.
    token_epoch    BIGINT NOT NULL,
    disabled       BIGINT NOT NULL,
    standard_limit BIGINT NOT NULL,
    evidence_limit BIGINT NOT NULL,
    price          BIGINT NOT NULL,
    webhook_url    TEXT NOT NULL,
    webhook_secret TEXT NOT NULL,
    display_name   TEXT NOT NULL,
    color          TEXT NOT NULL,
    logo_digest    BLOB,
    logo           BLOB
);

CREATE TABLE tokens (
    digest      BLOB PRIMARY KEY,
    client_id   TEXT NOT NULL,
    token_epoch BIGINT NOT NULL,
    expires_at  BIGINT NOT NULL
) WITHOUT ROWID;
CREATE INDEX tokens_by_expiry ON tokens (expires_at);

-- A front holds the leases of its calls for as long as its beat goes on rising.
CREATE TABLE fronts (
    id   TEXT PRIMARY KEY,
    beat BIGINT NOT NULL
) WITHOUT ROWID;

-- One row for each idempotency key. Keys often repeat a document's reference, so only their digests are kept.
CREATE TABLE calls (
    client_id   TEXT NOT NULL,
    key_digest  BLOB NOT NULL,
    id          TEXT NOT NULL,
    batch       BIGINT NOT NULL,
    fingerprint BLOB NOT NULL,
    status      TEXT NOT NULL,
    price       BIGINT NOT NULL,
    expires_at  BIGINT NOT NULL,
    front_id    TEXT NOT NULL,
    lease       TEXT NOT NULL,
    takeovers   BIGINT NOT NULL,
    on_trial    BIGINT NOT NULL,
    documents   BIGINT NOT NULL,
    bytes       BIGINT NOT NULL,
    request_id  TEXT NOT NULL,
    items       TEXT NOT NULL,
    PRIMARY KEY (client_id, key_digest)
);
CREATE INDEX calls_pending ON calls (id) WHERE status = 'pending';
CREATE INDEX calls_by_expiry ON calls (expires_at) WHERE status <> 'pending';

-- Ids rise with time, so they also order a listing and bound it by date.
CREATE TABLE evidence (
    id               TEXT PRIMARY KEY,
    client_id        TEXT NOT NULL,
    status           TEXT NOT NULL,
    reference_digest BLOB,
    fingerprint      BLOB,
    edition          BLOB,
    completed_at     BIGINT NOT NULL DEFAULT 0,
    price            BIGINT NOT NULL DEFAULT 0,
    sha256           BLOB,
    size             BIGINT NOT NULL DEFAULT 0,
    pages            BIGINT NOT NULL DEFAULT 0,
    signed_at        BIGINT NOT NULL DEFAULT 0,
    level            TEXT NOT NULL DEFAULT ''
) WITHOUT ROWID;
CREATE INDEX evidence_by_client ON evidence (client_id, id);
CREATE INDEX evidence_by_reference ON evidence (client_id, reference_digest, id) WHERE reference_digest IS NOT NULL;
CREATE INDEX evidence_by_fingerprint ON evidence (client_id, fingerprint, id) WHERE fingerprint IS NOT NULL;
CREATE INDEX evidence_by_sha256 ON evidence (sha256) WHERE sha256 IS NOT NULL;

-- Users' facts live in the next two tables only. Their rows are appended and later emptied, never
-- enlarged or deleted: SQLite then never moves a row, and so leaves no copy that erasure would miss.
CREATE TABLE submissions (
    evidence_id TEXT PRIMARY KEY,
    reference   BLOB,
    document    BLOB
);

CREATE TABLE pdfs (
    evidence_id TEXT PRIMARY KEY,
    warnings    BLOB,
    content     BLOB
);

-- The primary key is the last guard against charging a call twice.
CREATE TABLE charges (
    call_id     TEXT NOT NULL,
    position    BIGINT NOT NULL,
    client_id   TEXT NOT NULL,
    evidence_id TEXT NOT NULL,
    cached      BIGINT NOT NULL,
    amount      BIGINT NOT NULL,
    day         TEXT NOT NULL,
    PRIMARY KEY (call_id, position)
) WITHOUT ROWID;

-- The sums of charges, written in the same transaction, so that a report does not slow as they grow.
CREATE TABLE usage_days (
    client_id TEXT NOT NULL,
    day       TEXT NOT NULL,
    documents BIGINT NOT NULL,
    cached    BIGINT NOT NULL,
    charged   BIGINT NOT NULL,
    PRIMARY KEY (client_id, day)
) WITHOUT ROWID;

CREATE TABLE outbox (
    id          TEXT PRIMARY KEY,
    client_id   TEXT NOT NULL,
    evidence_id TEXT NOT NULL,
    outcome     TEXT NOT NULL,
    cached      BIGINT NOT NULL,
    created_at  BIGINT NOT NULL,
    attempts    BIGINT NOT NULL,
    due_at      BIGINT NOT NULL
) WITHOUT ROWID;
CREATE INDEX outbox_by_due ON outbox (client_id, due_at);

CREATE TABLE roots (
    digest      BLOB PRIMARY KEY,
    certificate BLOB NOT NULL
);
