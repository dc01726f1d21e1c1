"""The store's tables, as the steps that lead from each version to the next."""

MIGRATIONS = (
    """
CREATE TABLE projects (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, position INTEGER NOT NULL, revision TEXT NOT NULL,
    edits TEXT NOT NULL, used REAL NOT NULL);
CREATE TABLE states (
    project TEXT REFERENCES projects ON DELETE CASCADE, position INTEGER, body TEXT NOT NULL,
    PRIMARY KEY (project, position));
CREATE TABLE shares (
    id TEXT PRIMARY KEY, project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    body TEXT NOT NULL, made REAL NOT NULL);
CREATE TABLE files (
    project TEXT REFERENCES projects ON DELETE CASCADE, digest TEXT, size INTEGER NOT NULL,
    PRIMARY KEY (project, digest))
""",
    # Version 1 let no file stay that it had not written, so those that it names are its own.
    """
ALTER TABLE projects ADD COLUMN owner TEXT;
ALTER TABLE projects ADD COLUMN days REAL;
ALTER TABLE projects ADD COLUMN waits TEXT;
CREATE INDEX projects_by_owner ON projects (owner);
CREATE TABLE owners (browser TEXT PRIMARY KEY);
CREATE TABLE written (name TEXT PRIMARY KEY);
INSERT INTO written SELECT DISTINCT digest FROM files
""",
)
STORE_VERSION = len(MIGRATIONS)
