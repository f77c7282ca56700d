"""Indexes and encoders that senseir 0.1.0 wrote. Never write those in format-1-languages/ again."""

import errno
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from senseir import Index, StorageError
from senseir.errors import DamagedIndexError
from senseir.indexing.migration.vocabulary import is_reachable, new_terms
from senseir.indexing.sync.ledger import Ledger, origin_of
from senseir.search.encoding import Encoder
from senseir.senses.corpus import Vocabulary
from senseir.storage import files, transaction
from senseir.storage.array_file import ArrayFile
from senseir.storage.manifest import FORMAT, MANIFEST, read_manifest
from senseir.text.analyzer import Analyzer
from tests.storage.faults import FullDisk, VolatileDisk, files_in

SAMPLE, LANGUAGES = Path(__file__).parent / "format-1/index", Path(__file__).parent / "format-1-languages"
EXPECTED = json.loads((LANGUAGES / "expected.json").read_text("utf-8"))


@pytest.fixture
def old(tmp_path):
    return lambda source=SAMPLE, name="index": Path(shutil.copytree(LANGUAGES / source, tmp_path / name))


def committed(folder):
    names = {MANIFEST, *read_manifest(folder, any_format=True).files()}
    return {name: content for name, content in files_in(folder).items() if name in names}


def pinned(index, pin):
    return sorted(set(index.search(pin, 100).ids) - {"extra"})  # whose "operação" now is the same word


@pytest.mark.parametrize(
    ("language", "newly_found"), [("pt", "informação"), ("es", "trabajo"), ("ru", "жизнь"), ("tr", "okul")]
)
def test_senses_keep_their_numbers_and_names_while_the_terms_change(old, language, newly_found):
    index, expected = Index.open(old(language)), EXPECTED[language]
    index.check()
    assert {pin: pinned(index, pin) for pin in expected["pins"]} == expected["pins"]
    assert len(index) == expected["documents"] and "extra" in index.search(newly_found, 100).ids
    index.retrain()
    named = next(iter(expected["pins"]))
    assert pinned(index, named) == expected["pins"][named]


def test_a_stop_list_that_the_user_gave_is_kept(old):
    index = Index.open(old("de-own-stop-words"))
    assert index.snapshot.analyzer.stop_words == {"boot"} and index.search("das").ids == ["b"]


def test_words_that_come_to_share_a_term_leave_it_to_the_edited_one():
    terms, words = (
        ["_trabajo", "informaca", "informaco", "trabaj"],
        ["trabajo", "informação", "informações", "trabajar"],
    )
    vocabulary = Vocabulary(terms, words, *np.ones((3, 4), np.int64), 1, 4)
    assert list(map(is_reachable, new_terms(vocabulary, Analyzer("pt"), ()))) == [False, True, False, True]
    assert new_terms(vocabulary, Analyzer("pt"), {"informaco"})[2] == Analyzer("pt").terms("informação")[0]


def test_the_files_that_were_read_are_remembered(old):
    folder = old()
    known = ArrayFile(folder / read_manifest(folder, any_format=True).metadata["files"]).json()["files"]
    snapshot = Index.open(folder).snapshot
    assert Ledger.of(snapshot).files.keys() == known.keys()
    owners = [document.origin for document in snapshot.documents() if document.origin]
    assert len(owners) == 3 and set(owners) <= set(map(origin_of, known))


def test_a_command_migrates_once_and_says_so(old):
    folder = old()
    command = [sys.executable, "-m", "senseir", "info", "--index", str(folder)]
    said = [subprocess.run(command, capture_output=True, text=True, check=True).stderr for _ in range(2)]
    assert [text.count(f"from format 1 to {FORMAT}") for text in said] == [1, 0]
    assert files_in(folder) == committed(folder) and read_manifest(folder).format == FORMAT


def test_those_who_open_it_at_once_wait_for_one_migration(old):
    folder = old()
    with ThreadPoolExecutor(3) as pool:
        opened = list(pool.map(Index.open, [folder] * 3))
    assert {index.snapshot.manifest.generation for index in opened} == {5}


def test_a_power_loss_leaves_the_old_index_or_the_new_and_either_opens(old, tmp_path, monkeypatch):
    folder = old()
    before = committed(folder)
    with monkeypatch.context() as patch:
        disk = VolatileDisk(folder, patch)
        Index.open(folder)
    after, outcomes = committed(folder), set()
    monkeypatch.setattr(files, "sync", lambda path: None)
    for number, image in enumerate(dict.fromkeys(tuple(image.items()) for image in disk.images)):
        (survivor := tmp_path / str(number)).mkdir()
        for name, content in image:
            (survivor / name).write_bytes(content)
        outcomes.add([before, after].index(committed(survivor)))
        Index.open(survivor)
        assert committed(survivor) == after
    assert outcomes == {0, 1}


def test_a_full_disk_leaves_the_old_index_or_the_new(old, monkeypatch):
    before, after = committed(SAMPLE), committed(Index.open(old()).path)
    for failing in count():
        folder = old(name=str(failing))
        with monkeypatch.context() as patch:
            disk = FullDisk(patch, failing)
            try:
                Index.open(folder)
            except StorageError as error:
                assert "No space left" in str(error)
        assert committed(folder) in (before, after)
        if not disk.has_failed:
            break
    assert failing > 5


def test_in_a_read_only_folder_the_error_gives_the_command(old, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(transaction, "FileLock", refuse)  # permissions would not stop root
    folder = old(name="my index")
    with pytest.raises(StorageError, match=r"on a copy, run: senseir info --index '.*my index'"):
        Index.open(folder)
    assert files_in(folder) == files_in(SAMPLE)


def test_damage_is_never_given_a_fresh_checksum(old):
    folder = old()
    path = max(folder.glob("*.segment"), key=lambda path: path.stat().st_size)
    content = bytearray(path.read_bytes())
    content[content.index(ArrayFile(path)["text.frames"].tobytes()) + 200] ^= 1
    path.write_bytes(content)
    before = files_in(folder)
    with pytest.raises(DamagedIndexError, match=path.name):
        Index.open(folder)
    assert files_in(folder) == before


def test_an_english_encoder_loads_unchanged_and_still_fits_its_vectors(old):
    folder = old("en-encoder")
    encoder = Encoder.load(folder, mode="word")
    assert encoder.fingerprint == EXPECTED["encoder"]["fingerprint"]
    assert encoder.encode_query("cranes nesting") == pytest.approx(EXPECTED["encoder"]["word"])
    assert encoder.rerank("crane", ["a crane", "a plum"])[1] == 0
    with pytest.raises(StorageError, match="saved encoder"):
        Index.open(folder)
    assert files_in(folder) == files_in(LANGUAGES / "en-encoder")


def test_an_encoder_whose_terms_have_changed_says_how_to_replace_it(old):
    folder = old("pt-encoder", "encoder")
    with pytest.raises(StorageError, match="Save it again"):
        Encoder.load(folder)
    Encoder.load(old("pt")).save(folder)
    assert Encoder.load(folder).encode_query("informação")
