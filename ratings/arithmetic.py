from ratings.systems.base import expected_score as expected_score
from ratings.systems.base import round_half_up as round_half_up
