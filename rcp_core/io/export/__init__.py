"""Results as files to take away."""

from rcp_core.base.writing import check_outputs, write_whole
from rcp_core.io.export.spreadsheet import write_table

__all__ = ["check_outputs", "write_table", "write_whole"]
