from datetime import timedelta

import pytest
from django.contrib.auth.models import AnonymousUser, User
from django.utils import timezone

from league.core.models import Competition, Event, Participant, Player, Submission
from league.core.queries.permissions import visible_competitions
from league.infra.db import instances
from league.infra.db.prepared import MOST_ITEMS, prepared, reading_ahead
from tests.support.factories import day, play, player, season

pytestmark = pytest.mark.django_db


@prepared
def named(ids, name=""):
    found = Player.objects.filter(pk__in=ids).exclude(name__startswith="100%")
    return (found.filter(name=name) if name else found).order_by("name").values_list("name", flat=True)[:500]


def test_each_call_gets_its_own_values_and_the_latest_rows():
    a, b, c = (player(name).pk for name in ("A", "B's %s", "C"))
    assert [named(ids) for ids in ([], [a], [c], [c, a, b])] == [[], ["A"], ["C"], ["A", "B's %s", "C"]]
    assert named([a, b], name="B's %s") == ["B's %s"]
    assert named([a, *range(c + 1, c + 2 + MOST_ITEMS)]) == ["A"]
    Player.objects.filter(pk=a).update(name="Z")
    assert named([a]) == ["Z"]


def test_it_gives_the_instances_that_the_queryset_would():
    def since(competition, moment):
        return Event.objects.filter(competition=competition, at__gte=moment).select_related("ledger").order_by("at")

    ladder, query = season(), prepared(since)
    for number in range(3):
        play(ladder, "A>B", at=day(number))
    for moment in day(1), day(2):
        quick, usual = (
            [(each.pk, each.at, each.sides, each.ledger.entries) for each in way(ladder, moment)]
            for way in (query, since)
        )
        assert quick == usual != []


def test_one_visitor_is_never_given_what_was_compiled_for_another():
    private, query = season(visibility="private"), prepared(visible_competitions)
    users = [User.objects.create(username=name) for name in "abc"]
    private.organisers.add(users[0], users[2])
    users[2].is_active = False
    visitors = [User.objects.create_superuser("root"), *users, AnonymousUser()]
    assert [query(each) for each in visitors] == [[private], [private], [], [], []]
    assert [query(AnonymousUser(), [token]) for token in (private.view_token, "other")] == [[private], []]


@pytest.mark.parametrize(
    "build",
    [
        lambda competition, at: Event.objects.filter(at__gte=at - timedelta(days=1)),
        lambda competition, at: Event.objects.filter(at__gte=timezone.now()),
        lambda competition, at: Competition.objects.filter(slug=competition.slug),
        lambda competition, at: Event.objects.filter(pk__in=list(Event.objects.values_list("pk", flat=True))),
    ],
)
def test_a_query_that_would_keep_its_first_values_is_refused(build):
    with pytest.raises(TypeError):
        prepared(build)(season(), day(0))


def test_a_number_can_be_compared_with_a_small_column():
    play(season(), "A>B")
    on_side = prepared(lambda side: Participant.objects.filter(side=side).values_list("player__name", flat=True))
    assert [on_side(side) for side in (1, 2**20)] == [["B"], []]


def test_a_calculation_is_not_mistaken_for_the_next_argument():
    with pytest.raises(TypeError):
        prepared(lambda low, high: Event.objects.filter(pk__range=(low + 1, high)))(1, 5)


def test_many_calls_can_share_one_query(django_assert_num_queries):
    a, b = player("A").pk, player("B").pk
    calls = [([b, a],), ([],), ([b],), ([a, b], "A")]
    with django_assert_num_queries(2):
        assert named.each(calls) == [["A", "B"], [], ["B"], ["A"]]
        with reading_ahead({named: calls}):
            assert [named(*call) for call in calls] == [["A", "B"], [], ["B"], ["A"]]
    with django_assert_num_queries(1):
        named([b])


def test_a_row_is_added_only_once():
    assert [instances.add_if_new(Submission(key="k", fingerprint=each)) for each in "12"] == [True, False]
    assert Submission.objects.get().fingerprint == "1"
