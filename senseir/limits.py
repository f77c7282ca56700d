"""The largest inputs that senseir accepts. Anything past a limit is refused with a message."""

MAX_DOCUMENT_CHARACTERS = 128_000_000  # title and text together
MAX_RECORD_BYTES = 256 * 2**20  # a line, a record of several lines, or a text file read whole
MAX_PACKAGE_BYTES = 2 * 2**30  # a PDF or DOCX file, whose pictures we never read
MAX_NESTING = 100  # lists and objects inside one another in a stored field
MAX_HTML_NESTING = 10_000  # open elements; careless pages leave many unclosed
MAX_COLUMNS = 16_384  # as many as a spreadsheet has
MAX_LABEL_ROWS = 2_000_000  # examples in a file of labels, or words in a thesaurus
MAX_QUERY_CHARACTERS = 200_000
MAX_QUERY_NESTING = 32  # brackets inside one another
MAX_FILTER_NESTING = 16  # $and, $or and $not inside one another
MAX_FILTER_CONDITIONS = 256
MAX_FILTER_VALUES = 1_000_000  # in all of a filter's lists together
MAX_SORT_KEYS = 8
MAX_SYNONYMS = 200  # in one rule
MAX_PREFIX_TERMS = 1_000  # the commonest terms that a wildcard stands for in a vector
MAX_PROXIMITY_WORDS = 64  # in a phrase with a slop, where each is one bit of a machine word
MAX_QUERY_CONSTRAINTS = 256  # phrases, prefixes, required and excluded words in one query
