"""Results as files to take away."""

from rcp_core.export.spreadsheet import write_table
from rcp_core.export.writing import check_outputs, write_whole

__all__ = ["check_outputs", "write_table", "write_whole"]
