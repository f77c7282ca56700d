from tests.topic_corpus import documents_with_topics


def meanings(index):
    pins = [topic.pin for word in ("crane", "winter") for topic in index.senses(word).topics]
    return {pin: found(index, pin) for pin in pins}


def found(index, pin):
    return set(index.search(pin, 0).counts("subject"))


def test_a_topic_keeps_its_number_when_retraining_changes_its_size(build):
    documents = documents_with_topics(240)
    is_first = [own["subject"] in ("zoo", "port") or int(own["id"].split("-")[1]) < 120 for own in documents]
    index = build([own for own, first in zip(documents, is_first, strict=True) if first])
    before = meanings(index)
    index.delete([f"{subject}-{number}" for subject in ("zoo", "port") for number in range(120, 240)])
    index.add([own for own, first in zip(documents, is_first, strict=True) if not first])
    index.retrain()
    after = meanings(index)
    assert before["winter#1.1"] == {"zoo"}
    assert before.keys() & after.keys() and all(
        after[pin] == before[pin] for pin in before.keys() & after.keys()
    )
    assert after["winter#1.1"] == {"zoo"}


def test_a_number_that_retraining_retires_is_never_used_again(build):
    documents = documents_with_topics()
    index = build(documents)
    seen = meanings(index)
    for subject in ("zoo", "city", "tundra"):
        leaving = [own for own in documents if own["subject"] == subject]
        for change in (lambda: index.delete([own["id"] for own in leaving]), lambda: index.add(leaving)):  # noqa: B023
            change()
            index.retrain()
            assert all(found(index, pin) <= meaning for pin, meaning in seen.items())
            seen = meanings(index) | seen
    assert len(seen) > 6
