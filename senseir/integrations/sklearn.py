"""scikit-learn estimators that learn senses from raw texts, in memory and without an index."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, ClusterMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from senseir.arrays import Floats, Longs
from senseir.discrimination import discriminate, listed_texts
from senseir.errors import DataError, UsageError
from senseir.indexing.in_memory import tokenize
from senseir.search.encoding.features import CLUSTER
from senseir.senses.corpus import NO_CLUSTER, UNKNOWN, InMemory, TokenBatch
from senseir.senses.induction.training import train
from senseir.senses.settings import SenseSettings
from senseir.text.analyzer import Analyzer

RandomState = int | np.random.RandomState | None

_BATCH_TOKENS = 1_000_000


def _seed(random_state: RandomState) -> int:
    """A whole number is the seed itself, as in the rest of senseir."""
    generator = check_random_state(random_state)
    return int(random_state if isinstance(random_state, int | np.integer) else generator.randint(2**31))


def _texts(X: Any, name: str = "X") -> list[str]:
    """Read texts from an iterable or a one-column table. Iterating over a table would give its header."""
    if getattr(X, "ndim", 1) == 2 or hasattr(X, "columns"):
        if X.shape[1] != 1:
            raise UsageError(f"{name} has {X.shape[1]} columns. Pass only the one that holds the texts.")
        X = np.asarray(X, object)[:, 0]
    return listed_texts(name, X)


class _TextEstimator(BaseEstimator):  # type: ignore[misc]
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


class ContextGroupDiscriminator(TransformerMixin, ClusterMixin, _TextEstimator):  # type: ignore[misc]
    """Clusters the uses of one word, one in each text (Schütze 1998). The parameters are discriminate()'s.

    After fitting, `labels_` has each text's cluster, or -1 where it has no use of the word with a context.
    `cluster_centers_` has the unit sense vectors.
    """

    def __init__(
        self, word: str, n_clusters: int = 2, *, features: str = "global", background: Iterable[str] = (),
        sharpen: bool = True, settings: SenseSettings | None = None, language: str = "en",
        random_state: RandomState = 0,
    ) -> None:  # fmt: skip
        self.word, self.n_clusters, self.features, self.background = word, n_clusters, features, background
        self.sharpen, self.settings = sharpen, settings
        self.language, self.random_state = language, random_state

    def fit(self, X: Iterable[str], y: object = None) -> Self:
        self.discrimination_ = found = discriminate(
            _texts(X), self.word, self.n_clusters, settings=self.settings, features=self.features,
            background=_texts(self.background, "background"), sharpen=self.sharpen,
            analyzer=Analyzer(self.language), seed=_seed(self.random_state),
        )  # fmt: skip
        self.labels_, self.cluster_centers_ = found.labels, found.sense_vectors
        return self

    def fit_transform(self, X: Iterable[str], y: object = None) -> Floats:
        """Reads X once, so it may be a generator."""
        texts = _texts(X)
        return self.fit(texts).transform(texts)

    def predict(self, X: Iterable[str]) -> Longs:
        check_is_fitted(self)
        return self.discrimination_.predict(_texts(X))

    def transform(self, X: Iterable[str]) -> Floats:
        """Return (texts, clusters) cosines between context vectors and sense vectors."""
        check_is_fitted(self)
        return self.discrimination_.cosines(_texts(X))

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array([f"{self.word}{CLUSTER}{n}" for n in range(len(self.cluster_centers_))], object)


class SenseVectorizer(TransformerMixin, _TextEstimator):  # type: ignore[misc]
    """CountVectorizer with more columns: one for each sense of a word that has several, as in "crane#2".

    With unit="cluster" they are the finer clusters that ranking uses, as in "crane@3". After fitting,
    `vocabulary_` maps names to columns, and `model_` is None if the texts were too few for senses.
    """

    def __init__(
        self, *, unit: str = "sense", settings: SenseSettings | None = None, language: str = "en",
        random_state: RandomState = 0,
    ) -> None:  # fmt: skip
        self.unit, self.settings, self.language, self.random_state = unit, settings, language, random_state

    def fit(self, X: Iterable[str], y: object = None) -> Self:
        self._fit(X)
        return self

    def fit_transform(self, X: Iterable[str], y: object = None) -> csr_matrix:
        """Reads X once, so it may be a generator."""
        return self._count(self._fit(X))

    def transform(self, X: Iterable[str]) -> csr_matrix:
        check_is_fitted(self)
        return self._count(tokenize(_texts(X), analyzer=self._analyzer, vocabulary=self._words)[1])

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array(list(self.vocabulary_), object)

    def _fit(self, texts: Iterable[str]) -> TokenBatch:
        if self.unit not in ("sense", "cluster"):
            raise UsageError(f"Unknown unit {self.unit!r}. Choose from: sense, cluster.")
        settings, analyzer = self.settings or SenseSettings(), Analyzer(self.language)
        words, batch = tokenize(_texts(texts), analyzer=analyzer, vocabulary_size=settings.vocabulary_size)
        if words.is_stop.all():
            raise DataError("The texts have nothing but stop words. Check them, and the language.")
        self.model_ = train(words, InMemory(batch.split(_BATCH_TOKENS)), settings, _seed(self.random_state))
        self._analyzer, self._words = analyzer, words
        self._name_columns()
        return batch

    def _name_columns(self) -> None:
        """The column -1 stands for a word or a cluster that is not counted."""
        words, model, is_content = self._words.words, self.model_, ~self._words.is_stop
        columns = {words[word]: place for place, word in enumerate(np.flatnonzero(is_content).tolist())}
        self._word_columns = np.where(is_content, is_content.cumsum() - 1, -1)
        cluster_columns = []
        for word in range(len(words)):
            senses = model.cluster_senses[model.clusters_of(word)].tolist() if model else []
            sign, numbers = ("#", senses) if self.unit == "sense" else (CLUSTER, range(len(senses)))
            if len(distinct := sorted(set(numbers))) > 1:
                for number in distinct:
                    columns[f"{words[word]}{sign}{number}"] = len(columns)
            cluster_columns += [columns.get(f"{words[word]}{sign}{number}", -1) for number in numbers]
        self.vocabulary_, self._cluster_columns = columns, np.array(cluster_columns, np.int64)

    def _count(self, batch: TokenBatch) -> csr_matrix:
        columns = np.full((2, len(batch.words)), -1)  # each token's word, and its sense
        known = batch.words != UNKNOWN
        columns[0, known] = self._word_columns[batch.words[known]]
        if self.model_ and known.any():
            clusters = self.model_.tag(batch)
            tagged = clusters != NO_CLUSTER
            places = self.model_.cluster_starts[batch.words[tagged]] + clusters[tagged]
            columns[1, tagged] = self._cluster_columns[places]
        rows = np.broadcast_to(np.repeat(np.arange(len(batch.keys)), np.diff(batch.starts)), columns.shape)
        counted = columns >= 0
        ones = np.ones(np.count_nonzero(counted), np.int64)
        return csr_matrix((ones, (rows[counted], columns[counted])), (len(batch.keys), len(self.vocabulary_)))
