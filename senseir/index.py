"""The public face of an index."""

import threading
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from senseir.arguments import (
    checked_folder,
    checked_list,
    checked_request,
    checked_senses,
    checked_switch,
    checked_text,
    checked_whole,
)
from senseir.errors import UsageError
from senseir.filtering.advice import filter_advice
from senseir.filtering.conditions import Filter
from senseir.filtering.deletion import ids_to_delete
from senseir.formats.document import Document
from senseir.formats.io.files import FilePath
from senseir.indexing.arguments import Documents, Ids, as_documents
from senseir.indexing.migration import open_current
from senseir.lexicon import rankings
from senseir.lexicon.annotation import Tag, TaggedDocument
from senseir.lexicon.concordance import Concordance
from senseir.lexicon.word_senses import WordSenses
from senseir.search import completion, searcher
from senseir.search.concordance import concordance, find_matches
from senseir.search.options import (
    BOOST_WEIGHT,
    Fusion,
    Mode,
    RankingOptions,
    Similarity,
    Unit,
    search_options,
)
from senseir.search.query.synonyms import SynonymSource
from senseir.search.reader import Reader
from senseir.search.request import Query
from senseir.search.rerankers import Reranker, checked_reranker
from senseir.search.results.results import Results
from senseir.search.results.stored_passages import require, stored_document
from senseir.senses.settings import SenseSettings
from senseir.storage.fit import FIT
from senseir.storage.snapshot import Snapshot
from senseir.storage.summary import summarise
from senseir.text.analyzer import Analyzer

if TYPE_CHECKING:
    from senseir.fitting.fit import FitReport
    from senseir.fitting.judgments import Log, Topics
    from senseir.formats.trec.matching import QrelsLike
    from senseir.indexing.sync.files import Files
    from senseir.indexing.writer import Writer
    from senseir.lexicon.editing.editor import Preview, SenseEditor
    from senseir.lexicon.editing.examples import Example
    from senseir.search.encoding.encoder import Encoder, Text


class Revision:
    """What Index.revision() gives. `add` and `delete` take and return what those of Index do."""

    def __init__(self, writer: "Writer") -> None:
        self._writer = writer

    def add(self, documents: "Documents | Files", **resources: Any) -> int:
        return self._writer.add(documents, **resources)

    def delete(self, ids: Ids | None = None, *, filter: Filter | None = None, purge: bool = False) -> int:
        purge, writer = checked_switch("purge", purge), self._writer
        return writer.delete(ids_to_delete(writer.snapshot, ids, filter, writer.notes), purge=purge)


class Index:
    """One commit of an index; threads may share it. Its own changes and refresh() move it to the latest."""

    def __init__(self, snapshot: Snapshot) -> None:
        if not isinstance(snapshot, Snapshot):
            raise UsageError("Call Index.open(path), or Index.build(documents, path).")
        self.reader = Reader(snapshot)
        self.notes: list[str] = []  # from the last build or change
        self._changing = threading.RLock()

    @classmethod
    def open(cls, path: FilePath) -> "Index":
        """An index of an older format is first migrated, once."""
        snapshot, notes = open_current(checked_folder(path).absolute())
        index = cls(snapshot)
        index.notes = notes
        return index

    @classmethod
    def build(
        cls,
        documents: "Documents | Files",
        path: FilePath,
        *,
        senses: SenseSettings | str | bool | None = True,
        language: str = "en",
        stem: bool = True,
        stop_words: Iterable[str] | None = None,
        tokenized: bool = False,
        labelled: FilePath | None = None,
        thesaurus: FilePath | None = None,
        seed: int = 0,
        overwrite: bool = False,
        provisional: bool = False,
        cluster: Any = None,
        **resources: Any,
    ) -> "Index":
        """Index {"id", "text", "title"?, other fields} records, read once, under one atomic commit.

        `senses` is settings, a preset's name, or False for words only. The resources are `threads`,
        `memory` (bytes) and `progress`. `provisional` senses are learned again whenever the index doubles.
        With `tokenized`, only white space divides the words of documents and queries.
        `cluster` is a Dask scheduler's address or a distributed.Client; its workers read Files themselves.
        """
        from senseir.indexing.build import build
        from senseir.indexing.recipe import Recipe
        from senseir.indexing.resources import Resources
        from senseir.indexing.supervision.training import read_supervision
        from senseir.indexing.sync.files import Files

        if stop_words is not None:
            stop_words = [
                checked_text("A stop word", word) for word in checked_list("stop_words", stop_words)
            ]
        stem, tokenized = checked_switch("stem", stem), checked_switch("tokenized", tokenized)
        overwrite = checked_switch("overwrite", overwrite)
        analyzer = Analyzer(checked_text("The language", language), stem, stop_words, tokenized)
        if (labelled or thesaurus) and not senses:
            raise UsageError("Labels and a thesaurus name senses, so they cannot be used with senses off.")
        recipe = Recipe(
            analyzer=analyzer,
            senses=checked_senses(senses),
            seed=checked_whole("seed", seed, highest=2**32 - 1),
            supervision=read_supervision(labelled, thesaurus, analyzer),
            provisional=checked_switch("provisional", provisional),
        )
        records = documents if isinstance(documents, Files) else as_documents(documents)
        notes = build(checked_folder(path), records, recipe, Resources.of(resources), overwrite, cluster)
        index = cls.open(path)
        index.notes = notes
        return index

    def __repr__(self) -> str:
        return f"Index({str(self.path)!r}, documents={len(self)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Index.open, (self.path,)

    @property
    def snapshot(self) -> Snapshot:
        return self.reader.snapshot

    @property
    def path(self) -> Path:
        return self.snapshot.folder

    def refresh(self) -> bool:
        """Move to the latest commit, and say whether there was a newer one. Earlier results stay valid."""
        known = self.snapshot
        latest = Snapshot.open(known.folder, known)
        if latest is not known:
            self.reader = Reader(latest)
        return latest is not known

    def info(self) -> dict[str, Any]:
        return summarise(self.snapshot)

    def check(self, **resources: Any) -> None:
        """Verify the latest commit as it is on disk now. A DamagedIndexError names the faulty file."""
        from senseir.indexing.resources import Resources
        from senseir.indexing.verification import check

        check(Snapshot.open(self.path), Resources.of(resources))

    # Documents

    def __len__(self) -> int:
        return self.snapshot.document_count

    def __contains__(self, document_id: object) -> bool:
        return self.snapshot.address_of(str(document_id)) is not None

    def get(self, document_id: str | int, *, filter: Filter | None = None) -> dict[str, Any] | None:
        """Return the stored document, or None if none that passes the filter has this id.

        For a passage's id, ID#NUMBER, the record has that id and the passage's text.
        """
        document = stored_document(self.reader.under(filter), str(document_id))
        return None if document is None else _as_record(document)

    def documents(self) -> Iterator[dict[str, Any]]:
        return map(_as_record, self.snapshot.documents())

    # Searching

    def search(
        self,
        query: Query,
        k: int = 10,
        *,
        offset: int = 0,
        filter: Filter | None = None,
        sort: str | Sequence[str] | None = None,
        collapse: str | None = None,
        per_group: int = 1,
        boost: str | None = None,
        boost_weight: float = BOOST_WEIGHT,
        plain: bool = False,
        correct: bool | None = None,
        as_you_type: bool = False,
        synonyms: SynonymSource | None = None,
        relevant: Ids | None = None,
        mode: Mode | None = None,
        unit: Unit = "document",
        similarity: Similarity = "bm25",
        fusion: Fusion = "score",
        k1: float = 1.2,
        b: float = 0.75,
        sense_weight: float = 1.0,
        title_weight: float = 1.0,
        field_weights: Mapping[str, float] | None = None,
        diversify: bool = False,
        without: str | Collection[str] = "",
        min_confidence: float = 0.0,
        reranker: Reranker | None = None,
        reranker_depth: int = 20,
        reranker_weight: float | None = None,
    ) -> Results:
        """Return the best k hits after the first `offset`, or with `sort` the first by some fields.

        `collapse` keeps `per_group` hits for each value of a field, and `boost` lifts hits by a number or a
        date. `plain` turns the query syntax off. `correct` says whether to correct typos, which word mode
        does only if asked. `relevant` names documents to find more of. `reranker` takes the query and the
        first hits' best passages, and returns their scores.

        The default `mode` is "context". It is "expanded" with `relevant`, and "combined" with rank-sum
        `fusion`. docs/reference/searching.md describes the options that follow it.
        """
        reader, depth = self.reader.under(filter), checked_whole("k", k) + checked_whole("offset", offset)
        ranking = {
            "mode": mode, "unit": unit, "similarity": similarity, "fusion": fusion, "k1": k1, "b": b,
            "sense_weight": sense_weight, "title_weight": title_weight, "field_weights": field_weights,
            "diversify": diversify, "without": without, "min_confidence": min_confidence,
            "reranker_depth": reranker_depth, "reranker_weight": reranker_weight,
        }  # fmt: skip
        request = checked_request(
            reader, depth, ranking, sort=sort, collapse=collapse, per_group=per_group, boost=boost,
            boost_weight=boost_weight, plain=plain, correct=correct, as_you_type=as_you_type,
            synonyms=synonyms, relevant=relevant, reranker=reranker,
        )  # fmt: skip
        is_blank = isinstance(query, str) and not query.strip()
        [results] = searcher.search(reader, [query], request.browsing(bool(filter)) if is_blank else request)
        return (results.after(offset) if k else results.select(slice(0))) if offset else results

    def search_many(
        self,
        queries: Iterable[Query],
        k: int = 1000,
        *,
        threads: int = 1,
        filter: Filter | None = None,
        sort: str | Sequence[str] | None = None,
        collapse: str | None = None,
        per_group: int = 1,
        boost: str | None = None,
        boost_weight: float = BOOST_WEIGHT,
        plain: bool = False,
        correct: bool = False,
        synonyms: SynonymSource | None = None,
        reranker: Reranker | None = None,
        **options: Unpack[RankingOptions],
    ) -> list[Results]:
        """Return what search() would for each query, in order, and faster. Typos stay, unless asked."""
        reader, listed = self.reader.under(filter), list(checked_list("queries", queries))
        request = checked_request(
            reader, checked_whole("k", k), {**options}, sort=sort, collapse=collapse, per_group=per_group,
            boost=boost, boost_weight=boost_weight, plain=plain, correct=correct, synonyms=synonyms,
            reranker=reranker,
        )  # fmt: skip
        return searcher.search_many(reader, listed, request, checked_whole("threads", threads, lowest=1))

    def explain_filter(self, filter: Filter | None, *, within: Filter | None = None) -> list[str]:
        """Say what may be wrong with a filter. This describes any document that passes `within`."""
        return filter_advice(self.reader.fields.under(within), filter)

    def complete(self, prefix: str, k: int = 10, *, filter: Filter | None = None) -> list[str]:
        """Return words, phrases and titles that start like this, likeliest first."""
        reader = self.reader.under(filter).visible
        return completion.complete(reader, checked_text("A prefix", prefix), checked_whole("k", k))

    # Senses

    def senses(self, word: str, *, filter: Filter | None = None) -> WordSenses:
        """Return the senses of a word in any inflection or case. The list is empty if it has none."""
        return WordSenses(self.reader.under(filter).visible.lexicon, checked_text("A word", word))

    def ambiguous_words(self, k: int = 20, *, filter: Filter | None = None) -> list[rankings.RankedWord]:
        """Return the words whose senses are most distinct."""
        return rankings.ambiguous_words(self.reader.under(filter).visible.lexicon, checked_whole("k", k))

    def shifting_words(
        self, field: str, k: int = 20, *, filter: Filter | None = None
    ) -> list[rankings.RankedWord]:
        """Return the words whose senses change most with a field's values."""
        return rankings.shifting_words(
            self.reader.under(filter).visible.lexicon,
            checked_text("A field's name", field),
            checked_whole("k", k),
        )

    def concordance(
        self, query: str, *, filter: Filter | None = None, sort: str | None = None
    ) -> Concordance:
        """Return every match of a query in its context. `sort` is "left", "right", "doubt" or a field."""
        return concordance(self.reader, checked_text("A query", query), filter, sort)

    def tag(self, text: str, title: str = "") -> list[Tag]:
        """Return each word with the sense that indexing would give it. A title's words come first."""
        from senseir.search.encoding.tagging import TaggedText

        reader = self.reader
        text, title = checked_text("The text", text), checked_text("The title", title or "")
        return TaggedText(reader.snapshot, text, title).tags(reader.inventory)

    def tag_document(self, document_id: str | int) -> list[Tag]:
        """Return each word of a stored document's title and text, with its indexed sense."""
        reader = self.reader
        address, _ = require(reader, str(document_id))
        return TaggedDocument(reader.snapshot, reader.snapshot.document(address)).tags(reader.inventory)

    # For other engines. The default mode is "combined".

    def encoder(self, **options: Unpack[RankingOptions]) -> "Encoder":
        """Return this commit's senses and statistics, which encode in batches and save without postings."""
        from senseir.search.encoding.encoder import Encoder

        return Encoder(
            self.reader, **asdict(search_options(**{**options, "mode": options.get("mode") or "combined"}))
        )

    def rerank(
        self,
        query: str,
        documents: Iterable["Text"],
        *,
        plain: bool = False,
        **options: Unpack[RankingOptions],
    ) -> list[float]:
        """Return the score of each document or plain text, in the order given. They need not be indexed."""
        return self.encoder(**options).rerank(query, documents, plain=checked_switch("plain", plain))

    def encode_query(
        self, text: str, *, plain: bool = False, **options: Unpack[RankingOptions]
    ) -> dict[str, float]:
        """Return {feature: weight}. Its dot product with encode_document() is the score of combined mode."""
        return self.encoder(**options).encode_query(text, plain=checked_switch("plain", plain))

    def encode_document(
        self, text: str, title: str = "", **options: Unpack[RankingOptions]
    ) -> dict[str, float]:
        return self.encoder(**options).encode_document(text, title)

    # Changing. Each call is one commit.

    @contextmanager
    def _writer(self, **resources: Any) -> Iterator["Writer"]:
        from senseir.indexing.resources import Resources
        from senseir.indexing.writer import open_writer
        from senseir.search.taught_queries import label_added

        with self._changing:
            with open_writer(self.snapshot, Resources.of(resources)) as writer:
                writer.on_added = label_added
                yield writer
            self.notes = writer.notes
            self.refresh()

    @contextmanager
    def revision(self, **resources: Any) -> Iterator["Revision"]:
        """Add and delete documents under one commit, which is made when the block ends without an error."""
        with self._writer(**resources) as writer:
            yield Revision(writer)

    def add(self, documents: "Documents | Files", **resources: Any) -> int:
        """Add documents, replacing any with the same id, and return how many were indexed.

        Files(folder) picks up the files that are new, edited or removed since the index last read it.
        """
        with self.revision(**resources) as revision:
            return revision.add(documents)

    def delete(self, ids: Ids | None = None, *, filter: Filter | None = None, purge: bool = False) -> int:
        """Delete by id or by filter, and return how many were there. With both, the ids that pass.

        `purge` also retrains, which clears them from the index's files.
        """
        with self.revision() as revision:
            return revision.delete(ids, filter=filter, purge=purge)

    @contextmanager
    def editing_senses(self, word: str, *, preview: bool = False) -> Iterator["SenseEditor"]:
        """Make several edits to a word's senses under one commit. `notes` then says what they did.

        With `preview` nothing is stored, and the editor's preview() lists the uses that would move.
        """
        from senseir.lexicon.editing.editor import SenseEditor

        def editor_of(reader: Reader) -> SenseEditor:
            return SenseEditor(reader.snapshot, checked_text("A word", word), partial(find_matches, reader))

        if preview:
            yield editor_of(self.reader)
            return
        with self._writer() as writer:
            editor = editor_of(Reader(writer.snapshot))
            yield editor
            editor.save(writer)
            writer.notes += editor.notes

    def rename_sense(self, word: str, sense: int | str, name: str) -> None:
        """Name a sense, so that word#name pins it. An empty name takes the name away."""
        with self.editing_senses(word) as editor:
            editor.rename(sense, checked_text("A name", name))

    def merge_senses(self, word: str, kept: int | str, absorbed: int | str) -> None:
        """Make one sense of two. Both numbers then pin it."""
        with self.editing_senses(word) as editor:
            editor.merge(kept, absorbed)

    def split_sense(self, word: str, sense: int | str, name: str = "") -> int:
        """Divide a sense where its uses differ most, and return the number of the new, smaller part."""
        with self.editing_senses(word) as editor:
            return editor.split(sense, name)

    def promote_topic(self, word: str, topic: str, name: str = "") -> int:
        """Make a topic, such as "1.2", a sense of its own, and return its number."""
        with self.editing_senses(word) as editor:
            return editor.promote(topic, name)

    def create_sense(
        self, word: str, name: str = "", *, uses: Iterable["Example"] = (), texts: Iterable[str] = (),
        follow: bool | None = None,
    ) -> int:  # fmt: skip
        """Make a sense from a few stored uses or example sentences, and return its number.

        Similar uses follow, unless `follow` is False or the uses are a whole concordance.
        """
        with self.editing_senses(word) as editor:
            return editor.create(name, uses, texts, follow)

    def move_uses(
        self, word: str, uses: Iterable["Example"], sense: int | str | None, *, name: str = "",
        follow: bool = False,
    ) -> int:  # fmt: skip
        """Move uses, such as lines of a concordance, to a sense or to a new one for None. Return its number.

        A whole concordance stands for its query, which then holds for documents that are added later.
        """
        with self.editing_senses(word) as editor:
            return editor.move_uses(uses, sense, name, follow=follow)

    def preview_move(
        self, word: str, uses: Iterable["Example"], sense: int | str | None, *, name: str = "",
        follow: bool = False,
    ) -> "Preview":  # fmt: skip
        """Return the `named` uses and the `followers` that move_uses would move, and change nothing."""
        with self.editing_senses(word, preview=True) as editor:
            editor.move_uses(uses, sense, name, follow=follow)
        return editor.preview()

    def move_clusters(self, word: str, clusters: Iterable[int], sense: int | str | None) -> int:
        """Move fine clusters to a sense, or to a new one for None. Return its number."""
        with self.editing_senses(word) as editor:
            return editor.move_clusters(clusters, sense)

    def undo_sense_edit(self, word: str, number: int | None = None) -> None:
        """Take back a word's last edit, or one of `senses(word).edits` by its number."""
        with self.editing_senses(word) as editor:
            editor.undo(number)

    def fit(
        self, topics: "Topics | None" = None, qrels: "QrelsLike | None" = None, *, log: "Log | None" = None,
        reranker: Reranker | None = None,
    ) -> "FitReport":  # fmt: skip
        """Fit the ranking to judged topics, or to a log of (query, chosen id), and keep it with the index.

        The shipped weights stay unless cross-validation shows a gain. A `reranker`'s score becomes one more
        kind of evidence in the searches that pass the same one.
        """
        from senseir.fitting.fit import fit
        from senseir.fitting.judgments import judged_queries

        self.refresh()
        reader, notes = self.reader, list[str]()
        judged = judged_queries(reader.snapshot, topics, qrels, log, notes)
        arrays, report = fit(reader, judged, checked_reranker(reranker))  # before taking the writer's lock
        report.notes[:0] = notes
        with self._writer() as writer:
            writer.set_file(FIT, arrays)
            writer.notes += report.notes
        return report

    def forget_fit(self) -> bool:
        """Go back to the shipped weights, and say whether the index had been fitted."""
        with self._writer() as writer:
            was_fitted = FIT in writer.snapshot.manifest.metadata
            writer.set_file(FIT, None)
        return was_fitted

    def retrain(self, **resources: Any) -> None:
        """Learn the senses again from the stored text. A sense's number never passes to another meaning."""
        with self._writer(**resources) as writer:
            writer.retrain()


def _as_record(document: Document) -> dict[str, Any]:
    return {"id": document.id, "title": document.title, "text": document.text, **(document.fields or {})}
