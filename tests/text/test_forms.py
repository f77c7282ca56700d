from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from senseir.text.analyzer import Analyzer
from senseir.text.forms import KnownForms, describe_forms
from senseir.text.strings import StringList, pack, unpack

FORMS = "the The THE running AIDS getUser HTMLParser U.S.A informações Informações ÉTÉ 東京 km² IŞIK python3"
ANALYZERS = [Analyzer(), Analyzer("pt"), Analyzer("tr"), Analyzer(tokenized=True)]


def columns(table):
    return {
        name: unpack(column.packed()) if isinstance(column, StringList) else column.tolist()
        for name, column in vars(table).items()
    }


@given(
    st.sampled_from(ANALYZERS),
    st.lists(st.lists(st.sampled_from([*FORMS.split(), "J. K"]), unique=True), max_size=4),
    st.sampled_from([0, 40, 10_000]),
)
def test_earlier_batches_change_nothing_in_the_description_of_forms(analyzer, batches, room):
    known = KnownForms(analyzer)
    with mock.patch("senseir.text.forms._MOST_KNOWN_BYTES", room):
        for forms in batches:
            assert columns(known.describe(pack(forms))) == columns(describe_forms(analyzer, pack(forms)))


def test_a_form_is_stemmed_once_for_all_batches():
    known = KnownForms(Analyzer())
    known.describe(pack(["running", "dogs"]))
    with mock.patch("senseir.text.forms.describe_forms", wraps=describe_forms) as described:
        known.describe(pack(["dogs", "cats", "running"]))
    assert [unpack(call.args[1]) for call in described.call_args_list] == [["cats"]]


def test_an_index_with_codes_and_names_in_mixed_case_passes_its_check(build):
    build({"d": "python3 has getUser"}).check()
