import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from senseir import Index, SenseSettings
from senseir.compiled import kernel
from senseir.search.options import SearchOptions
from senseir.search.query.weighting import weigh_texts
from senseir.search.scoring.bounds import new_bounds, posting_bound, read_codes, term_bound
from senseir.search.scoring.similarity import as_similarity, posting_score
from senseir.storage.segment.lookup import SPAN_BOUND, SPAN_END, SPAN_START
from senseir.storage.segment.postings import postings_of
from tests.search.scoring.test_max_score import WORDS, settings, zipf_documents


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    """Titles of every prominence, counts above 255, and postings with several clusters."""
    documents = [
        one | {"title": " ".join(one["text"].split()[: n % 5])} for n, one in enumerate(zipf_documents(1_500))
    ]
    senses = SenseSettings(one_sense_per_discourse=False)
    return Index.build(documents, tmp_path_factory.mktemp("titled"), senses=senses)


@kernel
def scores_and_bounds(table, span, numbers, weights):
    """Return each posting's score, its own bound and its term's."""
    postings, bounds = postings_of(table, 0), new_bounds(as_similarity(numbers))
    read_codes(bounds, postings)
    found = np.empty((3, span[SPAN_END] - span[SPAN_START]), np.float32)
    for place in range(found.shape[1]):
        posting = span[SPAN_START] + place
        found[0, place] = posting_score(postings, posting, bounds.similarity, np.float32(1), weights)
        found[1, place] = posting_bound(bounds, postings, posting, weights)
        found[2, place] = weights[-1] * term_bound(bounds, np.int64(span[SPAN_BOUND]))
    return found


@given(settings, st.sampled_from(["word", "combined"]), st.sampled_from([1, 0.3, 4.5]))
def test_no_posting_scores_above_its_bounds(index, chosen, mode, title_weight):
    options = SearchOptions(mode=mode, title_weight=title_weight, **chosen)
    terms = weigh_texts(index.snapshot, [" ".join(WORDS)], options)
    weights = np.append(np.random.default_rng(0).random(256), 1).astype(np.float32)
    for span in terms.spans[:, 0]:
        scores, *bounds = scores_and_bounds(terms.table, span, index.reader.similarity(options), weights)
        assert len(scores) and (scores <= np.array(bounds) * (1 + 1e-6)).all()
