"""Show, export and compare results. This module only declares what the plugin offers."""

from cfcore import hookimpl


@hookimpl
def cfcore_report_formats() -> dict[str, str]:
    return {
        "terminal": "cfcore_report.terminal:TerminalTable",
        "html": "cfcore_report.page:Html",
        "notebook": "cfcore_report.notebook:Notebook",
        "junit": "cfcore_report.junit:JUnit",
        "csv": "cfcore_report.cases_csv:Csv",
        "markdown": "cfcore_report.tables.formats:Markdown",
        "latex": "cfcore_report.tables.formats:Latex",
        "pdf": "cfcore_report.figures.formats:Pdf",
        "svg": "cfcore_report.figures.formats:Svg",
        "png": "cfcore_report.figures.formats:Png",
    }


@hookimpl
def cfcore_commands() -> dict[str, str]:
    return {
        "run": "cfcore_report.commands:Run",
        "demo": "cfcore_report.commands:Demo",
        "report": "cfcore_report.saved_results:Report",
        "diff": "cfcore_report.commands:Diff",
    }


@hookimpl
def cfcore_backends() -> dict[str, str]:
    return {"results_folder": "cfcore_report.folder:ResultsFolder"}
