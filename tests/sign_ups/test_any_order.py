from collections import Counter
from contextlib import suppress
from random import Random

import pytest

from league.core.services.entrants import enter, leave
from league.sign_ups.models import Entry
from league.sign_ups.queries import Sheet, Visitor, sign_up_of, suggested_pairs
from league.sign_ups.services import joining, organising
from league.tournaments.services.draws import take_back_draw
from ratings.errors import Refused
from tests.sign_ups.people import DOUBLES, SWISS, signing_up
from tests.support.factories import player
from tests.tournaments.building import draw

STEPS = 50


@pytest.mark.parametrize(("seed", "kind"), [(1, SWISS), (2, DOUBLES)])
def test_whatever_is_done_in_whatever_order_the_list_and_the_entrants_agree(owner, seed, kind):
    random, competition = Random(seed), signing_up(owner, kind, limit=3)
    token, in_pairs = sign_up_of(competition).token, kind is DOUBLES

    def join():
        names = random.sample("ABCDEFGHIJKL", random.choice([1, 1 + in_pairs]))
        joining.join(competition, Visitor(device=random.choice("xyz")), token, names, claims=names)

    def anyone():
        return random.choice(sheet.entries).pk if sheet.entries else 0

    steps = [
        *[join] * 5,
        *[lambda: organising.approve(competition, anyone(), owner)] * 2,
        *[lambda: joining.check_in(competition, anyone(), None, owner, is_here=random.random() < 0.8)] * 2,
        lambda: joining.withdraw(competition, anyone(), None, owner),
        lambda: organising.remove_entries(competition, [anyone()], owner, with_players=True),
        lambda: organising.give_place(competition, anyone(), owner),
        lambda: organising.split_pair(competition, anyone(), owner),
        lambda: organising.make_pairs(competition, suggested_pairs(sheet, owner)[0], owner),
        lambda: organising.change_sign_up(competition, {"checks_in": random.random() < 0.4}, owner),
        lambda: organising.change_sign_up(competition, {"limit": random.randint(2, 6)}, owner),
        lambda: random.choice([enter, leave])(competition, [player(random.choice("AB"), team=in_pairs)], owner),
        lambda: take_back_draw(competition, 1, owner) if sheet.is_fixed else draw(competition),
    ]
    sheet = Sheet(sign_up_of(competition))
    for _step in range(STEPS):
        with suppress(Refused):
            random.choice(steps)()
        competition.refresh_from_db()
        sheet = Sheet(sign_up_of(competition))
        assert not sheet.is_out_of_step
        assert not any(each.is_entrant and (each.is_claim or each.state not in Entry.LISTED) for each in sheet.entries)
        assert max(Counter(each.partner_id or -each.pk for each in sheet.entries).values(), default=1) == 1
        if sheet.is_before_draw:
            assert not (sheet.places_left and sheet.parties([Entry.State.WAITING]))
            for party in sheet.parties([Entry.State.PLACED]):
                assert party.is_entrant == bool(party.entrant and (party.is_here or not sheet.sign_up.checks_in))
