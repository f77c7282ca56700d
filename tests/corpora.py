"""Small made-up collections."""

import random

TINY = {"d1": "river bank mud", "d2": "bank loan rate", "d3": "apple pie"}

TOPICS = {
    "bird": "bird wetland nest feather migrate wing egg flock marsh beak heron plumage",
    "machine": "machine steel lift tower hoist cable load boom site operator winch girder",
    "river": "river water mud shore stream flood reed fish current boat erosion delta",
    "money": "money loan deposit credit account rate branch mortgage cash teller vault debt",
}
AMBIGUOUS = {"bird": "crane", "machine": "crane", "river": "bank", "money": "bank"}


def ambiguous_documents(per_topic=100, seed=0):
    """Ids such as bird-7 give the topic. Three in four documents have the topic's ambiguous word."""
    chance = random.Random(seed)
    documents = []
    for number in range(per_topic):
        for topic, vocabulary in TOPICS.items():
            words = chance.choices(vocabulary.split(), k=chance.randint(6, 14))
            for _ in range(chance.choice([0, 1, 1, 2])):
                words.insert(chance.randrange(len(words)), AMBIGUOUS[topic])
            documents.append(
                {
                    "id": f"{topic}-{number}",
                    "title": words[0].title(),
                    "text": f"The {' '.join(words[1:])}.",
                    "topic": topic,
                    "year": 1990 + number % 10,
                }
            )
    return documents
