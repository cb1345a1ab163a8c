"""Where a list lies in a table, for the table's writer and for the board that fills it.

The grammar's "lists" gives each name [its number, its first page, its count of pages]. Its graph
is a rule that starts in the first cell of those pages. Its labels are the section of that number.
"""

from ..portable import const

MAX_NAMES = const(200)
MAX_CHARACTERS = const(80)  # in a name
MAX_PAGES = const(12)
LIST_CELLS = const(12288)  # in all its pages, so that each is small enough for a fragmented heap
LIST_LABELS = const(400)  # one for each name, and for each set of names that sound alike
# Among a list's labels.
NO_TEXT = const(0)  # for each of a name's words but the last, so that each is verified
REFUSED = const(1)
FIRST_NAME = const(2)
FIRST_GROUP = const(FIRST_NAME + MAX_NAMES)
