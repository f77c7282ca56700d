"""The errors that senseir raises on purpose. Each names the fault and the remedy."""


class SenseirError(Exception):
    """Base of all our errors. The command prints one without a traceback."""


class UsageError(SenseirError, ValueError):
    """An argument or option is wrong. The command exits with 2."""


class DataError(SenseirError, ValueError):
    """An input is wrong. The command exits with 1."""

    @classmethod
    def at(cls, source: object, line: int | None, fault: str, remedy: str) -> "DataError":
        return cls(f"{place(source, line)}: {fault}. {remedy}")


class StorageError(SenseirError):
    """An index is missing, locked, in the way or cannot be written."""


class DamagedIndexError(StorageError):
    """An index's files are not as they were written."""


class OlderFormatError(StorageError):
    """An index must be migrated before it can be read. Index.open does that."""


class MissingExtraError(SenseirError, ImportError):
    """A feature needs an optional dependency."""


def place(source: object, line: int | None) -> str:
    return f"{source}, line {line}" if line else str(source)
