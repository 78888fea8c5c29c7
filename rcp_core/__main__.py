"""`python -m rcp_core` is `rcp`."""

import sys

from rcp_core.cli import main

if __name__ == "__main__":
    sys.exit(main())
