-- Format version 1. A later format must open this one whole, unchanged or through a migration.

CREATE TABLE runs (
  run INTEGER PRIMARY KEY,
  input TEXT NOT NULL,    -- the file's name, or "standard input"
  settings TEXT NOT NULL, -- SHA-256 of the flags and of the files that they name
  started TEXT NOT NULL,  -- UTC, as RFC 3339
  finished TEXT           -- null while it runs, and if it was stopped
) STRICT;

CREATE TABLE rows (
  run INTEGER NOT NULL REFERENCES runs,
  line INTEGER NOT NULL,
  id TEXT,                -- as JSON; null if the line is not a row
  verdict TEXT NOT NULL,
  retries INTEGER NOT NULL,
  attempts TEXT,          -- JSON; null if the first reply was accepted untouched
  dead_letter TEXT,       -- null if the row was accepted
  PRIMARY KEY (run, line)
) STRICT, WITHOUT ROWID;

CREATE TABLE answers (
  question BLOB PRIMARY KEY, -- SHA-256 of the settings, the row, the attempt's number and the prompt
  settings TEXT NOT NULL,
  reply BLOB,
  failure TEXT               -- in place of a reply; kept only until a run finishes
) STRICT;

CREATE TABLE field_values (
  run INTEGER NOT NULL REFERENCES runs,
  path TEXT NOT NULL,     -- a JSON Pointer, with * for each index
  value TEXT NOT NULL,    -- as JSON
  count INTEGER NOT NULL,
  PRIMARY KEY (run, path, value)
) STRICT, WITHOUT ROWID;
