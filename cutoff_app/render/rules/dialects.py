"""The dialects of SQL that can be written, and what each does differently to a rule."""

from metrics_core.base import InputError, listing, msg, quoted

RUN = {
    "postgres": "PostgreSQL",
    "mysql": "MySQL, MariaDB",
    "sqlite": "SQLite",
    "duckdb": "DuckDB",
    "spark": "Spark",
}
"""The tests run these, and compare every row."""
OFFERED = RUN | {
    "athena": "Athena",
    "bigquery": "BigQuery",
    "clickhouse": "ClickHouse",
    "databricks": "Databricks",
    "oracle": "Oracle",
    "redshift": "Redshift",
    "snowflake": "Snowflake",
    "tsql": "SQL Server",
    "teradata": "Teradata",
    "trino": "Trino",
}
_OTHERS = (
    "doris dremio drill druid dune exasol fabric hive materialize presto risingwave spark2 "
    "starrocks"
)
NAMES = sorted([*OFFERED, *_OTHERS.split()])
_ALIASES = {"postgresql": "postgres", "mariadb": "mysql", "sqlserver": "tsql", "mssql": "tsql"}

STANDARD = ""
STANDARD_CAUTION = msg(
    "This is standard SQL, which some databases refuse, such as MySQL and Spark. For those, ask "
    "for their dialect."
)

KEEP_REALS = {"bigquery", "duckdb", "exasol", "snowflake", "sqlite"}
"""These have no four-byte float, or compare one in its own precision. The rest widen it."""
SHORT_TEXT = {STANDARD, "fabric", "mysql", "tsql"}
"""They may write a number with six digits only."""
EXPONENT_TEXT = {STANDARD, "athena", "dune", "presto", "trino"}
"""They may write the double 3 as 3.0E0."""
NO_REGEX = {STANDARD, "fabric", "sqlite", "teradata", "tsql"}
TRIM_MORE = {STANDARD, "bigquery", "duckdb"}
"""Their plain TRIM takes off other spaces too, such as the no-break one."""
QUALIFY_STAR = {"exasol", "oracle", "teradata"}
UNSIZED = {"databricks", "duckdb", "hive", "postgres", "spark", "spark2", "sqlite"}
"""Their text needs no length."""
MICROSOFT = {"fabric", "tsql"}
FOLD_NAMES = {"exasol", "oracle", "postgres", "redshift", "snowflake"}
"""They change the case of a name that is not in quotes."""


def caution(dialect: str) -> str:
    """What to warn of before this dialect is run, if anything."""
    if dialect == STANDARD:
        return STANDARD_CAUTION
    if dialect in RUN:
        return ""
    return msg("This dialect has not been tested on its database. Run the check query first.")


def dialect_named(name: str | None) -> str:
    """SQLGlot's name for what was typed. Raises `InputError` if it is unknown."""
    typed = (name or "").strip().lower()
    if (found := _ALIASES.get(typed, typed)) in (STANDARD, *NAMES):
        return found
    raise InputError(
        msg(
            "{name} is not a dialect of SQL that can be written. Choose from {names}.",
            name=quoted(name),
            names=listing(NAMES, len(NAMES)),
        )
    )
