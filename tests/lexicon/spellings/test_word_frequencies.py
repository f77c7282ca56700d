import pytest
import wordfreq

from senseir.lexicon.spellings import word_frequencies
from senseir.lexicon.spellings.word_frequencies import lists_rare_words, word_frequency


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    word_frequencies._ascii_list.cache_clear()
    return tmp_path


@pytest.mark.parametrize("language", ["en", "tr"])
def test_frequencies_are_those_of_wordfreq(language):
    words = [*wordfreq.top_n_list(language, 60_000)[::97], "wetlnad", "café", "python3", "Paris"]
    assert [word_frequency(word, language) for word in words] == [
        wordfreq.word_frequency(word, language) for word in words
    ]


def test_only_some_languages_list_rare_words_and_some_have_no_list():
    assert [lists_rare_words(language) for language in ("en", "ru", "tr", "et")] == [True, True, False, False]
    assert word_frequency("raamat", "et") == word_frequency("õun", "et") == 0


def test_a_later_process_reads_the_cache_and_a_damaged_one_is_replaced(folder, monkeypatch):
    expected = word_frequency("hus", "da")
    [path] = folder.glob("*.wordfreq")
    path.write_bytes(path.read_bytes()[:-100])
    word_frequencies._ascii_list.cache_clear()
    assert word_frequency("hus", "da") == expected > 0
    word_frequencies._ascii_list.cache_clear()
    monkeypatch.setattr(word_frequencies, "_read_list", None)
    assert word_frequency("hus", "da") == expected


def test_a_folder_that_cannot_be_written_only_costs_time(folder, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(folder / "absent"))
    assert word_frequency("hus", "da") == wordfreq.word_frequency("hus", "da")
