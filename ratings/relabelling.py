from ratings.replay import Labels as Labels
from ratings.replay import apply_as as apply_as
from ratings.replay import relabel_entries as relabel_entries
from ratings.replay import relabel_keys as relabel_keys
from ratings.replay import relabel_sides as relabel_sides
