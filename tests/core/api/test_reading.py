from django.db import connection

from league.core.models import Competition, Event
from league.core.services.adjustments import adjust_rating
from league.core.services.matches import record_match
from league.core.services.voids import void_matches
from league.reporting.services.confirmations import contest_result
from tests.reporting.cast import account, report
from tests.support.api import Api
from tests.support.factories import day, play, player, ratings, result, season

MATCHES = "/competitions/ladder/matches"


def ids(page):
    return [item["id"] for item in page["items"]]


def test_competitions_and_their_rules_are_public(ladder):
    season("secret", visibility="private")
    assert [each["slug"] for each in Api().get("/competitions")["items"]] == ["ladder"]
    assert Api().get("/competitions", status="finished") == {"items": [], "count": 0}
    rules = Api().get("/competitions/ladder/rules")
    assert (rules["system"], rules["settings"]["base"], rules["outcomes"][0]["offered"]) == ("transfer", 1000, True)
    assert Api().get("/competitions/secret", 404) == Api().get("/competitions/absent", 404)


def test_offsets_and_cursors_give_the_same_pages(ladder):
    newest_first = [play(ladder, "Ada>Bob", at=day(number // 2)).pk for number in range(5)][::-1]
    first = Api().get(MATCHES, limit=2)
    second = Api().get(MATCHES, limit=3, before=first["next_before"])
    assert ids(first) + ids(second) == newest_first
    assert second == Api().get(MATCHES, limit=3, offset=2)
    assert (second["count"], second["next_before"]) == (5, None)
    assert ids(Api().get(MATCHES, until="2024-01-01")) == newest_first[-2:]
    Api().get(MATCHES, 422, before=10**9)


def test_matches_are_counted_by_status_and_player(ladder):
    play(ladder, "Ada>Bob")
    void_matches(ladder, [play(ladder, "Ada>Cy").pk], None)
    report(ladder, "Cy", "Cy>Di")
    ada = player("Ada").pk
    for search, count in [({}, 3), ({"status": "final"}, 1), ({"status": "void"}, 1), ({"player_id": ada}, 2)]:
        page = Api().get(MATCHES, **search)
        assert page["count"] == len(page["items"]) == count


def test_a_profile_its_history_and_a_rivalry_agree(ladder):
    play(ladder, "Ada>Bob")
    play(ladder, "Ada+Bob>Cy+Di")
    adjust_rating(ladder, player("Ada"), 7, "A secret", None)
    ada, bob, rating = player("Ada").pk, player("Bob").pk, ratings(ladder)["Ada"]
    profile = Api().get(f"/competitions/ladder/players/{ada}")
    assert (profile["rating"], profile["form"], profile["best_partners"][0]["name"]) == (rating, ["won", "won"], "Bob")
    history = Api().get(f"/competitions/ladder/players/{ada}/history")
    assert [each["kind"] for each in history["items"]] == ["adjustment", "match", "match"]
    assert 1000 + sum(step["delta"] for each in history["items"] for step in each["changes"]) == rating
    assert "A secret" not in str(history)
    rivalry = Api().get(f"/competitions/ladder/head-to-head/{ada}/{bob}")
    assert (rivalry["against"]["won"], rivalry["together"]["won"], rivalry["chance"] > 0.5) == (1, 1, True)


def test_staff_add_players_whom_an_external_id_finds(staff):
    made = staff.post("/players", {"name": " Zoë ", "external_ids": ["discord:7"]}, 201)
    assert (made["name"], made["external_ids"]) == ("Zoë", ["discord:7"])
    assert ids(staff.get("/players", external_id="discord:7")) == ids(staff.get("/players", name="ZOË")) == [made["id"]]
    staff.post("/players", {"name": "zoë"}, 409)
    staff.post("/players", {"name": "Eve", "external_ids": ["discord:7"]}, 409)
    assert staff.get("/players", q="eve")["count"] == 0
    changed = staff.post(f"/players/{made['id']}/external-ids", {"external_ids": ["steam:1"]}, method="put")
    assert changed["external_ids"] == ["steam:1"]
    team = staff.post("/players", {"name": "Reds", "is_team": True, "roster": ["Zoë"]}, 201)
    assert team["roster"] == [{"id": made["id"], "name": "Zoë"}]


def test_external_ids_are_not_for_other_players(ladder, staff):
    play(ladder, "Ada>Bob")
    address, bob = f"/players/{player('Ada').pk}", Api(account("Bob"))
    bob.post("/players", {"name": "Eve"}, 403)
    bob.post(f"{address}/external-ids", {"external_ids": []}, 403, "put")
    assert [each.get(address)["external_ids"] for each in (Api(), bob, staff)] == [None, None, []]
    Api().get("/players", 401, external_id="discord:7")


def test_a_kept_table_follows_results_visibility_and_revoked_tokens(ladder, staff, django_assert_num_queries):
    address = "/competitions/ladder/standings"
    Api().get(address)
    play(ladder, "Ada>Bob")
    assert Api().get(address)["count"] == 2
    with django_assert_num_queries(1):
        assert Api().get(address)["count"] == 2
    with django_assert_num_queries(2):
        staff.get(address)
    staff.user.api_tokens.all().delete()
    staff.get(address, 401)
    Competition.objects.update(visibility="private")
    assert Api(account("Ada")).get(address)["count"] == 2
    Api().get(address, 404)


def test_reads_write_nothing_and_make_as_many_queries_at_any_size(ladder, staff):
    match, ada, bob = play(ladder, "Ada>Bob"), player("Ada").pk, player("Bob").pk
    within = ["standings", "matches", f"players/{ada}", f"players/{ada}/history", f"head-to-head/{ada}/{bob}"]
    addresses = ["/competitions", "/players", "/inbox", f"/players/{ada}", f"/matches/{match.pk}"]
    addresses += [f"/competitions/ladder/{each}" for each in within]

    def queries_after(rounds):
        for number in rounds:
            play(ladder, f"Ada+P{number}>Bob+Q{number}")
            contest_result(report(ladder, "Ada", "Ada>Bob"), account("Bob"), "No")
            season(f"other-{number}")
        queries = []

        def note(execute, sql, *arguments):
            queries.append(sql)
            return execute(sql, *arguments)

        # Django's query log does not have the text of a prepared statement.
        with connection.execute_wrapper(note):
            for address in addresses:
                staff.get(address)
        assert all(sql.startswith(("SELECT", "(SELECT")) for sql in queries)
        return len(queries)

    assert queries_after(range(1)) == queries_after(range(1, 6))


def test_a_players_count_is_the_number_of_items_under_every_filter(db):
    ladder = season("counted", system="arena")
    ada = player("Ada")
    voided, _kept, _others = [play(ladder, text) for text in ("Ada>Bo", "Bo>Ada", "Bo>Cy")]
    record_match(ladder, result(ladder, "Ada>Cy"), None, Event.Status.REPORTED)
    adjust_rating(ladder, ada, 5, "Bonus", None)
    void_matches(ladder, [voided.pk], None)

    pages = [Api().get(f"/competitions/counted/players/{ada.pk}/history")] + [
        Api().get("/competitions/counted/matches", player_id=ada.pk, **search)
        for search in ({}, {"status": "final"}, {"status": "void"}, {"status": "reported"})
    ]
    assert [page["count"] for page in pages] == [len(page["items"]) for page in pages]
    assert [page["count"] for page in pages[2:]] == [1, 1, 1]
