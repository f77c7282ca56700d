import random


def test_a_label_leads_with_what_the_texts_say_the_thing_is(build):
    chance = random.Random(0)

    def about(topic):
        return " ".join(f"{topic}{chance.choice('abcdefghijkl') * 3}" for _ in range(6))

    phrases = {"x": "the planet Mercury and", "y": "mercury is a metal.", **dict.fromkeys("pqrstu", "")}
    texts = [
        f"{about(topic)} {phrase} {about(topic)}" for topic, phrase in phrases.items() for _ in range(80)
    ]
    index = build([{"id": str(number), "text": text} for number, text in enumerate(texts)])
    assert {sense.label.split(",")[0] for sense in index.senses("mercury")} == {"planet", "metal"}
