"""Where the app's files are."""

from pathlib import Path


def app_folder() -> Path:
    """Return the folder of the app: inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    return bundled if (bundled := package / "_app").exists() else package.parent
