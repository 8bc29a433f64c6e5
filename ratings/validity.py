from ratings.events import MAX_SCORE as MAX_SCORE
from ratings.events import MAX_SIDE_SIZE as MAX_SIDE_SIZE
from ratings.events import STATISTIC_LIMITS as STATISTIC_LIMITS
from ratings.events import check_sides as check_sides
from ratings.events import check_statistics as check_statistics
