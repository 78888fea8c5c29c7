"""The one exception that users are meant to see."""


class RcpError(ValueError):
    """A request that cannot be met. The message says why, and what to do about it."""
