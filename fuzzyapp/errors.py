"""The one error that users see."""


class DataError(ValueError):
    """Bad data or a bad setting. The message is plain text and names the cause."""
