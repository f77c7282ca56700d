"""Results that can say what was added to their query."""

from dataclasses import dataclass
from typing import Any

from senseir.search.results.hits import Results


@dataclass(eq=False, repr=False, kw_only=True)
class ExpandedResults(Results):
    own_rows: int  # of the terms; the added ones follow

    @property
    def added_words(self) -> list[str]:
        """Strongest first."""
        return self.reading.words[self.own_rows :]

    @property
    def notes(self) -> list[str]:
        if not self.added_words:
            return super().notes
        warning = " A hit may hold none of the query's own words." if self.own_rows else ""
        return [*super().notes, f"Added related words: {', '.join(self.added_words)}.{warning}"]

    def to_json(self, explain: bool = False) -> dict[str, Any]:
        return super().to_json(explain) | {"added_words": self.added_words}
