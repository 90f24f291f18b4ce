CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO settings VALUES ('knowledge_base_id', lower(hex(randomblob(16))));

-- Each record as zlib-compressed JSON.
CREATE TABLE records (id TEXT PRIMARY KEY, record BLOB NOT NULL);

-- What ingest and linking need without decoding a record. The last three columns depend on other judgments.
CREATE TABLE judgments (
    id TEXT PRIMARY KEY,
    source TEXT NOT NULL,
    row INTEGER,
    content_hash TEXT NOT NULL,
    text_hash TEXT NOT NULL,
    model_version TEXT NOT NULL,
    case_number TEXT,
    court TEXT,
    province TEXT,
    date TEXT,
    initial_finality TEXT NOT NULL,
    finality TEXT,
    case_key TEXT,
    copy_key TEXT
);
CREATE INDEX judgments_by_case_number ON judgments (case_number);
CREATE INDEX judgments_by_text_hash ON judgments (text_hash);
CREATE INDEX judgments_by_case_key ON judgments (case_key);
CREATE INDEX judgments_by_model_version ON judgments (model_version);

-- The cases that a judgment says it reviews, whether they are stored or not.
CREATE TABLE reviewed_cases (reviewer_id TEXT NOT NULL, case_number TEXT NOT NULL, court TEXT, outcome TEXT);
CREATE INDEX reviewed_cases_by_reviewer ON reviewed_cases (reviewer_id);
CREATE INDEX reviewed_cases_by_case_number ON reviewed_cases (case_number);

-- The reviews whose two judgments are both stored.
CREATE TABLE reviews (
    reviewer_id TEXT, reviewed_id TEXT, outcome TEXT, PRIMARY KEY (reviewer_id, reviewed_id)
) WITHOUT ROWID;
CREATE INDEX reviews_by_reviewed ON reviews (reviewed_id);

-- Where each document without an id of its own was read. A NULL row is never replaced.
CREATE TABLE locations (judgment_id TEXT NOT NULL, source TEXT NOT NULL, row INTEGER, UNIQUE (judgment_id, source));
CREATE UNIQUE INDEX locations_by_source ON locations (source, row);

-- Judgments whose location now holds another document. The end of an ingest removes those with no other location.
CREATE TABLE replacements (
    judgment_id TEXT PRIMARY KEY, source TEXT NOT NULL, row INTEGER NOT NULL, replacement_id TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX replacements_by_source ON replacements (source, row);

-- The latest change to each id, removals included.
CREATE TABLE changes (sequence INTEGER PRIMARY KEY AUTOINCREMENT, judgment_id TEXT NOT NULL UNIQUE);

-- A random token for each transaction, so that a graph can tell this store from a copy that has diverged.
CREATE TABLE commits (sequence INTEGER PRIMARY KEY, token TEXT NOT NULL);
INSERT INTO commits VALUES (0, '');
