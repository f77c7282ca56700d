import numpy as np

from senseir.senses.word_space.style import without_style

AXES = np.eye(8, dtype=np.float32)


def lengths_after(constant_axes, documents=40):
    """Each document has 20 stretches, which nearly agree on the first few axes."""
    chance, owners = np.random.default_rng(0), np.repeat(np.arange(documents, dtype=np.uint64), 20)
    stretches = chance.standard_normal((len(owners), 8), np.float32)
    stretches[:, :constant_axes] += 4 * chance.standard_normal((documents, constant_axes), np.float32)[owners]
    return np.linalg.norm(without_style(AXES, stretches, owners), axis=1)


def test_an_axis_that_is_constant_while_the_subject_changes_is_shrunk():
    era, *subjects = lengths_after(1)
    assert era < 0.15 and min(subjects) > 0.95


def test_documents_on_one_subject_each_and_a_few_documents_change_nothing():
    assert (lengths_after(8) == 1).all() and (lengths_after(1, documents=5) == 1).all()
