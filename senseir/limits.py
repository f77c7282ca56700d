"""The largest inputs that senseir accepts. Anything past a limit is refused with a message."""

MAX_DOCUMENT_CHARACTERS = 128_000_000  # title and text together
MAX_RECORD_BYTES = 256 * 2**20  # a line, a record of several lines, or a text file read whole
MAX_PACKAGE_BYTES = 2 * 2**30  # a PDF or DOCX file, whose pictures we never read
MAX_NESTING = 100  # lists and objects inside one another in a stored field
MAX_COLUMNS = 16_384  # as many as a spreadsheet has
