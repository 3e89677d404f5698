"""The library's schema. A released script is never changed: a new format appends a migration."""

from strive_desktop.ranking.document import ACTION_THRESHOLD

APPLICATION_ID = int.from_bytes(b"Strv")

# Whether a row of `messages` counts as action mail. Stored columns depend on it, so a change of
# this condition or of `ACTION_THRESHOLD` needs a migration.
IS_ACTION = f"rank >= {ACTION_THRESHOLD}"

_FORMAT_1 = f"""
-- User data. It refers to messages by fingerprint, so it survives their deletion.
CREATE TABLE marks (fingerprint BLOB PRIMARY KEY, message_id TEXT, marks TEXT NOT NULL)
    WITHOUT ROWID;
CREATE TABLE rules (address TEXT PRIMARY KEY, action INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE addresses (email TEXT PRIMARY KEY, own INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE settings (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- Message locations. A copy has one row for each of its folders or Gmail labels.
CREATE TABLE sources (id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB NOT NULL UNIQUE);
CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    source INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    path BLOB NOT NULL,
    size INTEGER NOT NULL DEFAULT 0,
    modified_ns INTEGER NOT NULL DEFAULT 0,
    UNIQUE (source, path)
);
CREATE TABLE copies (
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    digest INTEGER NOT NULL,
    folder TEXT NOT NULL,
    member BLOB NOT NULL,
    offset INTEGER NOT NULL,
    flags INTEGER NOT NULL,
    message_id TEXT,
    message INTEGER NOT NULL,
    PRIMARY KEY (file, digest, folder)
) WITHOUT ROWID;
CREATE INDEX copies_by_message ON copies (message);
CREATE INDEX copies_by_folder ON copies (folder, message);

-- The columns that lists filter and sort by. The table is narrow so that they read few pages.
CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source INTEGER NOT NULL,
    thread INTEGER NOT NULL,
    flags INTEGER NOT NULL,
    mine INTEGER NOT NULL,
    present INTEGER NOT NULL DEFAULT 1,
    fingerprint BLOB NOT NULL UNIQUE,
    date INTEGER NOT NULL,
    sender TEXT NOT NULL,
    mailing_list TEXT NOT NULL,
    signals INTEGER NOT NULL,
    attached INTEGER NOT NULL,
    readable INTEGER NOT NULL,
    to_self INTEGER NOT NULL,
    topic INTEGER,
    loose_reply INTEGER NOT NULL,
    model INTEGER NOT NULL,
    score REAL NOT NULL,
    label INTEGER,
    verdict INTEGER,
    done INTEGER NOT NULL,
    snoozed INTEGER NOT NULL,
    due TEXT,
    -- The score, shifted above 1 or below 0 where `verdict` overrides it.
    rank REAL GENERATED ALWAYS AS (score + coalesce(4 * verdict - 2, 0)) STORED,
    open INTEGER GENERATED ALWAYS AS ({IS_ACTION} AND NOT done AND (present OR label IS 1)) STORED
);
CREATE INDEX messages_by_date ON messages (date);
CREATE INDEX messages_by_rank ON messages (rank, date);
CREATE INDEX messages_by_thread ON messages (thread, mine, date);
CREATE INDEX open_by_thread ON messages (mine, thread, date, rank, due, snoozed, open) WHERE open;
CREATE INDEX done_by_date ON messages (date) WHERE done;

CREATE TABLE bodies (
    id INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    message_id TEXT,
    sender_name TEXT NOT NULL,
    subject TEXT NOT NULL,
    utc_offset INTEGER NOT NULL,
    unreadable TEXT,
    recipients TEXT NOT NULL,
    segments BLOB NOT NULL,
    sentences BLOB NOT NULL,
    forwarded INTEGER NOT NULL,
    text TEXT NOT NULL,
    extras TEXT NOT NULL
);
CREATE TABLE scores (
    id INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    asks TEXT NOT NULL,
    sentence_scores BLOB NOT NULL
);
CREATE TABLE readings (
    id INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    starter TEXT NOT NULL,
    reading BLOB NOT NULL
);
CREATE TABLE thread_keys (key INTEGER PRIMARY KEY, thread INTEGER NOT NULL);
CREATE INDEX keys_by_thread ON thread_keys (thread);

-- Words are indexed unstemmed, so that every prefix of a word finds it as the user types.
CREATE VIRTUAL TABLE search USING fts5 (
    subject, sender, recipients, authored, rest,
    content = '', tokenize = 'unicode61 remove_diacritics 2'
);
INSERT INTO search (search, rank) VALUES ('hashsize', 16777216), ('automerge', 8);

-- One row: the current model. A message whose `model` differs has a stale score.
CREATE TABLE models (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    starter TEXT NOT NULL,
    revision INTEGER NOT NULL,
    labels INTEGER NOT NULL,
    personal BLOB
);
"""

MIGRATIONS = (_FORMAT_1,)
