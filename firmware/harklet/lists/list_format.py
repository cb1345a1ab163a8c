"""Where a list lies in a table, for the table's writer and for the board that fills it.

The grammar's "lists" gives each name [its number, its first page, its count of pages]. Its graph
is a rule that starts in the first cell of those pages. Its labels are in the table's first
sections, after those of the lists before it.
"""

from ..portable import const

MAX_NAMES = const(200)
MAX_CHARACTERS = const(80)  # in a name
MAX_PAGES = const(12)
# It has many small sections, as a board's free heap is in pieces.
LIST_SECTIONS = const(8)
SECTION_LABELS = const(40)
LIST_LABELS = const(LIST_SECTIONS * SECTION_LABELS)
# Among a list's labels.
NO_TEXT = const(0)  # for each of a name's words but the last, so that each is verified
REFUSED = const(1)
FIRST_NAME = const(2)
FIRST_GROUP = const(FIRST_NAME + MAX_NAMES)  # of names that sound alike
