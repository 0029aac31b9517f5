-- Format 1. A change here needs a new version and a migration from this one.
CREATE TABLE employees (
    id      TEXT    NOT NULL COLLATE NOCASE PRIMARY KEY,
    balance INTEGER NOT NULL CHECK (balance >= 0)
) STRICT, WITHOUT ROWID;

CREATE TABLE leave_days (
    employee_id TEXT NOT NULL COLLATE NOCASE REFERENCES employees (id),
    day         TEXT NOT NULL, -- YYYY-MM-DD
    PRIMARY KEY (employee_id, day)
) STRICT, WITHOUT ROWID;
