"""Real programs to run a rule in. Each takes cases by name, and returns their rows by name."""

import os
import re
import shutil
import socket
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import duckdb
import openpyxl
import pytest

TYPES = {"double": "DOUBLE PRECISION", "real": "REAL", "int": "INTEGER", "bool": "BOOLEAN"}


def as_written(names, rows):
    """The added columns, as `apply` writes them."""
    cells = (tuple("" if cell is None else str(cell) for cell in row[-3:]) for row in rows)
    return [tuple(names[-3:]), *cells]


def program(name, *folders):
    path = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
    return shutil.which(name, path=path) or pytest.skip(f"{name} is not installed")


def selected(cursor, cases, dialect, *, mark="?", quote='"', types=TYPES, rename=str, refusal=()):
    """With a `refusal`, standard SQL is run too, and must raise that or give the same rows."""

    def run(query):
        cursor.execute(query)
        return cursor.fetchall()

    def decided(case, dialect):
        rows = sorted(run(case.text.sql(dialect)), key=lambda row: row[0])
        written = as_written([column[0] for column in cursor.description], rows)
        assert list(run(case.text.check_query(dialect))) == [], name
        return written

    found = {}
    for name, case in cases.items():
        columns = case.in_database
        declared = (
            f"{quote}{rename(header).replace(quote, 2 * quote)}{quote} {types.get(kind, 'TEXT')}"
            for header, (kind, _) in columns.items()
        )
        cursor.execute("DROP TABLE IF EXISTS predictions")
        cursor.execute(f"CREATE TABLE predictions ({', '.join(declared)})")
        rows = list(zip(*(cells for _, cells in columns.values()), strict=True))
        marks = ", ".join([f"({', '.join([mark] * len(columns))})"] * len(rows))
        cursor.execute(f"INSERT INTO predictions VALUES {marks}", [c for row in rows for c in row])
        found[name] = decided(case, dialect)
        if refusal:
            with suppress(refusal):
                assert decided(case, None) == found[name], name
    return found


def in_sqlite(cases, dialect="sqlite"):
    with closing(sqlite3.connect(":memory:")) as database:
        return selected(database.cursor(), cases, dialect)


def in_duckdb(cases, dialect="duckdb"):
    with duckdb.connect() as database:
        return selected(database, cases, dialect)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def server_folder():
    """And how to run a server in it, since neither will run as root."""
    with tempfile.TemporaryDirectory() as folder:
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)
        yield folder, {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL}


@contextmanager
def connected(command, how, connect, refusal):
    server = subprocess.Popen(command, **how)
    try:
        deadline = time.monotonic() + 120
        while True:
            try:
                connection = connect()
                break
            except refusal:
                if server.poll() is not None or time.monotonic() > deadline:
                    raise
                time.sleep(0.1)
        with closing(connection):
            yield connection
    finally:
        server.terminate()
        server.wait()


def in_postgres(cases):
    driver = pytest.importorskip("pg8000.dbapi")
    initdb = Path(program("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin"))))
    with server_folder() as (folder, how):
        setup = ["-D", "data", "-U", "test", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "-N"]
        subprocess.run([initdb, *setup], check=True, **how)
        port = free_port()
        options = ["-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", folder, "-F"]

        def connect():
            return driver.connect("test", "127.0.0.1", "postgres", port)

        with connected([initdb.with_name("postgres"), *options], how, connect, driver.Error) as db:
            db.autocommit = True
            return selected(db.cursor(), cases, "postgres", mark="%s", refusal=driver.Error)


def in_mariadb(cases):
    driver = pytest.importorskip("pymysql")
    mariadbd = program("mariadbd", "/usr/sbin")
    with server_folder() as (folder, how):
        port = free_port()
        options = [f"--datadir={folder}", f"--socket={folder}/socket", f"--tmpdir={folder}"]
        options += ["--bind-address=127.0.0.1", f"--port={port}", "--skip-grant-tables"]
        options += ["--skip-innodb", "--default-storage-engine=MyISAM", "--skip-sync-frm"]

        def connect():
            return driver.connect(host="127.0.0.1", port=port, charset="utf8mb4")

        with connected([mariadbd, "--no-defaults", *options], how, connect, driver.Error) as db:
            cursor = db.cursor()
            cursor.execute("CREATE DATABASE rules CHARACTER SET utf8mb4")
            cursor.execute("USE rules")
            types = TYPES | {"real": "FLOAT"}
            how = {"mark": "%s", "quote": "`", "types": types, "rename": str.rstrip}
            return selected(cursor, cases, "mysql", **how, refusal=driver.Error)


def in_spark(cases):
    sql = pytest.importorskip("pyspark.sql")
    errors = pytest.importorskip("pyspark.errors")
    program("java")
    types = {"double": "DOUBLE", "real": "FLOAT", "int": "INT", "bool": "BOOLEAN", "text": "STRING"}
    with tempfile.TemporaryDirectory() as folder:
        settings = {"spark.ui.enabled": "false", "spark.sql.warehouse.dir": folder}
        settings |= {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}
        # A short run spends most of its time compiling code that it never gains from.
        settings["spark.driver.extraJavaOptions"] = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
        settings["spark.sql.codegen.factoryMode"] = "NO_CODEGEN"
        spark = sql.SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
        try:
            found = {}
            for name, case in cases.items():
                columns = case.in_database
                rows = zip(*(cells for _, cells in columns.values()), strict=True)
                values = ", ".join(f"({', '.join(map(_spark_text, row))})" for row in rows)
                typed = ", ".join(
                    f"CAST(col{place} AS {types[kind]}) AS `{header.replace('`', '``')}`"
                    for place, (header, (kind, _)) in enumerate(columns.items(), 1)
                )
                spark.sql(f"SELECT {typed} FROM VALUES {values}").createOrReplaceTempView(
                    "predictions"
                )
                result = spark.sql(case.text.sql("spark"))
                found[name] = as_written(result.columns, result.collect())
                with pytest.raises(errors.ParseException):
                    spark.sql(case.text.sql())
            for name in ("groups", "a range of sums", "confidence"):  # each query is slow here
                assert spark.sql(cases[name].text.check_query("spark")).collect() == [], name
            return found
        finally:
            spark.stop()


def _spark_text(cell):
    escaped = str(cell).replace("\\", "\\\\").replace("'", "\\'")
    return "NULL" if cell is None else f"'{escaped}'"


def as_typed(cell):
    """A spreadsheet holds a plain number as one, whatever else is in its column."""
    return float(cell) if isinstance(cell, str) and re.fullmatch(r"-?\d+(\.\d+)?", cell) else cell


def in_libreoffice(cases):
    """A sheet for each case, with the formulas filled down beside the cells that they name."""
    soffice, book = program("soffice"), openpyxl.Workbook()
    for case in cases.values():
        sheet, formulas = book.create_sheet(), case.text.excel()
        columns = [case.in_database[header][1] for header in case.text.excel_cells().values()]
        sheet.append([*case.text.excel_cells().values(), *case.applied[0]])
        for line, cells in enumerate(zip(*columns, strict=True), 2):
            filled = (re.sub(r"\b([A-E])2\b", rf"\g<1>{line}", one) for one in formulas.values())
            sheet.append([*map(as_typed, cells), *filled])
    with tempfile.TemporaryDirectory() as folder:
        book.save(file := Path(folder, "rules.xlsx"))
        options = [f"-env:UserInstallation={Path(folder, 'profile').as_uri()}", "--headless"]
        options += ["--convert-to", "xlsx", "--outdir", Path(folder, "out")]
        subprocess.run([soffice, *options, file], check=True, capture_output=True, timeout=300)
        worked = openpyxl.load_workbook(Path(folder, "out", file.name), data_only=True)
    rows = (list(sheet.values) for sheet in worked.worksheets[1:])
    return {name: as_written(own[0], own[1:]) for name, own in zip(cases, rows, strict=True)}


def in_python(cases):
    found = {}
    for name, case in cases.items():
        exec(case.text.python(), names := {})
        inputs = case.text.program.inputs.values()
        read = ["s"] if case.unpacked else inputs
        rows = zip(*(case.stored[header][1] for header in read), strict=True)
        answers = [tuple(names["decide"](*row).values()) for row in rows]
        found[name] = as_written(case.applied[0], answers)
    return found
