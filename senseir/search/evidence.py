"""The kinds of evidence by which context mode rescores. Imports nothing, since the options read it."""

EVIDENCE = {
    # The query's words in the document
    "passage": "query words in one passage",
    "window": "query words close together",
    "phrase": "query words in their order",
    "collocation": "query words with their stop words",
    "form": "the forms that were typed",
    "opening": "query words among its first words",
    "introduction": "query words early in the text",
    "title": "a title like the query",
    "named": "a title that the query holds whole",
    "heading": "the query in a heading",
    "anchor": "a section named as the query",
    "length": "length",
    # The word space
    "context": "used in the query's context",
    "related": "words like the missing ones",
    "subject": "opens on the query's subject",
    # The first results
    "topic": "close to the first results' topic",
    "shared": "shares words with other first results",
    "typical": "has the first results' words",
    "mentioned": "the first results mention its title",
}
"""Each kind's name, for `without`, and its description, for explanations."""

IN_WORD_SPACE = ("context", "related", "subject", "topic")
FROM_FEEDBACK = ("topic", "shared", "typical", "mentioned")

CLUSTERS = "clusters"
SWITCHES = (CLUSTERS, *EVIDENCE)
"""What a search can do without."""

# The columns of a table of evidence. The first is the score of retrieval, over the query's best.
(
    RETRIEVAL, PASSAGE, WINDOW, PHRASE, COLLOCATION, FORM, OPENING, INTRODUCTION, TITLE, NAMED, HEADING,
    ANCHOR, LENGTH, CONTEXT, RELATED, SUBJECT, TOPIC, SHARED, TYPICAL, MENTIONED, COLUMNS,
) = range(len(EVIDENCE) + 2)  # fmt: skip
