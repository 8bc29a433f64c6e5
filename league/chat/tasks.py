from league.chat.models import Delivery
from league.chat.platforms import platform_named, upkeep
from league.chat.services import posts
from league.infra import jobs
from league.infra.batches import Progress
from league.infra.tasks import DAY, Runner, Timer, Worker


def send_delivery(delivery_id: int) -> None:
    jobs.run(Delivery, delivery_id, _send)


def _send(delivery: Delivery, _progress: Progress) -> None:
    # Imported here, so that a site without a chat never loads the commands.
    from league.chat.commands.dispatch import POSTS

    posts.send_posts(delivery, POSTS, platform_named(delivery.channel.platform))


JOBS = {Delivery: Runner(send_delivery, Worker.QUICK)}
TIMERS = [Timer(posts.clear_old_deliveries, DAY, Worker.QUICK), *upkeep.TIMERS]
