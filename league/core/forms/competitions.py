"""Creating a competition, setting its options, and naming the season that follows it."""

from typing import Any

from django import forms
from django.db import models
from django.db.models import QuerySet
from django.utils.text import normalize_newlines, slugify
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.forms.fields import DayField, set_choices
from league.core.forms.rules import Fieldsets, PointsField, RulesForm, described_choices, ignore_hidden_errors
from league.core.labels import SPORTS, SYSTEMS
from league.core.models import Competition, Discipline
from league.core.queries.carry_over import CarryOver
from league.core.rules.kinds import PointsSetting, unrated_kinds
from league.core.rules.names import name_key
from league.core.rules.ruleset import Ruleset, usual_settings
from league.core.rules.sports import Scoring, presets
from league.core.rules.succession import next_name
from league.core.services.disciplines import free_name
from ratings.evaluation import FEW_MATCHES
from ratings.systems import Skill

NAME_LENGTH, SLUG_LENGTH = 100, 50


class ParagraphsField(forms.CharField):
    """A browser counts a line break as one character, and sends it as two."""

    def to_python(self, value: Any) -> str | None:
        return super().to_python(value and normalize_newlines(value))

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.to_python(initial), data)


def option_field(field: models.Field, **kwargs: Any) -> Any:
    if isinstance(field, models.TextField):
        kwargs |= {"form_class": ParagraphsField, "widget": forms.Textarea({"rows": 5, "cols": 60})}
    if isinstance(field, models.DateField):
        kwargs["form_class"] = DayField
    if field.name == "soft_reset":
        kwargs |= {"min_value": 0, "max_value": 1}
    if field.name == "carry_over":
        kwargs["widget"] = widget = forms.NullBooleanSelect()
        widget.choices = [("unknown", _("As usual for the system")), ("true", _("Yes")), ("false", _("No"))]
    return field.formfield(**kwargs)


def ladder_field(ladders: QuerySet[Competition]) -> forms.Field:
    return forms.ModelChoiceField(
        ladders,
        label=_("Counts for"),
        required=False,
        empty_label=_("No ladder"),
        help_text=_("The results also move this ladder's ratings. You can choose any open one that you organise."),
    )


class Naming(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=NAME_LENGTH, help_text=_("Such as Office ladder 2026."))
    slug = forms.SlugField(
        label=_("Short name"),
        max_length=SLUG_LENGTH,
        required=False,
        help_text=_("Used in addresses and commands. Leave empty to have it made from the name."),
    )

    def clean_slug(self) -> str:
        slug: str = self.cleaned_data["slug"] or slugify(self.cleaned_data.get("name", ""))[:SLUG_LENGTH]
        if not slug and "name" in self.cleaned_data:
            raise forms.ValidationError(gettext("Give a short name in Latin letters or digits."))
        if Competition.objects.filter(slug=slug).exists():
            raise forms.ValidationError(gettext("The short name “%(slug)s” is taken. Give another.") % {"slug": slug})
        return slug


class NewCompetitionForm(Naming, RulesForm):
    """A setting that depends on the sport starts empty, and if it is left so, it is what is usual in that sport."""

    NEEDS_A_NAME = ("board_game", "video_game", "other")

    sport = forms.ChoiceField(label=_("What do you play?"), required=False)
    discipline = forms.CharField(
        label=_("Game or sport"), required=False, max_length=NAME_LENGTH, help_text=_("What it is called.")
    )
    visibility = forms.ChoiceField(label=_("Who can see it"), choices=Competition.Visibility, widget=forms.RadioSelect)
    winner_points = PointsField(
        PointsSetting("winner_points", float, None, 0, 1000),
        label=_("Points for a win"),
        help_text=_("A game that is here already keeps its own."),
    )
    stays_draft = forms.BooleanField(
        label=_("Keep it as a draft for now"),
        required=False,
        help_text=_("Only organisers see a draft, and everything about it can still change."),
    )

    def __init__(self, disciplines: QuerySet[Discipline], ladders: QuerySet[Competition], data: Any = None) -> None:
        super().__init__(Ruleset.choose(), data)
        if ladders:
            self.fields["counts_for"] = ladder_field(ladders)
        self.disciplines = list(disciplines)
        # A discipline that is named after its sport is offered as that sport.
        self.known = {_sport_named(each) or str(each.pk): each for each in self.disciplines}
        own = [(key, each.name) for key, each in self.known.items()]
        others = [(sport, name) for sport, name in SPORTS.items() if sport not in self.known]
        groups = [(gettext("Played here already"), own), (gettext("New here"), others)] if own else others
        set_choices(self, "sport", [("", gettext("Choose…")), *groups])
        if len(own) == 1:
            self.initial["sport"] = own[0][0]
        for system in (*SYSTEMS, *unrated_kinds()):
            by_format = unrated_kinds()[system].left_to_the_format if system in unrated_kinds() else ()
            for name in (*usual_settings(Scoring.sport, system), *by_format):
                field = self.fields[f"{system}_{name}"]
                field.initial, field.required = None, False
                field.widget.attrs["placeholder"] = gettext("Usual")

    def _chosen_discipline(self) -> Discipline:
        """One that is here already, or a new unsaved one."""
        sport = self.cleaned_data.get("sport", "")
        name = self.cleaned_data.get("discipline") if sport in ("", *self.NEEDS_A_NAME) else ""
        if not name:
            if sport in ("", Scoring.sport):
                message = gettext("Say what the game is called.") if sport else gettext("Choose what you play.")
                raise forms.ValidationError({"discipline" if sport else "sport": message})
            return self.known.get(sport) or Discipline(
                name=free_name(str(SPORTS[sport])), scoring=presets()[sport].scoring
            )
        known = next((each for each in self.disciplines if name_key(each.name) == name_key(name)), None)
        if known and sport in ("", Scoring.sport, known.scoring.sport):
            return known
        if free_name(name) != name:
            message = gettext("That name cannot be used. Add a word to it, such as your club's name.")
            raise forms.ValidationError({"discipline": message})
        return Discipline(name=name, scoring=presets()[sport or Scoring.sport].scoring)

    def settings_of(self, system: str) -> dict[str, Any]:
        usual = usual_settings(
            self.game.scoring.sport, system, by_result=self.cleaned_data["winner_points"] not in (None, "")
        )
        left_empty = {name for name in usual if self.cleaned_data[f"{system}_{name}"] in (None, "")}
        return super().settings_of(system) | {name: usual[name] for name in left_empty}

    @property
    def fieldsets(self) -> Fieldsets:
        _mode, _system, _entrants, *settings = self.rule_fieldsets("collapse")
        system = (
            gettext("How ratings are worked out"),
            {"fields": ["system"], "classes": ["collapse", self.RANKED_ONLY]},
        )
        more = (gettext("More options"), {"fields": ["entrants", "slug", "stays_draft"], "classes": ["collapse"]})
        for index, (_title, each) in enumerate(settings):
            each["fields"] = [name for name in each["fields"] if name != "championship_tiebreaks"]
            if "championship_draw_points" in each["fields"]:
                each["fields"] = ["winner_points", *each["fields"], "championship_tiebreaks"]
                each["classes"].append("collapse")
                each["description"] = gettext("Leave these empty for what is usual in your sport.")
                settings[index] = gettext("Points and tie-breaks"), each
        unrated = "--".join(["when--mode", *unrated_kinds()])
        ladder: Fieldsets = [(None, {"fields": ["counts_for"], "classes": [unrated]})]
        return [
            (None, {"fields": ["sport"]}),
            (None, {"fields": ["discipline"], "classes": ["--".join(["when", "sport", *self.NEEDS_A_NAME])]}),
            (None, {"fields": ["name", "mode", "visibility"]}),
            *(ladder if "counts_for" in self.fields else ()),
            system,
            *settings,
            more,
        ]

    def points(self) -> dict[str, str]:
        """The points for a win and a loss, in the form that `apply_points` takes."""
        points = self.cleaned_data["winner_points"]
        return {} if points == "" or self.ruleset.mode != "championship" else {"winner_points": str(points)}

    def clean(self) -> None:
        if self.has_error("sport") or self.has_error("discipline"):
            return
        discipline = self.game = self._chosen_discipline()
        super().clean()
        points = {} if self.errors else self.points()
        if points and discipline.pk and discipline.outcome_types.exclude(**points).exists():
            message = gettext("%(name)s has its points already. Leave this empty, and change them afterwards.")
            self.add_error("winner_points", message % {"name": discipline})

    def draft(self) -> Competition:
        options = {name: self.cleaned_data[name] for name in ("name", "slug", "visibility")}
        options["counts_for"] = None if self.ruleset.is_rated else self.cleaned_data.get("counts_for")
        return Competition(**options, discipline=self.game, mode=self.ruleset.mode, ruleset=self.ruleset)


def _sport_named(discipline: Discipline) -> str:
    sport = discipline.scoring.sport
    return sport if sport != Scoring.sport and name_key(discipline.name) == name_key(str(SPORTS[sport])) else ""


class NextSeasonForm(Naming):
    OPTIONS = ("starts_on", "ends_on", "rolls_over", "carry_over", "soft_reset", "recompute_tiers")

    def __init__(self, last: Competition, data: Any = None, tried: Ruleset | None = None) -> None:
        """`tried` are rules from a what-if, to begin with in place of the last season's."""
        self.last, self.tried = last, tried
        inherited = forms.model_to_dict(last, ["carry_over", "soft_reset", "recompute_tiers"])
        initial = {"name": next_name(last.name, NAME_LENGTH), "system": (tried or last.ruleset).system, **inherited}
        super().__init__(data, initial=initial | {"carry_over": last.carries_over})
        self.fields.update(forms.fields_for_model(Competition, self.OPTIONS, formfield_callback=option_field))
        starts = [(False, _("Everyone starts level")), (True, _("Players keep part of their lead or deficit"))]
        self.fields["carry_over"] = forms.NullBooleanField(
            label=_("Ratings"),
            widget=forms.RadioSelect(choices=starts),
            help_text=_("If they do, you will see who is carried over before anything is saved."),
        )
        self.fields["system"] = forms.ChoiceField(
            label=_("Rating system"),
            required=False,
            choices=described_choices(SYSTEMS),
            widget=forms.RadioSelect,
            help_text=_("Under another system, everyone starts level. You can change its settings afterwards."),
        )
        if last.is_rated and last.match_count >= FEW_MATCHES and not tried:
            self.fields["fit"] = forms.BooleanField(
                label=_("Fit the rating settings to the season that finishes"),
                required=False,
                initial=last.ruleset.system != Skill.name,
                help_text=_("Its matches choose the fine-tuning that predicts them best, in place of today's."),
            )
        carrying = () if last.ruleset.engine.can_carry_over else ("carry_over", "soft_reset")
        self.idle = carrying if last.is_rated else tuple(inherited)
        for name in self.idle:
            self.fields[name].disabled = True
        if not last.is_rated:
            del self.fields["system"]

    @property
    def fieldsets(self) -> Fieldsets:
        same_system = f"when--system--{self.last.ruleset.system}"
        is_usual = not self.tried and not (self.is_bound and self.changes_system)
        sections = [
            (None, ["name"], []),
            (None, ["carry_over"], [same_system]),
            (None, ["soft_reset"], [same_system, "when--carry_over--True"]),
            (_("How ratings are worked out"), ["system"], ["collapse"] if is_usual else []),
            (None, ["fit"], [f"when--system--{Skill.name}"]),
            (_("Dates"), ["starts_on", "ends_on", "rolls_over"], ["collapse"]),
            (_("More options"), ["recompute_tiers", "slug"], ["collapse"]),
        ]
        offered = self.fields.keys() - set(self.idle)
        return [
            (title, {"fields": fields, "classes": classes})
            for title, names, classes in sections
            if (fields := [name for name in names if name in offered])
        ]

    @property
    def fits(self) -> bool:
        system = self.cleaned_data.get("system") or self.last.ruleset.system
        return system == Skill.name and bool(self.cleaned_data.get("fit"))

    @property
    def changes_system(self) -> bool:
        return "system" in self.fields and self.data.get("system", "") not in ("", self.last.ruleset.system)

    def clean(self) -> None:
        if self.changes_system:
            self.cleaned_data["carry_over"] = False
        ignore_hidden_errors(self, self.fieldsets)

    def options(self) -> dict[str, str]:
        """The new season's options, in the form that `next_season` takes."""
        chosen = {name: self.cleaned_data[name] for name in ("name", *self.OPTIONS)}
        if self.changes_system:
            chosen |= {"system": self.cleaned_data["system"], "entrants": self.last.ruleset.entrants}
            if self.tried and self.tried.system == chosen["system"]:
                chosen |= self.tried.settings
        return {name: "" if value is None else str(value) for name, value in chosen.items()}

    def carried(self) -> CarryOver | None:
        """Everyone's starting rating in the new season, if the form is valid and carries ratings over."""
        if not self.is_valid():
            return None
        wanted, system = self.cleaned_data["carry_over"], self.last.ruleset.engine
        carries = self.last.is_rated and (system.carries_everyone if wanted is None else wanted)
        return CarryOver.of(self.last, system, self.cleaned_data["soft_reset"]) if carries else None


class OptionsForm(forms.ModelForm):
    """Whichever editable fields `modelform_factory` is given."""

    fieldsets: Fieldsets

    class Meta:
        model = Competition
        fields: list[str] = []
        formfield_callback = option_field

    def changes(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data}
