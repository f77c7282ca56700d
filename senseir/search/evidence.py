"""The kinds of evidence by which context mode rescores. Imports nothing, since the options read it."""

EVIDENCE = {
    # The query's words in the document
    "words": "the query's words alone, by BM25",
    "window": "query words close together",
    "phrase": "query words in their order",
    "form": "the forms that were typed",
    "letters": "runs of the query's letters and digits",
    "opening": "query words early in the text",
    "title": "a title like the query",
    "heading": "a section named like the query",
    "brevity": "a short document",
    # The word space
    "related": "words like the missing ones",
    # The first results
    "topic": "close to the first results' topic",
    "shared": "shares rare words with the first results",
    # Only in an index that was fitted with one
    "reranker": "the reranker's score",
}
"""Each kind's name, for `without`, and its description, for explanations."""

IN_WORD_SPACE = ("related", "topic")

CLUSTERS, DIVERSITY = "clusters", "diversity"
SWITCHES = (CLUSTERS, DIVERSITY, "length", *EVIDENCE)
"""What a search can do without. "length", "opening" and "title" are also parts of the first pass."""

# The columns of a table of evidence. The first is the score of retrieval, over the query's best.
(
    RETRIEVAL, WORDS, WINDOW, PHRASE, FORM, LETTERS, OPENING, TITLE, HEADING, BREVITY,
    RELATED, TOPIC, SHARED, RERANKER, WEIGHTED,
) = range(len(EVIDENCE) + 2)  # fmt: skip

# The columns after those have no weight.
(
    NAMED,  # 2 if the title is the query, and 1 if it is but for a version's number
    EXACTNESS,  # the factor that cut the evidence: for lacking an identifier, or for a low score
    COVERAGE,  # the share of the query's idf that the document has
    LETTER_COVERAGE,  # the share of the query's character 4-grams that the document has
    PASSAGE,  # the best passage's BM25
    COSINE,  # of the excerpt with the query, in the word space
    FEEDBACK_WEIGHT,  # above 0 for the feedback documents
    COLUMNS,
) = range(WEIGHTED, WEIGHTED + 8)

# The columns of a table of traits, which describe a query. Each is from 0 to 1.
TRAITS = ("short query", "long documents", "common words", "large collection", "settled")
SHORT_QUERY, LONG_DOCUMENTS, COMMON_WORDS, LARGE_COLLECTION, SETTLED = range(len(TRAITS))
