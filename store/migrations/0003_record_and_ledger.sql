-- A client's own secret is the credential that has the client's id. Scopes are the bits of a scope.Set.
CREATE TABLE credentials (
    id            TEXT PRIMARY KEY,
    client_id     TEXT NOT NULL,
    secret_digest BLOB NOT NULL,
    -- Rotating or revoking the credential, or disabling its client, raises this, which ends its tokens and links.
    epoch         BIGINT NOT NULL,
    scopes        BIGINT NOT NULL,
    label         TEXT NOT NULL DEFAULT '',
    revoked       BIGINT NOT NULL DEFAULT 0
) WITHOUT ROWID;
INSERT INTO credentials (id, client_id, secret_digest, epoch, scopes) SELECT id, id, secret_digest, token_epoch, 15 FROM clients;
ALTER TABLE clients DROP COLUMN secret_digest;
ALTER TABLE clients DROP COLUMN token_epoch;
ALTER TABLE tokens RENAME COLUMN client_id TO credential_id;
ALTER TABLE tokens RENAME COLUMN token_epoch TO epoch;
ALTER TABLE tokens ADD COLUMN scopes BIGINT NOT NULL DEFAULT 15;

CREATE TABLE links (
    digest        BLOB PRIMARY KEY,
    evidence_id   TEXT NOT NULL,
    credential_id TEXT NOT NULL,
    epoch         BIGINT NOT NULL,
    expires_at    BIGINT NOT NULL
) WITHOUT ROWID;
CREATE INDEX links_by_expiry ON links (expires_at);

CREATE TABLE brands (
    client_id    TEXT NOT NULL,
    name         TEXT NOT NULL,
    display_name TEXT NOT NULL,
    color        TEXT NOT NULL,
    -- A deleted brand stays for the calls whose ids sort before this, until they are finished. Empty while it exists.
    kept_before  TEXT NOT NULL,
    logo_digest  BLOB,
    logo         BLOB,
    PRIMARY KEY (client_id, name)
);
CREATE INDEX brands_deleted ON brands (kept_before) WHERE kept_before <> '';

ALTER TABLE clients ADD COLUMN keep_days BIGINT NOT NULL DEFAULT 0;
ALTER TABLE clients ADD COLUMN erase_after_days BIGINT NOT NULL DEFAULT 0;

ALTER TABLE evidence ADD COLUMN keep_until BIGINT NOT NULL DEFAULT 0;
ALTER TABLE evidence ADD COLUMN erase_after BIGINT NOT NULL DEFAULT 0;
-- When expiry is to erase it, unless it is held: never before keep_until. 0 for never, and once it is erased.
ALTER TABLE evidence ADD COLUMN due_at BIGINT NOT NULL DEFAULT 0;
-- When its hold was last placed, or 0 if it has none.
ALTER TABLE evidence ADD COLUMN held_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE evidence ADD COLUMN erased_at BIGINT NOT NULL DEFAULT 0;
CREATE INDEX evidence_due ON evidence (due_at) WHERE due_at > 0 AND held_at = 0;
CREATE INDEX evidence_by_status ON evidence (client_id, status, id);

-- One row, written by the first sweep. See expiry.go.
CREATE TABLE expiry (
    singleton    BIGINT PRIMARY KEY,
    swept_at     BIGINT NOT NULL,
    paused_until BIGINT NOT NULL,
    -- The time of the last sweep that was not paused.
    trusted_at   BIGINT NOT NULL
);

-- The title and the tags, as JSON. They share one column, so that emptying an older row, which lacks it, cannot enlarge it.
ALTER TABLE submissions ADD COLUMN labels BLOB;

-- Held evidence also has the blank tag, which no document can give.
CREATE TABLE tags (
    client_id   TEXT NOT NULL,
    digest      BLOB NOT NULL,
    evidence_id TEXT NOT NULL,
    PRIMARY KEY (client_id, digest, evidence_id)
) WITHOUT ROWID;

-- A reason may hold facts, so these rows too are appended and later emptied.
CREATE TABLE hold_reasons (
    evidence_id TEXT NOT NULL,
    reason      BLOB
);
CREATE INDEX hold_reasons_current ON hold_reasons (evidence_id) WHERE reason IS NOT NULL;

-- What the public page tells of a seal. Both are empty for evidence from earlier formats.
ALTER TABLE evidence ADD COLUMN sealer TEXT NOT NULL DEFAULT '';
ALTER TABLE evidence ADD COLUMN submitted_pages TEXT NOT NULL DEFAULT '';

-- A ledger's entries are the evidence that has a number. See ledger.go.
ALTER TABLE evidence ADD COLUMN number BIGINT NOT NULL DEFAULT 0;
ALTER TABLE evidence ADD COLUMN chain BLOB;
ALTER TABLE evidence ADD COLUMN committed_at BIGINT NOT NULL DEFAULT 0;
UPDATE evidence SET number = entered.number, committed_at = completed_at
FROM (
    SELECT id, ROW_NUMBER() OVER (PARTITION BY client_id ORDER BY completed_at, id) AS number FROM evidence WHERE sha256 IS NOT NULL
) entered WHERE evidence.id = entered.id;
CREATE UNIQUE INDEX evidence_by_number ON evidence (client_id, number) WHERE number > 0;

-- Each ledger's last entry, and the earliest time that its next may have.
CREATE TABLE ledgers (
    client_id  TEXT PRIMARY KEY,
    number     BIGINT NOT NULL,
    chain      BLOB,
    not_before BIGINT NOT NULL
) WITHOUT ROWID;
INSERT INTO ledgers (client_id, number, not_before)
SELECT c.id, COALESCE(MAX(e.number), 0), COALESCE(MAX(e.committed_at), 0)
FROM clients c LEFT JOIN evidence e ON e.client_id = c.id AND e.number > 0 GROUP BY c.id;
