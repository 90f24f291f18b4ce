"""The error that every package raises for a problem that the user can fix."""


class KnowledgeBaseError(Exception):
    """The message is one line: the file or value, the cause, and the remedy."""
