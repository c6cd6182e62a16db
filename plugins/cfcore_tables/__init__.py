"""Read tables from CSV, TSV, xlsx, JSON Lines and Parquet files. This module only declares what the plugin offers."""

from cfcore import hookimpl


@hookimpl
def cfcore_readers() -> dict[str, str]:
    return {
        "csv": "cfcore_tables.readers:Csv",
        "tsv": "cfcore_tables.readers:Tsv",
        "txt": "cfcore_tables.readers:Tsv",
        "xlsx": "cfcore_tables.readers:Workbook",
        "xlsm": "cfcore_tables.readers:Workbook",
        "jsonl": "cfcore_tables.readers:JsonLines",
        "ndjson": "cfcore_tables.readers:JsonLines",
        "parquet": "cfcore_tables.parquet:Parquet",
    }
