"""Plain names for a queue's settings, under the headings of their form."""

from django.utils.translation import gettext_lazy as _

from league.core.labels import Label, Text

HANDICAPS = _("Handicaps")
ROLES = _("Roles")
PINGS = _("Reading pings")
REGIONS = _("Regions")
SERVERS = _("Game servers")

CHOICES = {
    "balanced": _("Balanced by rating"),
    "top_captains": _("Picked by the two highest-rated players"),
    "random_captains": _("Picked by two captains drawn by lot"),
    "snake": _("One pick, and then two each"),
    "alternate": _("One each"),
    "lot": _("Drawn by lot"),
    "vote": _("Voted for by everyone"),
    "bans": _("The one left after the captains' bans"),
}

SECTIONS: dict[Text, dict[str, Label]] = {
    "": {
        "accept_seconds": Label(_("Seconds to accept")),
        "decline_penalty": Label(_("Wait after declining"), _("Seconds. Not answering costs the same.")),
        "leave_penalty": Label(_("Wait after leaving"), _("Seconds, for leaving after accepting.")),
        "rematch_wait": Label(_("Wait before the same teams"), _("Seconds, unless everyone asks for a rematch.")),
        "party_rating": Label(_("A party's rating"), _("Weighted is (highest + ½ × the mean of the rest) / 1.5.")),
        "cap_party_spread": Label(_("Limit how far apart a party's ratings can be")),
    },
    _("Captains and maps"): {
        "team_choice": Label(_("Teams"), _("A captain picks a party whole, so friends stay together.")),
        "pick_order": Label(_("Order of picks")),
        "map_choice": Label(_("The map is")),
        "turn_seconds": Label(_("Seconds to pick, ban or vote"), _("After that, the site chooses.")),
    },
    _("Time limits"): {
        "ticket_lifetime": Label(_("A search ends after"), _("Seconds, unless a player renews it.")),
        "lobby_lifetime": Label(_("A match is abandoned after"), _("Seconds without a result.")),
    },
    _("Rating windows"): {
        "placement_factor": Label(_("Window for a new player"), _("As a multiple of the usual one.")),
        "form_factor": Label(_("Window on a streak or swing"), _("At most this many times the usual one.")),
        "usual_streak": Label(_("Longest streak that does not widen the window")),
        "long_streak": Label(_("Streak that widens it fully")),
        "usual_swing": Label(_("Largest swing that does not widen the window"), _("Rating points over ten matches.")),
        "wide_swing": Label(_("Swing that widens it fully")),
        "retry_window": Label(_("Extra window on a second retry")),
    },
    _("Choosing between lobbies"): {
        "skill_weight": Label(_("Weight of skill")),
        "latency_weight": Label(_("Weight of ping")),
        "party_weight": Label(_("Weight of unequal parties")),
        "conduct_weight": Label(_("Weight of conduct")),
        "role_weight": Label(_("Weight of roles")),
        "gap_scale": Label(_("Team gap that counts fully against a lobby")),
        "spread_scale": Label(_("Rating spread that counts fully against a lobby")),
        "party_against_solos_gap": Label(_("Share of the gap allowed to a party against solos")),
        "ping_parity_after": Label(_("Even pings outweigh even ratings after"), _("Seconds.")),
        "ping_parity": Label(_("Teams' pings are even within"), _("Milliseconds.")),
    },
    _("Priority"): {
        "conduct_days": Label(_("Days for which conduct counts")),
        "report_conduct": Label(
            _("Cost of a report"), _("Reports and penalties add up to between 0 (clean) and 1 (worst).")
        ),
        "penalty_conduct": Label(_("Cost of a penalty")),
        "conduct_slowdown": Label(_("Wait with the worst record"), _("As a multiple of the usual one.")),
        "watch_slowdown": Label(_("Wait when watched"), _("As a multiple of the usual one.")),
        "low_priority_slowdown": Label(_("Wait with low priority"), _("As a multiple of the usual one.")),
        "wide_party_priority": Label(_("Priority of a party across many tiers"), _("1 is full priority.")),
        "uncovered_role_priority": Label(_("Priority of a party that cannot cover a role")),
        "assumed_wait": Label(_("Usual wait, until one is measured"), _("Seconds.")),
        "longest_delay": Label(_("Longest delay for low priority"), _("Seconds.")),
    },
    HANDICAPS: {
        "handicap_gap": Label(_("Gap above which there is a handicap")),
        "full_handicap_gap": Label(_("Gap for the full handicap")),
        "handicap": Label(_("Smallest handicap"), _("0.05 is 5%.")),
        "full_handicap": Label(_("Full handicap")),
    },
    _("Parties"): {
        "duo_spread": Label(_("Widest rating gap in a party of two")),
        "trio_spread": Label(_("Widest rating gap in a party of three")),
        "party_spread": Label(_("Widest rating gap in a larger party")),
        "party_tiers": Label(_("Tiers a party can span without a warning")),
    },
    ROLES: {
        "fill_roles": Label(_("Give players another role after a long wait")),
        "fill_roles_after": Label(_("Another role can be given after"), _("Seconds.")),
        "chosen_role_share": Label(_("Share of a lobby who should get a chosen role")),
        "retry_role_discount": Label(_("How much less roles weigh on a retry")),
        "role_balance_gap": Label(_("Team gap to give up for better balanced roles"), _("Rating points.")),
    },
    PINGS: {
        "ping_samples": Label(_("Samples for each region")),
        "ping_variance": Label(_("Variance above which the extremes are dropped")),
        "spike": Label(_("Size of a spike"), _("Milliseconds, as are the next two.")),
        "spike_recovery": Label(_("A spike is over within")),
        "high_latency_rise": Label(_("Rise that marks high latency")),
        "high_latency_samples": Label(_("Samples in a row that mark high latency")),
    },
    REGIONS: {
        "ideal_ping": Label(_("Ideal ping"), _("All pings are in milliseconds.")),
        "fair_ping": Label(_("Highest ping without consent")),
        "fair_ping_cost": Label(_("Cost of a ping above the ideal")),
        "far_ping": Label(_("Highest ping to another region")),
        "carried_ping": Label(_("Highest ping beside a near teammate")),
        "teammate_ping": Label(_("A teammate is near within")),
        "lock_ping": Label(_("Highest ping to a chosen region without consent")),
        "retry_ping": Label(_("Highest ping to another region on a third retry")),
        "own_platform_ping": Label(_("Own platform is preferred within")),
        "adjacent_after": Label(_("Adjacent regions after"), _("Seconds, as are the rest.")),
        "anywhere_after": Label(_("Any region after")),
        "cross_region_offer_after": Label(_("Offer to play anywhere after")),
        "last_region_seconds": Label(_("The last region is preferred for")),
    },
    SERVERS: {
        "server_silence": Label(_("A silent server is not used after"), _("Seconds.")),
        "slow_handshake": Label(_("Connection time that takes a server out of use"), _("Milliseconds.")),
        "slow_handshake_factor": Label(_("Or this many times the median")),
        "connection_attempts": Label(_("Failed connections that take a server out of use")),
        "first_attempt_after": Label(_("First try after"), _("Seconds. It doubles each time.")),
        "bench_seconds": Label(_("Seconds out of use")),
        "bench_score": Label(_("Score lost when taken out of use")),
        "recovery_score": Label(_("Score regained by a good connection")),
        "ping_rise": Label(_("Ping rise that moves a match to a standby server"), _("Milliseconds.")),
        "ping_rise_seconds": Label(_("Seconds that the rise must last")),
        "packet_loss": Label(_("Packet loss that moves a match to a standby server"), _("0.05 is 5%.")),
        "packet_loss_seconds": Label(_("Seconds that the loss must last")),
        "missed_ticks": Label(_("Missed ticks that rule out a standby")),
        "tick_rate": Label(_("Ticks a second")),
    },
    _("Substitutes and rematches"): {
        "backfill_within": Label(_("A seat is refilled in the first"), _("Seconds of a match.")),
        "backfill_window": Label(_("A substitute's rating window")),
        "backfill_ping": Label(_("A substitute's highest ping"), _("Milliseconds.")),
        "backfill_widens_after": Label(_("The search for one widens after"), _("Seconds.")),
        "wide_backfill_window": Label(_("The wider window")),
        "wide_backfill_extra_ping": Label(_("Extra ping once it has widened")),
        "backfill_gives_up_after": Label(_("The search for one stops after"), _("Seconds.")),
        "rematch_within": Label(_("Seconds to ask for a rematch")),
        "rematches_running": Label(_("Most rematches in a row")),
    },
    _("Health reviews"): {
        "review_hours": Label(_("Hours that a review looks at")),
        "review_sample": Label(_("Fewest lobbies or seats for a review")),
        "review_acceptance": Label(_("Lowest share of lobbies accepted")),
        "review_rematches": Label(_("Highest share of rematches")),
        "review_backfill": Label(_("Lowest share of open seats filled")),
        "early_disconnect_seconds": Label(_("A disconnect is early within"), _("Seconds.")),
    },
}

QUEUE_SETTINGS = {name: label for section in SECTIONS.values() for name, label in section.items()}

# These do nothing, and are not shown, until the queue has what they are about.
HANDICAP_SETTINGS = {*SECTIONS[HANDICAPS]}
ROLE_SETTINGS = {*SECTIONS[ROLES], "role_weight", "uncovered_role_priority"}
MAP_SETTINGS = {"map_choice"}
PLATFORM_SETTINGS = {"own_platform_ping"}
SERVER_SETTINGS = {*SECTIONS[SERVERS]}
REGION_SETTINGS = {
    *SECTIONS[PINGS],
    *SECTIONS[REGIONS],
    "latency_weight",
    "ping_parity_after",
    "ping_parity",
    "backfill_ping",
    "wide_backfill_extra_ping",
}
