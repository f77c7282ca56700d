"""The senses that an index of the Wikipedia passages shows for well-known words."""

import argparse
from collections import Counter
from pathlib import Path

from eval.choosing_senses import PAGE
from eval.tables import markdown_table, publish
from senseir import Index
from senseir.senses.induction.grouping import MOST_SENSES

SHOWN = "mercury bank java crane bass suit plant interest python cell spring jaguar"

# Model-labelled. None of these words had a part in choosing the constants of the grouping.
KINDS = {
    "One meaning, one subject": (
        "glacier violin chemist diabetes basketball algebra asteroid monastery vaccine locomotive enzyme "
        "sonnet inflation dinosaur referendum helicopter potassium earthquake sculptor grammar "
        "antibiotic senator symphony electron cavalry rugby buddhism compiler peninsula filmmaker"
    ),
    "One meaning, any subject": (
        "husband october previous difficult eventually nineteenth famous percent similar student "
        "newspaper thousand brother annual unable recently friend researcher biography decline"
    ),
    "Several meanings": (
        "amazon phoenix delta tank pitch mint cricket nucleus conductor lincoln pole horn cardinal queen "
        "ruby bond chip drill matrix saturn"
    ),
}


def senses_table(index: Index) -> str:
    rows = [
        [f"`{word}#{sense.number}`", f"{sense.share:.0%}", sense.label, ", ".join(sense.phrases)]
        for word in SHOWN.split()
        for sense in index.senses(word)
    ]
    return markdown_table(["Sense", "Share", "Label", "Phrases"], rows)


def counts_table(index: Index) -> str:
    numbers, rows = range(1, MOST_SENSES + 1), []
    for kind, words in KINDS.items():
        shown = Counter(len(index.senses(word)) for word in words.split())
        rows.append([kind, shown.total(), *(shown[number] for number in numbers)])
    return markdown_table(["Kind of word", "Words", "1 sense shown", *map(str, numbers[1:])], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", type=Path, help="an index of the Wikipedia passages, with default settings")
    parser.add_argument("--publish", action="store_true", help=f"rewrite the tables in docs/{PAGE}")
    arguments = parser.parse_args()
    index = Index.open(arguments.index)
    for name, table in {"twelve-words": senses_table(index), "sense-counts": counts_table(index)}.items():
        print(table, end="\n\n")
        if arguments.publish:
            publish(PAGE, name, table)


if __name__ == "__main__":
    main()
