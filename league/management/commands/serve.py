from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.urls import reverse

from league.accounts import services as accounts
from league.cli import add_serve_arguments
from league.core.commands import LeagueCommand
from league.core.services.recalculation import resume_recalculations
from league.demo import access as demo_access
from league.demo.bots import run_bots
from league.demo.club import ensure_demo
from league.infra import checks, environment
from league.infra.processes import WebServer, listen, supervise, worker_processes
from league.queues.services.absence import excuse_absence


class Command(LeagueCommand):
    help = "Brings the database up to date and runs the site. Without REDIS_URL, it also does the background work."
    requires_system_checks = "__all__"

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_serve_arguments(parser)

    def handle(self, *args: Any, host: str, port: int, demo: bool, **options: Any) -> None:
        server = WebServer(listen(host, port), environment.web_processes())
        if demo:
            guide = self.prepare_demo(host)
        else:
            guide = ""
            demo_access.retire_demo()
        checks.leave_note("serve")
        resume_recalculations()
        excuse_absence()
        self.announce(host, port, guide)
        workers = {} if settings.REDIS_URL else worker_processes()
        supervise({"web": server.run, **workers, **({"bots": run_bots} if guide else {})})

    def prepare_demo(self, host: str) -> str:
        """Returns the path of its guide, or nothing if the data is not the demo's."""
        self.tell(f"Preparing the demo in {settings.HOME}")
        ensure_demo()
        if not demo_access.holds_demo():
            self.tell("That folder holds other data, so it is served as an ordinary site. Move it to get the demo.")
            return ""
        # With SITE_URL there may be a proxy, through which anyone seems to be on this machine.
        is_private = host in ("127.0.0.1", "::1", "localhost") and not environment.value("SITE_URL")
        key = demo_access.open_demo(needs_key=not is_private)
        if key:
            self.tell("Others can reach this demo. Whoever has the guide's link can become its administrator.")
        return reverse("demo", query={"key": key} if key else None)

    def announce(self, host: str, port: int, guide: str) -> None:
        address = settings.SITE_URL
        if environment.answers_to_any_name():
            address = environment.http_address("::1" if host == "::" else "127.0.0.1", port)
            self.tell(f"Links for other people will start with {settings.SITE_URL}. Set SITE_URL if that is wrong.")
        elif address != (listening := environment.http_address(host, port)):
            self.tell(f"Listening on {listening}")
        if settings.REDIS_URL:
            self.tell("REDIS_URL is set, so run the `worker` command as well.")
        self.stdout.write(f"Ladderhouse is running at {address}/")
        if guide:
            self.stdout.write(f"Start with the guide: {address}{guide}")
        if not accounts.has_staff():
            self.stdout.write(f"Create your account with this one-time link: {address}{accounts.create_setup_link()}")
        self.stdout.flush()
