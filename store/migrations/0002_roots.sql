-- A forgotten root keeps its row, so that a front which still has its key does not bring it back.
ALTER TABLE roots ADD COLUMN status TEXT NOT NULL DEFAULT 'accepted';

-- One row, written when it is first needed.
CREATE TABLE installation (
    singleton BIGINT PRIMARY KEY,
    id        TEXT NOT NULL
);
