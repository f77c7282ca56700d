"""A snapshot as it looks to a request that may see only some of its documents."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from senseir.arrays import Bools
from senseir.storage.snapshot import Masks, Snapshot


class VisibleSnapshot(Snapshot):
    """The hidden documents count as deleted. Addresses and files are those of the whole snapshot."""

    def __init__(self, whole: Snapshot, visible: Sequence[Bools]) -> None:
        """`visible` marks live documents, by segment."""
        super().__init__(whole.folder, whole.manifest, whole)
        self.segments = [replace(one, live=marks) for one, marks in zip(whole.segments, visible, strict=True)]
        self.analyzer, self.model = whole.analyzer, whole.model

    @cached_property
    def live(self) -> Masks:
        return Masks([segment.live for segment in self.segments], list_excluded=True)
